// The java launcher's part of parsing: where options come from, which take a second word, and where they end.
#include <algorithm>
#include <deque>

#include "base/file.h"
#include "base/strings.h"
#include "base/system.h"
#include "classfile/class_path.h"
#include "options/launch_options.h"
#include "options/vm_options.h"
#include "options/word_splitting.h"

namespace coldbrew {
namespace {

constexpr std::string_view kSourceLauncher = "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher";

std::string_view LongForm(std::string_view name) {
  if (name == "-cp" || name == "-classpath") return "--class-path";
  if (name == "-p") return "--module-path";
  if (name == "-m") return "--module";
  if (name == "-d") return "--describe-module";
  return name;
}

bool TakesValue(std::string_view name) {
  static constexpr char kNames[][24] = {"--class-path",
                                        "--module-path",
                                        "--upgrade-module-path",
                                        "--add-modules",
                                        "--limit-modules",
                                        "--add-exports",
                                        "--add-opens",
                                        "--add-reads",
                                        "--patch-module",
                                        "--enable-native-access",
                                        "--module",
                                        "--describe-module",
                                        "--source"};
  return std::find(std::begin(kNames), std::end(kNames), name) != std::end(kNames);
}

class CommandLineParser {
 public:
  explicit CommandLineParser(bool expands_files) : expands_files_(expands_files) {}

  LaunchOptions& options() { return options_; }

  // Takes options up to the main program; what follows that is its arguments.
  Result<> Parse(std::span<const std::string> words) {
    for (const std::string& word : words) pending_.push_back({word, /*is_from_file=*/false});
    while (options_.main.empty() && options_.action != LaunchAction::kNothing) {
      auto word = NextWord();
      if (!word) return std::unexpected(word.error());
      if (!*word) break;
      if (auto applied = Apply(**word); !applied) return applied;
    }
    for (Word& word : pending_) options_.arguments.push_back(std::move(word.text));
    pending_.clear();
    return {};
  }

  // `notice` starts the line that tells the user; with none, the variable is read silently.
  Result<> ParseVariable(const char* name, Result<Words> (*split)(std::string_view), std::string_view notice) {
    std::optional<std::string_view> text = GetEnvironmentVariable(name);
    if (!text) return {};
    if (!notice.empty()) options_.notices.push_back(fmt::format("{} {}: {}", notice, name, *text));
    Result<Words> words = split(*text);
    if (!words) return Fail("{}: {}", name, words.error().message);

    LaunchMode mode = std::exchange(options_.mode, LaunchMode::kNone);
    LaunchAction action = std::exchange(options_.action, LaunchAction::kRunMain);
    std::string main = std::exchange(options_.main, {});
    if (auto parsed = Parse(*words); !parsed) return Fail("{}: {}", name, parsed.error().message);
    if (options_.mode != LaunchMode::kNone || options_.action != LaunchAction::kRunMain) {
      return Fail("{} may hold only options, and cannot choose what to run: {}", name, *text);
    }
    options_.mode = mode;
    options_.action = action;
    options_.main = std::move(main);
    return {};
  }

  Result<LaunchOptions> Finish() {
    if (options_.action == LaunchAction::kRunMain && options_.main.empty()) {
      if (options_.mode == LaunchMode::kJar) return Fail("-jar needs a jar file");
      if (options_.show_settings.empty())
        return Fail("nothing to run: give a main class, -jar FILE, -m MODULE or a source file");
      options_.action = LaunchAction::kNothing;
    }
    if (options_.max_heap_bytes != 0 && options_.initial_heap_bytes > options_.max_heap_bytes) {
      return Fail("the initial heap size (-Xms) is larger than the maximum (-Xmx)");
    }
    if (options_.mode == LaunchMode::kJar) options_.class_path = options_.main;
    if (options_.action == LaunchAction::kDescribeModule) options_.main = described_module_;
    return std::move(options_);
  }

 private:
  struct Word {
    std::string text;
    bool is_from_file;
  };

  // Replaces an @argfile by its words. The files do not nest.
  Result<std::optional<std::string>> NextWord() {
    while (!pending_.empty()) {
      Word word = std::move(pending_.front());
      pending_.pop_front();
      if (!expands_files_ || word.is_from_file || !word.text.starts_with('@') || word.text == "@") return word.text;
      if (word.text.starts_with("@@")) return word.text.substr(1);
      auto contents = ReadFile(word.text.substr(1));
      if (!contents) return std::unexpected(contents.error());
      Words words = SplitArgumentFile(*contents);
      for (auto each = words.rbegin(); each != words.rend(); ++each)
        pending_.push_front({*each, /*is_from_file=*/true});
    }
    return std::nullopt;
  }

