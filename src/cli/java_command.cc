#include "cli/java_command.h"

#include "base/file.h"
#include "launch/run_program.h"

namespace coldbrew {
namespace {

constexpr std::string_view kUsage = R"(Usage: coldbrew run [OPTIONS] CLASS [ARGS]
       coldbrew run [OPTIONS] -jar FILE [ARGS]
       coldbrew run [OPTIONS] -m MODULE[/CLASS] [ARGS]
       coldbrew run [OPTIONS] FILE.java [ARGS]

The options are those of java, such as:
  -cp PATH, -p PATH     the class path and the module path
  -DNAME=VALUE          a system property
  -Xmx4g, -Xss8m        the heap's limit and a thread's stack size
  -ea                   turns assertions on
  -Xint                 runs no compiled code
  --version             prints the version of Java
  @FILE                 reads more arguments from FILE
Coldbrew adds:
  --no-jit              compiles nothing while the program runs
  --no-cache            does not use what the cache folder holds for the program
  --save-profile=FILE   saves a profile, for `coldbrew compile --profile`
)";

}  // namespace

int RunJavaCommand(const LaunchOptions& options, const StartSources& sources) {
  for (const std::string& notice : options.notices) Log("{}", notice);
  if (options.action == LaunchAction::kPrintHelp) {
    WriteToStandardError(kUsage);
    return 0;
  }
  // Looking at an executable's own jar would unpack it.
  bool is_own_jar = sources.jdk.is_packaged() && options.main.starts_with(sources.jdk.path);
  if (options.mode == LaunchMode::kJar && !options.main.empty() && !is_own_jar && !IsFile(options.main)) {
    Log("Error: Unable to access jarfile {}", options.main);
    return 1;
  }
  return ReportError(RunProgram(options, sources));
}

}  // namespace coldbrew
