// lib/coldbrew-tools: every command but `run`. bin/coldbrew passes its arguments on.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "cli/cache_commands.h"
#include "cli/compile_command.h"
#include "cli/home_command.h"
#include "cli/java_command.h"

namespace coldbrew {
namespace {

constexpr int kUsageStatus = 2;

// CLI11 would take java's options apart, so it is given only what precedes them. Gives the position of the first word
// that is not the command's own.
int FindJavaArguments(const CLI::App& command, int argc, char** argv) {
  if (argc < 2 || argv[1] != command.get_name()) return argc;
  bool has_kind = command.get_option_no_throw("KIND") == nullptr;
  for (int position = 2; position < argc; ++position) {
    std::string word = argv[position];
    if (!word.starts_with('-') && !std::exchange(has_kind, true)) continue;
    const CLI::Option* option =
        word.starts_with('-') ? command.get_option_no_throw(word.substr(0, word.find('='))) : nullptr;
    if (option == nullptr) return position;
    if (option->get_items_expected_max() > 0 && !word.contains('=')) ++position;
  }
  return argc;
}

int Main(int argc, char** argv) {
  CLI::App app("Runs Java programs with no warm-up, and compiles them to executables.", "coldbrew");
  app.set_version_flag("--version", "coldbrew " COLDBREW_VERSION);
  app.require_subcommand(0, 1);
  app.add_subcommand("run", "Run a program; takes the arguments of java");
  CLI::App* home = app.add_subcommand("home", "Print a JDK-shaped folder that runs Coldbrew, for JAVA_HOME");

  CompileRequest request;
  CLI::App* compile = app.add_subcommand("compile", "Compile a program");
  compile->add_option("KIND", "What to make")->required()->check(CLI::IsMember({"exe"}));
  compile->add_option("-o,--output", request.output_path, "The file to write")->required();
  compile->add_flag("--train", request.train, "Run the program once, with its arguments, to learn what to optimise");
  compile
      ->add_option("--profile", request.profile_paths, "A profile from `coldbrew run --save-profile`; may be repeated")
      ->allow_extra_args(false);
  compile->add_flag("--quick", request.quick, "Build in seconds, with slower code");
  compile->footer(
      "After these options comes what would follow java, for instance:\n"
      "  coldbrew compile exe -o app --train -Xmx1g -jar app.jar sample-input");

  OptimizeRequest optimization;
  CLI::App* optimize =
      app.add_subcommand("optimize", "Compile the programs that have run, so that `run` starts them warm");
  optimize->add_flag("--when-idle", optimization.when_idle, "Use only idle time, and do nothing on battery or in CI");
  optimize->add_flag("--quick", optimization.quick, "Take seconds, and make slower code");
  optimize->footer(
      "To compile a program that has not run yet, add what would follow java:\n"
      "  coldbrew optimize -jar app.jar");

  std::string cache_action;
  CLI::App* cache = app.add_subcommand("cache", "Show or remove what `run` and `optimize` have stored");
  cache->add_option("ACTION", cache_action)->required()->check(CLI::IsMember({"list", "clear"}));
  cache->footer("For instance:\n  coldbrew cache list");

  int own_count = std::min(FindJavaArguments(*compile, argc, argv), FindJavaArguments(*optimize, argc, argv));
  request.java_arguments.assign(argv + own_count, argv + argc);
  optimization.java_arguments = request.java_arguments;
  try {
    app.parse(own_count, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  }

  auto status_of = [](const Result<>& result) { return result ? 0 : ReportError(result.error()); };
  if (compile->parsed()) return status_of(CompileExecutable(request));
  if (optimize->parsed()) return status_of(Optimize(optimization));
  if (cache->parsed()) return status_of(cache_action == "list" ? ListCache() : ClearCache());
  if (home->parsed()) {
    Result<std::string> path = MakeJdkShapedHome();
    if (!path) return ReportError(path.error());
    std::puts(path->c_str());
    return 0;
  }
  WriteToStandardError(app.help());
  return kUsageStatus;
}

}  // namespace
}  // namespace coldbrew

int main(int argc, char** argv) { return coldbrew::Main(argc, argv); }
