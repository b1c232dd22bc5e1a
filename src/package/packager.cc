#include "package/packager.h"

#include <algorithm>

#include "base/path.h"
#include "base/strings.h"
#include "classfile/class_path.h"
#include "package/archive_writer.h"
#include "package/home_layout.h"
#include "package/jdk_archive.h"

namespace coldbrew {
namespace {

using Origin = ClassPathEntry::Origin;

// The deepest folder that holds every entry, with its closing slash.
std::string CommonFolder(std::span<const ClassPathEntry> entries) {
  auto folder_of = [](const ClassPathEntry& entry) {
    return JoinPath(entry.jar ? ParentPath(entry.path) : entry.path, "");
  };
  std::string common = folder_of(entries.front());
  for (const ClassPathEntry& entry : entries) {
    while (!folder_of(entry).starts_with(common)) common.erase(common.rfind('/', common.size() - 2) + 1);
  }
  return common;
}

// Copies the program's files into the home, and rewrites the options that name them.
class ProgramPackager {
 public:
  explicit ProgramPackager(ModuleChoice& modules) : modules_(modules) {}

  Result<HomePackage> Package(LaunchOptions options) {
    HomePackage package;
    bool has_class_path = !options.class_path.empty() || options.mode == LaunchMode::kClass;
    options.class_path = has_class_path ? CopyClassPath(ClassPath(options.class_path)) : "";
    if (options.mode == LaunchMode::kJar) options.main = Split(options.class_path, ':').front();
    if (options.mode == LaunchMode::kSource) package.program.source_file = Copy(options.arguments.front());
    if (options.mode == LaunchMode::kModule || options.mode == LaunchMode::kSource)
      modules_.Keep(Split(options.main, '/').front());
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
  std::string CopyTo(std::string_view relative, const std::string& source) {
    std::string path = NormalizePath(JoinPath(kHomeProgramFolder, relative));
    if (result_) result_ = writer_.AddTree(path, source);
    modules_.KeepWhatIsNamedIn(source);
    return JoinPath(kHomePlaceholder, path);
  }

  // Files that were siblings stay so, but the names of the build's folders are dropped.
  std::string Copy(const std::string& source) {
    std::string path = AbsolutePath(source);
    bool is_folder = IsFolder(path);
    size_t number =
        folder_numbers_.emplace(is_folder ? path + "/" : ParentPath(path), folder_numbers_.size()).first->second;
    return CopyTo(fmt::format("{}/{}", number, is_folder ? "" : BaseName(path)), path);
  }

  std::string CopyClassPath(const ClassPath& class_path) {
    std::span<const ClassPathEntry> entries = class_path.entries();
    if (!class_path.problems().empty()) result_ = std::unexpected(class_path.problems().front());
    // Manifests name files by relative URLs, which work only if the folders keep their shape.
    bool keeps_shape = std::any_of(entries.begin(), entries.end(), [](const ClassPathEntry& entry) {
      return entry.origin == Origin::kRelativeManifestUrl;
    });
    size_t common_size = keeps_shape ? CommonFolder(entries).size() : 0;
    std::vector<std::string> elements;
    for (const ClassPathEntry& entry : entries) {
      std::string copy =
          keeps_shape ? CopyTo("files/" + (entry.path + "/").substr(common_size), entry.path) : Copy(entry.path);
      // An absolute URL cannot lead to the copy, so that joins the class path itself.
      if (entry.origin != Origin::kRelativeManifestUrl) elements.push_back(copy);
    }
    // An empty class path would mean the working directory.
    return elements.empty() ? JoinPath(kHomePlaceholder, kHomeProgramFolder) : Join(elements, ":");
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
  std::map<std::string, size_t> folder_numbers_;
  Result<> result_;
};

}  // namespace

Result<HomePackage> PackageHome(const JdkHome& jdk, const LaunchOptions& options) {
  auto modules = jdk.OpenModules();
  if (!modules) return std::unexpected(modules.error());
  ModuleChoice choice(*modules);
  auto package = ProgramPackager(choice).Package(options);
  if (!package) return package;
  auto jdk_archive = MakeJdkArchive(jdk, *modules, choice.omitted(), options.use_cache);
  if (!jdk_archive) return std::unexpected(jdk_archive.error());
  package->jdk_archive = std::move(*jdk_archive);
  package->program.jdk_version = jdk.version;
  package->program.jdk_identity = jdk.Identity();
  return package;
}

}  // namespace coldbrew
