#include "jdk/properties.h"

#include <algorithm>

#include "base/strings.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/native.h"

namespace coldbrew {
namespace {

constinit KnownMethod kNewMap{"java/util/HashMap", "<init>", "(I)V"};
constinit KnownMethod kPut{"java/util/HashMap", "put"};
constinit KnownClass kVersionProps{"java/lang/VersionProps"};
constinit KnownField<Object*> kRuntimeVersion{"java/lang/VersionProps", "java_runtime_version"};

constexpr std::pair<const char*, const char*> kFixedProperties[] = {
    {"file.separator", "/"},
    {"path.separator", ":"},
    {"line.separator", "\n"},
    {"os.name", "Linux"},
    {"os.arch", "amd64"},
    {"sun.arch.data.model", "64"},
    {"sun.cpu.endian", "little"},
    {"sun.io.unicode.encoding", "UnicodeLittle"},
    {"sun.java.launcher", "SUN_STANDARD"},
    {"sun.management.compiler", "Coldbrew"},
    {"java.vm.name", "Coldbrew 64-Bit Server VM"},
    {"java.vm.vendor", "Coldbrew"},
    {"java.vm.info", "mixed mode"},
    {"java.vm.specification.name", "Java Virtual Machine Specification"},
    {"java.vm.specification.vendor", "Oracle Corporation"},
    {"java.vm.specification.version", "25"},
    {"jdk.debug", "release"},
};

struct InitialProperties : IsolateExtension {
  explicit InitialProperties(Isolate& /*isolate*/) {}
  PropertyList list;
};

void Put(PropertyList& properties, std::string_view name, std::string_view value) {
  std::erase_if(properties, [name](const NamedValue& property) { return property.name == name; });
  properties.push_back({std::string(name), std::string(value)});
}

void PutIfAbsent(PropertyList& properties, std::string_view name, std::string_view value) {
  if (FindProperty(properties, name) == nullptr) properties.push_back({std::string(name), std::string(value)});
}

struct LocaleParts {
  std::string_view language;
  std::string_view script;
  std::string_view country;
  std::string_view variant;
};

// From language_COUNTRY.encoding@modifier.
LocaleParts ParseLocale(std::string_view name) {
  std::vector<std::string_view> halves = Split(name, '@');
  std::vector<std::string_view> codes = Split(Split(halves[0], '.')[0], '_');
  LocaleParts parts{.language = codes[0] == "C" ? "en" : codes[0], .country = codes.size() > 1 ? codes[1] : ""};
  constexpr std::pair<std::string_view, std::string_view> kScripts[] = {
      {"arabic", "Arab"}, {"cyrillic", "Cyrl"}, {"devanagari", "Deva"}, {"iqtelif", "Latn"}, {"latin", "Latn"}};
  for (auto [modifier, script] : kScripts) {
    if (halves.back() == modifier) parts.script = script;
  }
  if (halves.back() == "nynorsk") parts.variant = "NY";
  if (halves.back() == "valencia") parts.variant = "valencia";
  return parts;
}

void AddLocale(PropertyList& properties, const Environment& environment) {
  LocaleParts display = ParseLocale(environment.display_locale);
  LocaleParts format = ParseLocale(environment.format_locale);
  constexpr std::pair<const char*, std::string_view LocaleParts::*> kParts[] = {
      {"user.language", &LocaleParts::language},
      {"user.script", &LocaleParts::script},
      {"user.country", &LocaleParts::country},
      {"user.variant", &LocaleParts::variant}};
  for (auto [name, part] : kParts) {
    if (FindProperty(properties, name) != nullptr) continue;
    if (!(display.*part).empty()) Put(properties, name, display.*part);
    if (!(format.*part).empty() && format.*part != display.*part) {
      PutIfAbsent(properties, std::string(name) + ".format", format.*part);
    }
  }
}

Object* InitProperties(Thread& thread) {
  constexpr int32_t kCapacity = 128;
  Object* map = kNewMap.New(thread, kCapacity);
  auto put = [&](std::string_view name, Object* value) {
    String* key = thread.has_exception() ? nullptr : NewPlatformString(thread, name);
    if (key != nullptr) kPut.Call(thread, map, key, value);
  };
  if (map == nullptr || kVersionProps.Initialized(thread) == nullptr) return nullptr;
  put("java.vm.version", kRuntimeVersion.Static(thread));
  for (auto [name, value] : kFixedProperties) put(name, NewPlatformString(thread, value));
  for (const auto& [name, value] : thread.isolate().Extension<InitialProperties>().list) {
    put(name, NewPlatformString(thread, value));
  }
  return map;
}

constexpr NativeMethod kMethods[] = {Bind<&InitProperties>("initProperties")};

}  // namespace

const NativeClass kSystemPropsNatives{"jdk/internal/util/SystemProps", kMethods};

const std::string* FindProperty(const PropertyList& properties, std::string_view name) {
  auto found = std::ranges::find(properties, name, &NamedValue::name);
  return found == properties.end() ? nullptr : &found->value;
}

PropertyList RunProperties(const LaunchOptions& options, const Environment& environment) {
  PropertyList properties = options.properties;
  PutIfAbsent(properties, "java.class.path", options.class_path);
  if (options.mode != LaunchMode::kNone) Put(properties, "sun.java.command", options.JavaCommand());
  PutIfAbsent(properties, "java.home", environment.java_home);
  PutIfAbsent(properties, "sun.boot.library.path", environment.java_home + "/lib");
  PutIfAbsent(properties, "java.library.path", environment.library_path);
  PutIfAbsent(properties, "java.io.tmpdir", environment.temporary_folder);
  PutIfAbsent(properties, "user.home", environment.user_home);
  PutIfAbsent(properties, "user.dir", environment.working_folder);
  PutIfAbsent(properties, "user.name", environment.user_name);
  PutIfAbsent(properties, "os.version", environment.kernel_version);
  Put(properties, "sun.jnu.encoding", environment.encoding);
  Put(properties, "native.encoding", environment.encoding);
  if (options.Property("file.encoding") == "COMPAT") Put(properties, "file.encoding", environment.encoding);
  PutIfAbsent(properties, "file.encoding", "UTF-8");
  PutIfAbsent(properties, "stdin.encoding", environment.encoding);
  PutIfAbsent(properties, "stdout.encoding", options.Property("sun.stdout.encoding").value_or(environment.encoding));
  PutIfAbsent(properties, "stderr.encoding", options.Property("sun.stderr.encoding").value_or(environment.encoding));
  AddLocale(properties, environment);
  return properties;
}

void SetRunProperties(Isolate& isolate, PropertyList properties) {
  isolate.Extension<InitialProperties>().list = std::move(properties);
}

}  // namespace coldbrew
