// What to run and how, as given by the arguments of `java`.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace coldbrew {

class ClassPath;

// The values are those that sun.launcher.LauncherHelper.checkAndLoadMain takes.
enum class LaunchMode : uint8_t { kNone = 0, kClass = 1, kJar = 2, kModule = 3, kSource = 4 };

// What to do once the JDK has booted. kDryRun loads the main class without calling it; kNothing only prints what
// `version_stream` and `show_settings` ask for.
enum class LaunchAction : uint8_t { kRunMain, kDryRun, kListModules, kDescribeModule, kNothing, kPrintHelp };

enum class OutputStream : uint8_t { kNone, kStandardOutput, kStandardError };

struct NamedValue {
  std::string name;
  std::string value;
};

struct AssertionSwitch {
  std::string name;  // Dotted. A package includes its subpackages, except that "" is only the unnamed package.
  bool is_package;
  bool enabled;
};

struct LaunchOptions {
  LaunchAction action = LaunchAction::kRunMain;
  LaunchMode mode = LaunchMode::kNone;
  // What checkAndLoadMain takes: a class, a jar, MODULE[/CLASS] or javac's source launcher. Or the module to describe.
  std::string main;
  std::vector<std::string> arguments;  // For main. In source mode the first is the source file.

  std::string class_path;  // java.class.path, with wildcards expanded. It is the jar in jar mode.
  // Each -D, and the properties that other options stand for (jdk.module.*). A name appears once, with its last
  // value. java.class.path, sun.java.command and sun.java.launcher are not here.
  std::vector<NamedValue> properties;
  // Every option but the class path, one word each. This is what RuntimeMXBean.getInputArguments gives.
  std::vector<std::string> vm_arguments;
  std::vector<std::string> notices;  // Lines for standard error, such as "Picked up JAVA_TOOL_OPTIONS: ...".

  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionSwitch> assertion_switches;  // In command line order.

  // Zero means not given.
  uint64_t max_heap_bytes = 0;
  uint64_t initial_heap_bytes = 0;
  uint64_t thread_stack_bytes = 0;
  uint64_t max_ram_bytes = 0;
  int active_processor_count = 0;
  double max_ram_percentage = 25;

  bool interpret_only = false;  // -Xint: run no compiled code at all.
  bool use_jit = true;          // --no-jit: run stored code, but compile nothing.
  bool use_cache = true;        // --no-cache
  bool verify = true;
  bool enable_preview = false;
  bool enable_finalization = true;
  bool explicit_gc = true;
  bool exit_on_out_of_memory = false;
  bool helpful_null_pointer_messages = true;
  bool reduce_signal_usage = false;
  OutputStream version_stream = OutputStream::kNone;  // Print the version there before the action.
  std::string show_settings;                          // The whole -XshowSettings option, if given.
  std::string save_profile_path;
  std::vector<NamedValue> debug_switches;  // -Xcb:NAME[=VALUE]

  std::optional<std::string_view> Property(std::string_view name) const;
  // The value is "" for a bare -Xcb:NAME.
  std::optional<std::string_view> DebugSwitch(std::string_view name) const;
  bool HasDebugSwitch(std::string_view name) const { return DebugSwitch(name).has_value(); }
  uint64_t DebugNumber(std::string_view name, uint64_t fallback) const;

  // These ask the machine only when the options do not settle the answer.
  uint64_t MaxHeapBytes() const;
  int ProcessorCount() const;

  // `class_name` is like "a/b/C".
  bool AreAssertionsEnabled(std::string_view class_name, bool is_system_class) const;
  ClassPath OpenClassPath() const;
  std::string JavaCommand() const;  // sun.java.command

  // Arguments that parse to the same options and main program, without `arguments`.
  std::vector<std::string> CommandLine() const;
};

enum class OptionVariables : uint8_t { kRead, kIgnore };

// Parses what would follow `java`, @argfiles and CLASSPATH included. With kRead, options come from JAVA_TOOL_OPTIONS,
// JDK_JAVA_OPTIONS, `arguments`, _JAVA_OPTIONS and COLDBREW_OPTIONS, and later ones win.
Result<LaunchOptions> ParseJavaCommandLine(std::span<const std::string> arguments,
                                           OptionVariables variables = OptionVariables::kRead);

// For a built executable: a stored CommandLine(), overridden by JAVA_TOOL_OPTIONS and then COLDBREW_OPTIONS.
Result<LaunchOptions> ParseStoredCommandLine(std::span<const std::string> stored);

}  // namespace coldbrew
