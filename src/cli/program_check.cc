#include "cli/program_check.h"

#include "base/path.h"
#include "base/strings.h"
#include "classfile/class_file.h"
#include "classfile/jimage.h"

namespace coldbrew {
namespace {

// `java` skips a missing jar in silence, but an executable could never make up for it.
Result<ClassPath> OpenClassPath(const LaunchOptions& options) {
  for (std::string_view element : Split(options.class_path, ':')) {
    if (options.mode != LaunchMode::kJar && !element.ends_with(".jar")) continue;
    if (auto found = RealPath(std::string(element)); !found) return std::unexpected(found.error());
  }
  ClassPath class_path = options.OpenClassPath();
  if (!class_path.problems().empty()) return std::unexpected(class_path.problems().front());
  return class_path;
}

Result<std::string> MainClassName(const LaunchOptions& options, const ClassPath& class_path) {
  if (options.mode == LaunchMode::kClass) return options.main;
  if (class_path.entries().empty() || !class_path.entries().front().jar) return Fail("{} is not a jar", options.main);
  std::optional<std::string> name = class_path.entries().front().jar->ManifestAttribute("Main-Class");
  if (!name) return Fail("{} has no Main-Class in its manifest; use -cp and name the main class", options.main);
  return std::string(TrimWhitespace(*name));
}

Result<> CheckMain(const JImage& modules, const LaunchOptions& options, const ClassPath& class_path) {
  // These paths are the JDK's to search, when it starts.
  if (options.Property("jdk.module.path") || options.Property("jdk.boot.class.path.append")) return {};
  if (options.mode == LaunchMode::kModule) {
    std::string_view module = Split(options.main, '/').front();
    if (!modules.FindClass(module, "module-info"))
      return Fail("cannot find the module {}; give its folder with -p", module);
    return {};
  }

  auto name = MainClassName(options, class_path);
  if (!name) return std::unexpected(name.error());
  std::string internal_name = ReplaceAll(*name, '.', '/');
  if (modules.FindClass(internal_name)) return {};
  auto found = class_path.FindClass(internal_name);
  if (!found) return std::unexpected(found.error());
  if (!*found)
    return Fail("cannot find the main class {} in {}", *name, options.class_path.empty() ? "." : options.class_path);
  auto file =
      ParseClassFile((*found)->contents.bytes(), {.enable_preview = options.enable_preview, .expected_name = *name});
  if (!file)
    return Fail("cannot load the main class {} from {}: {}", *name, (*found)->entry->path, file.error().message);
  return {};
}

}  // namespace

Result<ClassPath> OpenProgram(const JdkHome& jdk, const LaunchOptions& options) {
  if (options.action != LaunchAction::kRunMain) return Fail("nothing to build: these options do not run a program");
  auto modules = jdk.OpenModules();
  if (!modules) return std::unexpected(modules.error());
  auto class_path = OpenClassPath(options);
  if (!class_path) return class_path;
  if (auto checked = CheckMain(*modules, options, *class_path); !checked) return std::unexpected(checked.error());
  return class_path;
}

}  // namespace coldbrew
