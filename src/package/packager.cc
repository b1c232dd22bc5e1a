#include "package/packager.h"

#include <algorithm>

#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "package/archive.h"
#include "package/archive_writer.h"
#include "package/home_layout.h"
#include "package/jdk_archive.h"

namespace coldbrew {
namespace {

using Origin = ClassPathEntry::Origin;

// With its closing slash.
std::string FolderOf(const ClassPathEntry& entry) {
  return JoinPath(entry.jar ? ParentPath(entry.path) : entry.path, "");
}

// The deepest folder that holds every entry.
std::string CommonFolder(std::span<const ClassPathEntry> entries) {
  std::string common = FolderOf(entries.front());
  for (const ClassPathEntry& entry : entries) {
    while (!FolderOf(entry).starts_with(common)) common.erase(common.rfind('/', common.size() - 2) + 1);
  }
  return common;
}

// Copies the program's files into the home, and rewrites the options that name them.
class ProgramPackager {
 public:
  explicit ProgramPackager(ModuleChoice& modules) : modules_(modules) {}

  Result<HomePackage> Package(LaunchOptions options, const ClassPath& class_path) {
    HomePackage package;
    options.class_path = CopyClassPath(class_path);
    // An empty class path would mean the working directory.
    if (options.class_path.empty() && options.mode == LaunchMode::kClass) {
      options.class_path = JoinPath(kHomePlaceholder, kHomeProgramFolder);
    }
    if (options.mode == LaunchMode::kJar) options.main = Split(options.class_path, ':').front();
    if (options.mode == LaunchMode::kModule) modules_.Keep(Split(options.main, '/').front());
    for (std::string& option : options.vm_arguments) RewriteOption(option);
    // These choose how the build runs, not the program.
    std::erase_if(options.vm_arguments,
                  [](const std::string& option) { return option.starts_with("--save-profile="); });
    if (!result_) return std::unexpected(result_.error());

    package.program.class_path = options.class_path;
    package.program.command_line = options.CommandLine();
    package.program_archive = writer_.Finish();
    return package;
  }

 private:
  // Gives the path as the stored options spell it.
  std::string CopyTo(const std::string& path, const std::string& source) {
    if (result_) result_ = writer_.AddTree(path, source);
    modules_.KeepWhatIsNamedIn(source);
    return JoinPath(kHomePlaceholder, path);
  }

  // A file keeps its name, from which an automatic module takes its own.
  std::string Copy(const std::string& source) {
    std::string folder = fmt::format("{}/other-{}", kHomeProgramFolder, copy_count_++);
    return CopyTo(IsFolder(source) ? folder : JoinPath(folder, BaseName(source)), source);
  }

  std::string CopyClassPath(const ClassPath& class_path) {
    std::vector<std::string> elements;
    for (const ClassPathEntry& entry : class_path.entries()) {
      std::string copy = CopyTo(PathInHome(class_path, entry), entry.path);
      // An absolute URL cannot lead to the copy, so that joins the class path itself.
      if (entry.origin != Origin::kRelativeManifestUrl) elements.push_back(copy);
    }
    return Join(elements, ":");
  }

  void RewriteOption(std::string& option) {
    std::string_view value = option;
    if (ConsumePrefix(value, "--add-modules=")) {
      for (std::string_view module : Split(value, ',')) KeepRoot(module);
      return;
    }
    if (ConsumePrefix(value, "--patch-module=")) {
      value.remove_prefix(value.find('=') + 1);
    } else if (!ConsumePrefix(value, "--module-path=") && !ConsumePrefix(value, "--upgrade-module-path=") &&
               !ConsumePrefix(value, "-Xbootclasspath/a:")) {
      return;
    }
    std::vector<std::string> copies;
    for (std::string_view element : Split(value, ':')) {
      if (StatusOf(std::string(element))) copies.push_back(Copy(std::string(element)));
    }
    option = option.substr(0, option.size() - value.size()) + Join(copies, ":");
  }

  void KeepRoot(std::string_view module) {
    if (module != "ALL-SYSTEM") return modules_.Keep(module);
    while (!modules_.omitted().empty()) modules_.Keep(std::string(*modules_.omitted().begin()));
  }

  ModuleChoice& modules_;
  ArchiveWriter writer_;
  int copy_count_ = 0;
  Result<> result_;
};

Result<std::string> ReadModulesIndex(std::string_view jdk_archive, size_t index_size) {
  Archive archive = Archive::Open(AsBytes(jdk_archive)).value();
  std::string index(AlignUp(index_size, kArchiveChunkBytes), '\0');
  for (size_t offset = 0; offset < index.size(); offset += kArchiveChunkBytes) {
    auto* out = reinterpret_cast<uint8_t*>(&index[offset]);
    if (!archive.ReadChunk(archive.Find(kHomeModules).value(), offset / kArchiveChunkBytes, out)) {
      return Fail("the cache's copy of the JDK is corrupt; delete {}", CacheFolder());
    }
  }
  return index;
}

}  // namespace

std::string PathInHome(const ClassPath& class_path, const ClassPathEntry& entry) {
  std::span<const ClassPathEntry> entries = class_path.entries();
  // Manifests name files by relative URLs, which work only if the folders keep their shape.
  auto is_relative = [](const ClassPathEntry& each) { return each.origin == Origin::kRelativeManifestUrl; };
  if (std::any_of(entries.begin(), entries.end(), is_relative)) {
    return NormalizePath(
        fmt::format("{}/files/{}", kHomeProgramFolder, (entry.path + "/").substr(CommonFolder(entries).size())));
  }
  // Otherwise siblings stay so, but the names of the build's folders are dropped.
  auto is_sibling = [&](const ClassPathEntry& each) { return FolderOf(each) == FolderOf(entry); };
  std::string folder = fmt::format("{}/{}", kHomeProgramFolder,
                                   std::find_if(entries.begin(), entries.end(), is_sibling) - entries.begin());
  return entry.jar ? JoinPath(folder, BaseName(entry.path)) : folder;
}

Result<HomePackage> PackageHome(const JdkHome& jdk, const LaunchOptions& options, const ClassPath& class_path,
                                std::span<const std::string> used_modules) {
  auto modules = jdk.OpenModules();
  if (!modules) return std::unexpected(modules.error());
  ModuleChoice choice(*modules);
  for (const std::string& module : used_modules) choice.Keep(module);
  auto package = ProgramPackager(choice).Package(options, class_path);
  if (!package) return package;
  auto jdk_archive = MakeJdkArchive(jdk, *modules, choice.omitted(), options.use_cache);
  if (!jdk_archive) return std::unexpected(jdk_archive.error());
  package->jdk_archive = std::move(*jdk_archive);
  auto index = ReadModulesIndex(package->jdk_archive, modules->index().size());
  if (!index) return std::unexpected(index.error());
  package->modules_index = std::move(*index);
  package->program.jdk_version = jdk.version;
  package->program.jdk_identity = jdk.Identity();
  return package;
}

}  // namespace coldbrew
