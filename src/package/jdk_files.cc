#include "package/jdk_files.h"

#include <algorithm>

#include "base/file.h"
#include "base/path.h"
#include "base/strings.h"
#include "package/shared_libraries.h"

namespace coldbrew {
namespace {

// Prefixes of HotSpot, its launcher, and the libraries that work only with it.
constexpr std::string_view kHotSpotFiles[] = {"lib/server/",          "lib/client/",
                                              "lib/minimal/",         "lib/classlist",
                                              "lib/jvm.cfg",          "lib/jexec",
                                              "lib/libjimage.so",     "lib/libjli.so",
                                              "lib/libjsig.so",       "lib/libsplashscreen.so",
                                              "lib/libinstrument.so", "lib/libjdwp.so",
                                              "lib/libsaproc.so",     "lib/libjsvml.so",
                                              "lib/libsimdsort.so"};

bool IsHotSpots(std::string_view path) {
  return std::any_of(std::begin(kHotSpotFiles), std::end(kHotSpotFiles),
                     [&](std::string_view prefix) { return path.starts_with(prefix); });
}

}  // namespace

Result<std::map<std::string, JdkFile>> ListJdkFiles(const JdkHome& jdk, std::initializer_list<std::string_view> folders,
                                                    FunctionRef<bool(std::string_view path)> is_wanted) {
  std::map<std::string, JdkFile> files = {{"release", {JoinPath(jdk.path, "release")}}};
  auto add = [&](const std::string& path) {
    if (IsHotSpots(path) || !is_wanted(path)) return;
    JdkFile file = {JoinPath(jdk.path, path)};
    std::vector<std::string> companions;
    for (const auto& [name, source] : FindLibraryDependencies(file.source)) {
      files.emplace(companions.emplace_back(JoinPath("lib", name)), JdkFile{source});
    }
    file.companions = Join(companions, ":");
    files[path] = file;
  };
  for (std::string_view folder : folders) {
    if (!IsFolder(JoinPath(jdk.path, folder))) continue;
    auto listed =
        ForEachFileBelow(JoinPath(jdk.path, folder), [&](const std::string& name) { add(JoinPath(folder, name)); });
    if (!listed) return std::unexpected(listed.error());
  }
  return files;
}

}  // namespace coldbrew
