#include "package/jdk_archive.h"

#include <algorithm>

#include "base/hash.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "package/archive.h"
#include "package/archive_writer.h"
#include "package/home_layout.h"
#include "package/shared_libraries.h"

namespace coldbrew {
namespace {

// Part of the cache's key. Raise it when the same files would give another archive.
constexpr uint64_t kArchiveVersion = 1;

// HotSpot, what works only with it, and its launcher.
constexpr std::string_view kUnusedFiles[] = {"lib/server/",
                                             "lib/client/",
                                             "lib/minimal/",
                                             "lib/classlist",
                                             "lib/jvm.cfg",
                                             "lib/jexec",
                                             "lib/src.zip",
                                             "lib/libjimage.so",
                                             "lib/libjli.so",
                                             "lib/libjsig.so",
                                             "lib/libsplashscreen.so",
                                             "lib/libinstrument.so",
                                             "lib/libjdwp.so",
                                             "lib/libsaproc.so",
                                             "lib/libjsvml.so",
                                             "lib/libsimdsort.so"};

constexpr std::pair<std::string_view, std::string_view> kFilesOfModules[] = {{"lib/ct.sym", "jdk.compiler"},
                                                                             {"lib/libdt_socket.so", "jdk.jdi"}};

bool IsWanted(std::string_view path, const ModuleNames& omitted) {
  auto is_prefix = [&](std::string_view unused) { return path.starts_with(unused); };
  auto is_omitted = [&](auto file) { return path == file.first && omitted.contains(file.second); };
  return path != kHomeModules && !path.ends_with(".debuginfo") && !path.ends_with(".a") &&
         std::none_of(std::begin(kUnusedFiles), std::end(kUnusedFiles), is_prefix) &&
         std::none_of(std::begin(kFilesOfModules), std::end(kFilesOfModules), is_omitted);
}

struct HomeFile {
  std::string source;
  std::string companions{};
};

// The JDK's libraries search their own folder, so that is where their dependencies go.
Result<std::map<std::string, HomeFile>> ListHomeFiles(const JdkHome& jdk, const ModuleNames& omitted) {
  std::map<std::string, HomeFile> files = {{"release", {JoinPath(jdk.path, "release")}}};
  auto add = [&](const std::string& path) {
    if (!IsWanted(path, omitted)) return;
    HomeFile file = {JoinPath(jdk.path, path)};
    std::vector<std::string> companions;
    for (const auto& [name, source] : FindLibraryDependencies(file.source)) {
      files.emplace(companions.emplace_back(JoinPath("lib", name)), HomeFile{source});
    }
    file.companions = Join(companions, ":");
    files[path] = file;
  };
  for (std::string folder : {"conf", "lib"}) {
    auto listed =
        ForEachFileBelow(JoinPath(jdk.path, folder), [&](const std::string& name) { add(JoinPath(folder, name)); });
    if (!listed) return std::unexpected(listed.error());
  }
  return files;
}

}  // namespace

Result<std::string> MakeJdkArchive(const JdkHome& jdk, const JImage& modules, const ModuleNames& omitted,
                                   bool use_cache) {
  auto files = ListHomeFiles(jdk, omitted);
  if (!files) return std::unexpected(files.error());
  uint64_t key = jdk.Identity() + kArchiveVersion;
  for (const std::string& module : omitted) key = Hash(module, key);
  for (const auto& [path, file] : *files) key = Hash(path, key ^ FileIdentity(file.source));
  std::string cache_path = fmt::format("{}/jdk-archives/{:016x}", CacheFolder(), key);
  if (use_cache) {
    if (auto cached = ReadFile(cache_path); cached && Archive::Open(AsBytes(*cached))) return cached;
  }

  ArchiveWriter writer;
  for (const auto& [path, file] : *files) {
    if (auto added = writer.AddFile(path, file.source, file.companions); !added) return std::unexpected(added.error());
  }
  writer.Add(std::string(kHomeModules),
             modules.CopyKeeping([&](std::string_view module) { return !omitted.contains(module); }));
  writer.Add(std::string(kHomeJavaCommand), Blob());
  std::string archive = writer.Finish();
  // A cache that cannot be written only costs time.
  if (use_cache && MakeFolders(ParentPath(cache_path))) (void)WriteFileAtomically(cache_path, AsBytes(archive));
  return archive;
}

}  // namespace coldbrew
