#include "backend/plugin.h"

#include <dlfcn.h>

#include "backend/compile.h"
#include "base/path.h"
#include "base/system.h"

namespace coldbrew::backend {

std::string DefaultPluginPath() {
  return JoinPath(ParentPath(ParentPath(ExecutablePath().value_or("."))), "lib/libcoldbrew-llvm.so");
}

Result<const Plugin*> LoadPlugin(const std::string& path) {
  // The loader remembers libraries by name, so later calls are cheap. The plug-in is never unloaded.
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return Fail("cannot load the LLVM back end: {}", dlerror());
  const auto* plugin = static_cast<const Plugin*>(dlsym(library, Plugin::kSymbolName));
  if (plugin == nullptr || plugin->interface_version != Plugin::kInterfaceVersion) {
    return Fail("{}: not the LLVM back end of this version of Coldbrew", path);
  }
  return plugin;
}

Result<lir::CompiledUnit> CompileWithLlvm(const lir::Function& function, lir::Target target,
                                          const std::string& plugin_path) {
  const Result<const Plugin*> plugin = LoadPlugin(plugin_path);
  if (!plugin) return std::unexpected(plugin.error());
  return (*plugin)->compile(function, target);
}

}  // namespace coldbrew::backend
