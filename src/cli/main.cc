#include "launch/run_program.h"

int main(int argc, char** argv) {
  using namespace coldbrew;
  if (argc < 3 || std::string_view(argv[1]) != "run") return Log("usage: coldbrew run JAVA..."), 2;
  auto options = ParseJavaCommandLine(std::vector<std::string>(argv + 2, argv + argc));
  auto jdk = FindJdkHome();
  Error error = !options ? options.error() : !jdk ? jdk.error() : RunProgram(*options, {.jdk = *jdk});
  Log("coldbrew: {}", error.message);
  return 1;
}
