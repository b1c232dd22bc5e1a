// The folder links to the JDK's files other than HotSpot's, and holds Coldbrew's own as an installation does.
#include "cli/home_command.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/system.h"
#include "cli/installation.h"
#include "cli/jdk_tools.h"
#include "package/jdk_files.h"

namespace coldbrew {
namespace {

// Not a symbolic link, for a command finds its name and its home from its real path.
Result<> InstallCopy(const std::string& source, const std::string& path) {
  if (auto made = MakeFolders(ParentPath(path)); !made) return made;
  if (FileIdentity(source) == FileIdentity(path) || ReplaceWithLink(source, path, LinkKind::kHard)) return {};
  auto file = MappedFile::Open(source);
  if (!file) return std::unexpected(file.error());
  return WriteFileAtomically(path, file->bytes(), AtomicFile::kExecutableMode);
}

}  // namespace

Result<std::string> MakeJdkShapedHome() {
  auto jdk = FindJdkHome();
  if (!jdk) return std::unexpected(jdk.error());
  // JAVA_HOME may name a folder from an earlier call, whose links lead to the real JDK.
  if (!IsFile(JoinPath(jdk->path, "lib/jvm.cfg")))
    jdk->path = ParentPath(RealPath(JoinPath(jdk->path, "release")).value());
  std::string home = fmt::format("{}/jdk/{:016x}", CacheFolder(), Hash(InstallationFolder(), Hash(jdk->path)));
  auto files = ListJdkFiles(*jdk, {"conf", "include", "lib"});
  if (!files) return std::unexpected(files.error());

  Result<> made;
  for (const auto& [name, file] : *files) {
    if (made) made = MakeFolders(ParentPath(JoinPath(home, name)));
    if (made) made = ReplaceWithLink(file.source, JoinPath(home, name), LinkKind::kSymbolic);
  }
  for (std::string_view name : {kBootImageFile, kLlvmPluginFile, kLibJvmFile}) {
    if (made && IsFile(InstalledFile(name))) made = InstallCopy(InstalledFile(name), JoinPath(home, name));
  }
  std::string java = JoinPath(home, "bin/java");
  if (made) made = InstallCopy(InstalledFile(kCommandFile), java);
  for (const JdkTool& tool : JdkTools()) {
    if (made) made = InstallCopy(java, fmt::format("{}/bin/{}", home, tool.name));
  }
  return made ? RealPath(home) : std::unexpected(made.error());
}

}  // namespace coldbrew
