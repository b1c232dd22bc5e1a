#include "options/vm_options.h"

#include <algorithm>
#include <initializer_list>

#include "base/bits.h"
#include "base/strings.h"

namespace coldbrew {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr uint64_t kSmallestHeap = 2 * kMiB;

bool IsOneOf(std::string_view text, Names names) { return std::count(names.begin(), names.end(), text) != 0; }

bool StartsWithOneOf(std::string_view text, Names prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

std::pair<std::string_view, std::string_view> SplitAt(std::string_view text, char separator) {
  size_t position = text.find(separator);
  if (position == std::string_view::npos) return {text, {}};
  return {text.substr(0, position), text.substr(position + 1)};
}

void SetValue(std::vector<NamedValue>& list, std::string_view name, std::string_view value) {
  auto entry = std::find_if(list.begin(), list.end(), [&](const NamedValue& each) { return each.name == name; });
  if (entry == list.end()) entry = list.insert(entry, {std::string(name), {}});
  entry->value = value;
}

std::optional<uint64_t> ParseSize(std::string_view text) {
  size_t suffix = text.empty() ? std::string_view::npos : std::string_view("kKmMgGtT").find(text.back());
  size_t shift = suffix == std::string_view::npos ? 0 : 10 * (suffix / 2 + 1);
  if (shift != 0) text.remove_suffix(1);
  std::optional<uint64_t> number = ConsumePrefix(text, "0x") ? ParseUnsigned(text, 16) : ParseUnsigned(text);
  if (!number || *number > UINT64_MAX >> shift) return std::nullopt;
  return *number << shift;
}

class OptionApplier {
 public:
  OptionApplier(std::string_view option, LaunchOptions& options) : option_(option), options_(options) {}

  Result<> Apply() {
    std::string_view rest = option_;
    if (ConsumePrefix(rest, "-D")) return DefineProperty(rest);
    if (ConsumePrefix(rest, "-XX:")) return ApplyHotSpotFlag(rest);
    if (ConsumePrefix(rest, "-X")) return ApplyExtraOption(rest);
    if (ConsumePrefix(rest, "--")) return ApplyLongOption(rest);
    if (StartsWithOneOf(rest, {"-javaagent:", "-agentlib:", "-agentpath:"})) return Refuse("agents");
    if (ApplyAssertionSwitch()) return {};
    if (IsOneOf(rest, {"-noverify", "-verify", "-verifyremote"})) return Set(options_.verify, rest != "-noverify");
    if (IsOneOf(rest, {"-server", "-client"}) || rest.starts_with("-verbose")) return {};
    return Unrecognized();
  }

 private:
  std::unexpected<Error> Unrecognized() const { return Fail("unrecognized option: {}", option_); }
  std::unexpected<Error> Invalid() const { return Fail("invalid value in {}", option_); }
  std::unexpected<Error> Refuse(std::string_view feature) const {
    return Fail("{} is not supported: Coldbrew has no {}", option_, feature);
  }

  template <typename Field, typename Value>
  static Result<> Set(Field& field, Value value) {
    field = value;
    return {};
  }

  Result<> SetSize(uint64_t& field, std::string_view text, uint64_t smallest = 0, uint64_t unit = 1) const {
    std::optional<uint64_t> size = ParseSize(text);
    if (!size || *size < smallest || *size > UINT64_MAX / unit) return Invalid();
    return Set(field, *size * unit);
  }

  Result<> Define(std::string_view name, std::string_view value) {
    SetProperty(name, value, options_);
    return {};
  }

  Result<> DefineSize(std::string_view name, std::string_view text) {
    std::optional<uint64_t> size = ParseSize(text);
    return size ? Define(name, std::to_string(*size)) : Invalid();
  }

  Result<> DefineNumbered(std::string_view prefix, std::string_view value) {
    if (value.empty()) return Invalid();
    std::string name;
    for (int number = 0; name.empty() || options_.Property(name); ++number) name = fmt::format("{}.{}", prefix, number);
    return Define(name, value);
  }

  Result<> DefineProperty(std::string_view definition) {
    auto [name, value] = SplitAt(definition, '=');
    if (name == "java.class.path") return Set(options_.class_path, value);
    return Define(name, value);
  }

  bool ApplyAssertionSwitch() {
    if (IsOneOf(option_, {"-esa", "-enablesystemassertions", "-dsa", "-disablesystemassertions"})) {
      options_.system_assertions = option_.starts_with("-e");
      return true;
    }
    auto [name, target] = SplitAt(option_, ':');
    if (!IsOneOf(name, {"-ea", "-enableassertions", "-da", "-disableassertions"})) return false;
    bool enabled = name.starts_with("-e");
    if (target.empty()) {
      options_.user_assertions = enabled;
      return true;
    }
    constexpr std::string_view kPackageSuffix = "...";
    bool is_package = target.ends_with(kPackageSuffix);
    if (is_package) target.remove_suffix(kPackageSuffix.size());
    options_.assertion_switches.push_back({std::string(target), is_package, enabled});
    return true;
  }

  Result<> ApplyLongOption(std::string_view text) {
    if (text == "enable-preview") return Set(options_.enable_preview, true);
    if (text == "no-cache") return Set(options_.use_cache, false);
    if (text == "no-jit") return Set(options_.use_jit, false);
    auto [name, value] = SplitAt(text, '=');
    if (name == "save-profile") return value.empty() ? Invalid() : Set(options_.save_profile_path, value);
    if (name == "module-path") return Define("jdk.module.path", value);
    if (name == "upgrade-module-path") return Define("jdk.module.upgrade.path", value);
    if (name == "limit-modules") return Define("jdk.module.limitmods", value);
    if (name == "add-modules") return DefineNumbered("jdk.module.addmods", value);
    if (name == "add-reads") return DefineNumbered("jdk.module.addreads", value);
    if (name == "add-exports") return DefineNumbered("jdk.module.addexports", value);
    if (name == "add-opens") return DefineNumbered("jdk.module.addopens", value);
    if (name == "patch-module") return value.contains('=') ? DefineNumbered("jdk.module.patch", value) : Invalid();
    if (name == "enable-native-access") return DefineNumbered("jdk.module.enable.native.access", value);
    if (name == "illegal-native-access") return Define("jdk.module.illegal.native.access", value);
    if (name == "sun-misc-unsafe-memory-access") {
      return IsOneOf(value, {"allow", "warn", "debug", "deny"}) ? Define("sun.misc.unsafe.memory.access", value)
                                                                : Invalid();
    }
    if (name == "finalization") {
      return IsOneOf(value, {"enabled", "disabled"}) ? Set(options_.enable_finalization, value == "enabled")
                                                     : Invalid();
    }
    if (name == "illegal-access") return {};
    return Unrecognized();
  }

  Result<> ApplyExtraOption(std::string_view text) {
    if (ConsumePrefix(text, "cb:")) {
      auto [name, value] = SplitAt(text, '=');
      SetValue(options_.debug_switches, name, value);
      return {};
    }
    if (IsOneOf(text, {"int", "mixed", "comp"})) return Set(options_.interpret_only, text == "int");
    if (text == "rs") return Set(options_.reduce_signal_usage, true);
    if (text == "diag") return Define("sun.java.launcher.diag", "true");
    if (ConsumePrefix(text, "mx")) return SetSize(options_.max_heap_bytes, text, kSmallestHeap);
    if (ConsumePrefix(text, "ms")) return SetSize(options_.initial_heap_bytes, text);
    if (ConsumePrefix(text, "ss")) return SetSize(options_.thread_stack_bytes, text);
    if (text.starts_with("verify")) return Set(options_.verify, text != "verify:none");
    if (ConsumePrefix(text, "bootclasspath/a:")) {
      constexpr std::string_view kName = "jdk.boot.class.path.append";
      std::optional<std::string_view> earlier = options_.Property(kName);
      return Define(kName, earlier ? fmt::format("{}:{}", *earlier, text) : std::string(text));
    }
    if (text.starts_with("run")) return Refuse("agents");
    if (text == "share:dump") return Refuse("class data archives");
    bool only_tunes = IsOneOf(text, {"batch", "noclassgc", "debug", "future", "check:jni"}) ||
                      StartsWithOneOf(text, {"mn", "share:", "log", "maxf", "minf"});
    return only_tunes ? Result<>() : Unrecognized();
  }

  // Any flag that is not named here only tunes or observes HotSpot.
  Result<> ApplyHotSpotFlag(std::string_view text) {
    bool is_off = ConsumePrefix(text, "-");
    bool is_on = !is_off && ConsumePrefix(text, "+");
    auto [name, value] = SplitAt(SplitAt(text, ':').first.contains('=') ? text : SplitAt(text, ':').first, '=');
    if (name == "MaxHeapSize") return SetSize(options_.max_heap_bytes, value, kSmallestHeap);
    if (name == "InitialHeapSize") return SetSize(options_.initial_heap_bytes, value);
    if (name == "ThreadStackSize") return SetSize(options_.thread_stack_bytes, value, 0, kKiB);
    if (name == "MaxRAM") return SetSize(options_.max_ram_bytes, value);
    if (name == "MaxRAMPercentage") return SetPercentage(value);
    if (name == "ActiveProcessorCount") return SetProcessorCount(value);
    if (name == "MaxDirectMemorySize") return DefineSize("sun.nio.MaxDirectMemorySize", value);
    if (name == "AutoBoxCacheMax") return DefineSize("java.lang.Integer.IntegerCache.high", value);
    if (name == "BytecodeVerificationRemote") return Set(options_.verify, is_on);
    if (name == "DisableExplicitGC") return Set(options_.explicit_gc, is_off);
    if (name == "ExitOnOutOfMemoryError") return Set(options_.exit_on_out_of_memory, is_on);
    if (name == "ShowCodeDetailsInExceptionMessages") return Set(options_.helpful_null_pointer_messages, is_on);
    if (name == "ReduceSignalUsage") return Set(options_.reduce_signal_usage, is_on);
    if (is_off) return name == "StackTraceInThrowable" ? Refuse("way to turn stack traces off") : Result<>();
    if (IsOneOf(name, {"StartFlightRecording", "FlightRecorderOptions"})) return Refuse("flight recorder");
    if (IsOneOf(name, {"OnError", "OnOutOfMemoryError", "CrashOnOutOfMemoryError"})) return Refuse("actions on errors");
    if (name == "EnableJVMCI") return Refuse("JVMCI");
    if (IsOneOf(name, {"Flags", "VMOptionsFile"})) return Refuse("such files; use an @argfile");
    return is_on || text.contains('=') ? Result<>() : Unrecognized();
  }

  Result<> SetPercentage(std::string_view text) {
    // Not strtod, whose decimal point depends on the locale.
    auto [whole, fraction] = SplitAt(text, '.');
    std::optional<uint64_t> digits = ParseUnsigned(std::string(whole).append(fraction));
    auto percentage = static_cast<double>(digits.value_or(0));
    for (size_t place = 0; place < fraction.size(); ++place) percentage /= 10;
    return percentage > 0 && percentage <= 100 ? Set(options_.max_ram_percentage, percentage) : Invalid();
  }

  Result<> SetProcessorCount(std::string_view text) {
    std::optional<uint64_t> count = text == "-1" ? 0 : ParseUnsigned(text);
    return count && *count <= INT32_MAX ? Set(options_.active_processor_count, static_cast<int>(*count)) : Invalid();
  }

  std::string_view option_;
  LaunchOptions& options_;
};

}  // namespace

Result<> ApplyVmOption(std::string_view option, LaunchOptions& options) {
  if (!option.starts_with("-Djava.class.path=")) options.vm_arguments.emplace_back(option);
  return OptionApplier(option, options).Apply();
}

void SetProperty(std::string_view name, std::string_view value, LaunchOptions& options) {
  SetValue(options.properties, name, value);
}

}  // namespace coldbrew
