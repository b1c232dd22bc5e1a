#include "cli/jdk_tools.h"

#include "base/system.h"
#include "classfile/class_path.h"

namespace coldbrew {
namespace {

constexpr JdkTool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main", true},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main", true},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main", true},
    {"jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main", true},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main", true},
    {"jimage", "jdk.jlink/jdk.tools.jimage.Main"},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main"},
    {"jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main"},
    {"jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
    {"rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"},
    {"serialver", "jdk.compiler/sun.tools.serialver.SerialVer", true},
};

}  // namespace

std::span<const JdkTool> JdkTools() { return kTools; }

Result<LaunchOptions> ParseToolCommandLine(const JdkTool& tool, const std::string& home,
                                           std::span<const std::string> arguments) {
  std::vector<std::string> words = {"-Dapplication.home=" + home, "-Djava.class.path="};
  if (auto class_path = GetEnvironmentVariable("CLASSPATH")) {
    words.push_back("-Denv.class.path=" + ExpandClassPathWildcards(*class_path));
  }
  if (tool.compiles_java_code) words.emplace_back("--add-modules=ALL-DEFAULT");
  std::vector<std::string> own;
  for (const std::string& argument : arguments) {
    bool is_class_path = tool.compiles_java_code && !own.empty() &&
                         (own.back() == "-cp" || own.back() == "-classpath" || own.back() == "--class-path");
    if (argument.starts_with("-J")) {
      words.push_back(argument.substr(2));
    } else {
      own.push_back(is_class_path ? ExpandClassPathWildcards(argument) : argument);
    }
  }
  words.push_back(fmt::format("--module={}", tool.main));
  // Like a built executable, and unlike java, a tool ignores JDK_JAVA_OPTIONS and leaves @argfiles to its program.
  Result<LaunchOptions> options = ParseStoredCommandLine(words);
  if (options) options->arguments = std::move(own);
  return options;
}

}  // namespace coldbrew