  Result<> Apply(std::string_view word) {
    if (!word.starts_with('-')) return ChooseMain(word);
    size_t equals = word.starts_with("--") ? word.find('=') : std::string_view::npos;
    std::string_view name = LongForm(word.substr(0, equals));
    if (!TakesValue(name)) return ApplyLauncherFlag(word) ? Result<>() : ApplyVmOption(word, options_);
    if (equals != std::string_view::npos) return ApplyWithValue(name, word.substr(equals + 1));
    auto value = NextWord();
    if (!value) return std::unexpected(value.error());
    if (!*value || ((*value)->starts_with('-') && name != "--class-path")) return Fail("{} needs a value", word);
    return ApplyWithValue(name, **value);
  }

  Result<> ApplyWithValue(std::string_view name, std::string_view value) {
    if (name == "--class-path") {
      options_.class_path = ExpandClassPathWildcards(value);
    } else if (value.empty()) {
      return Fail("{} needs a value", name);
    } else if (name == "--module") {
      options_.mode = LaunchMode::kModule;
      options_.main = value;
      SetProperty("jdk.module.main", value.substr(0, value.find('/')), options_);
    } else if (name == "--describe-module") {
      options_.action = LaunchAction::kDescribeModule;
      described_module_ = value;
    } else if (name == "--source") {
      options_.mode = LaunchMode::kSource;
      return ApplyVmOption(fmt::format("-Djdk.internal.javac.source={}", value), options_);
    } else {
      return ApplyVmOption(fmt::format("{}={}", name, value), options_);
    }
    return {};
  }

  bool ApplyLauncherFlag(std::string_view flag) {
    OutputStream stream = flag.starts_with("--") ? OutputStream::kStandardOutput : OutputStream::kStandardError;
    if (flag == "-jar") {
      options_.mode = LaunchMode::kJar;
    } else if (flag == "-version" || flag == "--version") {
      options_.version_stream = stream;
      options_.action = LaunchAction::kNothing;
    } else if (flag == "-showversion" || flag == "--show-version") {
      options_.version_stream = stream;
    } else if (flag == "-h" || flag == "-?" || flag == "-help" || flag == "--help") {
      options_.action = LaunchAction::kPrintHelp;
    } else if (flag == "--dry-run") {
      options_.action = LaunchAction::kDryRun;
    } else if (flag == "--list-modules") {
      options_.action = LaunchAction::kListModules;
    } else if (flag == "--validate-modules") {
      SetProperty("jdk.module.validation", "true", options_);
      options_.action = LaunchAction::kNothing;
    } else if (flag == "--show-module-resolution") {
      SetProperty("jdk.module.showModuleResolution", "true", options_);
    } else if (flag == "--disable-@files") {
      expands_files_ = false;
    } else if (flag.starts_with("-XshowSettings")) {
      options_.show_settings = flag;
    } else {
      return false;
    }
    return true;
  }

  Result<> ChooseMain(std::string_view word) {
    if (word.empty()) return Fail("the name of the program to run is empty");
    if (options_.mode == LaunchMode::kNone) {
      options_.mode = word.ends_with(".java") && IsFile(std::string(word)) ? LaunchMode::kSource : LaunchMode::kClass;
    }
    options_.main = options_.mode == LaunchMode::kSource ? kSourceLauncher : word;
    if (options_.mode != LaunchMode::kSource) return {};
    options_.arguments.emplace_back(word);
    return ApplyVmOption(kSourceModeModules, options_);
  }

  LaunchOptions options_;
  std::deque<Word> pending_;
  std::string described_module_;
  bool expands_files_;
};

constexpr std::string_view kPickedUp = "Picked up";

}  // namespace

Result<LaunchOptions> ParseJavaCommandLine(std::span<const std::string> arguments, OptionVariables variables) {
  CommandLineParser parser(/*expands_files=*/true);
  parser.options().class_path = ExpandClassPathWildcards(GetEnvironmentVariable("CLASSPATH").value_or(""));
  bool reads_variables = variables == OptionVariables::kRead;
  Result<> parsed;
  if (reads_variables) parsed = parser.ParseVariable("JAVA_TOOL_OPTIONS", SplitQuotedWords, kPickedUp);
  if (parsed && reads_variables) parsed = parser.ParseVariable("JDK_JAVA_OPTIONS", SplitQuotedWords, "NOTE: Picked up");
  if (parsed) parsed = parser.Parse(arguments);
  if (parsed && reads_variables) parsed = parser.ParseVariable("_JAVA_OPTIONS", SplitQuotedWords, kPickedUp);
  if (parsed && reads_variables) parsed = parser.ParseVariable("COLDBREW_OPTIONS", SplitShellWords, "");
  if (!parsed) return std::unexpected(parsed.error());
  return parser.Finish();
}

Result<LaunchOptions> ParseStoredCommandLine(std::span<const std::string> stored) {
  CommandLineParser parser(/*expands_files=*/false);
  Result<> parsed = parser.Parse(stored);
  if (parsed) parsed = parser.ParseVariable("JAVA_TOOL_OPTIONS", SplitQuotedWords, kPickedUp);
  if (parsed) parsed = parser.ParseVariable("COLDBREW_OPTIONS", SplitShellWords, "");
  if (!parsed) return std::unexpected(parsed.error());
  return parser.Finish();
}

}  // namespace coldbrew
