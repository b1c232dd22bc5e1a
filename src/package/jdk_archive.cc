#include "package/jdk_archive.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/system.h"
#include "package/archive.h"
#include "package/archive_writer.h"
#include "package/home_layout.h"
#include "package/jdk_files.h"

namespace coldbrew {
namespace {

// Part of the cache's key. Raise it when the same files would give another archive.
constexpr uint64_t kArchiveVersion = 1;

bool IsWanted(std::string_view path, const ModuleNames& omitted) {
  if (path == "lib/ct.sym") return !omitted.contains("jdk.compiler");
  return path != kHomeModules && path != "lib/src.zip" && !path.ends_with(".debuginfo") && !path.ends_with(".a");
}

}  // namespace

Result<std::string> MakeJdkArchive(const JdkHome& jdk, const JImage& modules, const ModuleNames& omitted,
                                   bool use_cache) {
  auto files = ListJdkFiles(jdk, {"conf", "lib"}, [&](std::string_view path) { return IsWanted(path, omitted); });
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
