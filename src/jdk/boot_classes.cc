#include "jdk/boot_classes.h"

#include <cstdlib>
#include <mutex>
#include <optional>

#include "classfile/class_path.h"
#include "options/launch_options.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/modules.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit KnownField<String*> kModuleName{"java/lang/Module", "name"};

struct BootClasses : IsolateExtension {
  explicit BootClasses(Isolate& /*isolate*/) {}

  JdkHome jdk;
  std::once_flag opened;
  std::optional<JImage> modules;
  // By module, from --patch-module. What -Xbootclasspath/a adds stands under the empty name.
  std::vector<std::pair<std::string, ClassPath>> extra_paths;
};

BootClasses& Opened(Isolate& isolate) {
  auto& classes = isolate.Extension<BootClasses>();
  std::call_once(classes.opened, [&] {
    Result<JImage> modules = classes.jdk.OpenModules();
    if (!modules) {
      Log("coldbrew: {}", modules.error().message);
      std::_Exit(EXIT_FAILURE);
    }
    classes.modules.emplace(std::move(*modules));
    for (const auto& [name, value] : isolate.options().properties) {
      size_t equals = value.find('=');
      if (name == "jdk.boot.class.path.append") classes.extra_paths.emplace_back("", ClassPath(value));
      if (name.starts_with("jdk.module.patch.") && equals != std::string::npos) {
        classes.extra_paths.emplace_back(value.substr(0, equals), ClassPath(value.substr(equals + 1)));
      }
    }
  });
  return classes;
}

// Empty for the boot loader's unnamed module.
std::string ModuleNameOf(Thread& thread, std::string_view class_name) {
  const Roots& roots = thread.isolate().roots();
  if (!roots.modules_defined) return "java.base";
  Package* package = FindPackage(thread, roots.boot_loader, PackageOf(class_name));
  return package == nullptr || package->module == nullptr ? "" : ToUtf8(kModuleName.Of(thread, package->module));
}

Blob FindBootClassFile(Thread& thread, std::string_view name) {
  std::string module = ModuleNameOf(thread, name);
  if (module.empty() && !thread.isolate().options().Property("jdk.boot.class.path.append")) return {};
  const BootClasses& classes = Opened(thread.isolate());
  for (const auto& [patched, path] : classes.extra_paths) {
    if (patched != module) continue;
    auto found = path.FindClass(name);
    if (!found) return thread.Throw(kClassFormatError, "{}", found.error().message), Blob();
    if (*found) return std::move((*found)->contents);
  }
  std::optional<JImageResource> resource = module.empty() ? std::nullopt : classes.modules->FindClass(module, name);
  return resource ? Blob::Borrow(classes.modules->Read(*resource)) : Blob();
}

}  // namespace

void InstallBootClasses(Isolate& isolate, const JdkHome& jdk) {
  isolate.Extension<BootClasses>().jdk = jdk;
  isolate.hooks.find_boot_class = FindBootClassFile;
}

const std::string& JavaHome(Isolate& isolate) { return isolate.Extension<BootClasses>().jdk.path; }

const JImage& BootModules(Isolate& isolate) { return *Opened(isolate).modules; }

}  // namespace coldbrew
