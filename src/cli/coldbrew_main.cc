// bin/coldbrew. It does `run` itself, and hands every other command to lib/coldbrew-tools. In the folder that
// `coldbrew home` makes, it also goes by the names of a JDK's commands.
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "cache/cached_run.h"
#include "cli/installation.h"
#include "cli/java_command.h"
#include "cli/jdk_tools.h"

namespace coldbrew {
namespace {

int Run(const Result<LaunchOptions>& options, const Result<JdkHome>& jdk) {
  if (!options) return ReportError(options.error());
  if (!jdk) return ReportError(jdk.error());
  ImageLocation boot_image = {.path = InstalledFile(kBootImageFile), .jdk_identity = jdk->Identity()};
  StartSources sources = {.jdk = *jdk, .images = {boot_image}};
  UseCache(*options, sources, InstalledFile(kToolsFile));
  return RunJavaCommand(*options, sources);
}

int Main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + (argc > 0 ? 1 : 0), argv + argc);
  std::string_view name = BaseName(OwnPath());
  if (name == "java") return Run(ParseJavaCommandLine(arguments), OpenJdkHome(InstallationFolder()));
  for (const JdkTool& tool : JdkTools()) {
    if (name != tool.name) continue;
    return Run(ParseToolCommandLine(tool, InstallationFolder(), arguments), OpenJdkHome(InstallationFolder()));
  }
  if (!arguments.empty() && arguments.front() == "run") {
    return Run(ParseJavaCommandLine(std::span(arguments).subspan(1)), FindJdkHome());
  }
  std::string tools = InstalledFile(kToolsFile);
  execv(tools.c_str(), argv);
  return ReportError(FailWithErrno("run", tools).error());
}

}  // namespace
}  // namespace coldbrew

int main(int argc, char** argv) { return coldbrew::Main(argc, argv); }
