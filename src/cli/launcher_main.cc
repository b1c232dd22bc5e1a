// lib/coldbrew-launcher: the start of every built executable. It runs the program that follows it in the same file.
#include <sys/auxv.h>

#include "base/system.h"
#include "cli/file_hooks.h"
#include "cli/java_command.h"
#include "package/home.h"

namespace coldbrew {
namespace {

// This name still works once the file has been replaced or removed.
constexpr const char* kOwnFile = "/proc/self/exe";

int Main(const std::vector<std::string>& arguments) {
  auto executable = Executable::Open(kOwnFile);
  if (!executable) return ReportError(executable.error());
  auto homes_folder = ChooseHomesFolder();
  // With nowhere to write, a program still runs for as long as it needs none of the files.
  PackagedHome home(*executable, homes_folder.value_or(CacheFolder()));
  UseJdkHome(home.jdk());
  InstallFileHooks(home);

  StartSources sources = {.jdk = home.jdk()};
  bool stands_in_for_java = home.IsJavaCommand(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
  Result<LaunchOptions> options = stands_in_for_java ? ParseJavaCommandLine(arguments) : home.Options();
  if (!options) return ReportError(options.error());
  if (!stands_in_for_java) {
    options->arguments.insert(options->arguments.end(), arguments.begin(), arguments.end());
    if (!executable->parts.image.empty()) {
      sources.images.push_back(
          {.path = kOwnFile, .offset = executable->image_offset, .place = {.home = home.jdk().path}});
    }
  }
  return RunJavaCommand(*options, sources);
}

}  // namespace
}  // namespace coldbrew

int main(int argc, char** argv) { return coldbrew::Main({argv + (argc > 0 ? 1 : 0), argv + argc}); }
