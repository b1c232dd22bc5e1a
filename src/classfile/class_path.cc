#include "classfile/class_path.h"

#include <algorithm>
#include <unordered_set>

#include "base/path.h"
#include "base/strings.h"

namespace coldbrew {
namespace {

using enum ClassPathEntry::Origin;

constexpr std::string_view kClassSuffix = ".class";

std::string DecodePercentEscapes(std::string_view url) {
  std::string decoded;
  while (!url.empty()) {
    std::optional<uint64_t> escaped =
        url[0] == '%' && url.size() >= 3 ? ParseUnsigned(url.substr(1, 2), 16) : std::nullopt;
    decoded += escaped ? static_cast<char>(*escaped) : url[0];
    url.remove_prefix(escaped ? 3 : 1);
  }
  return decoded;
}

// Empty unless the entry is a class that a class loader could be asked for.
std::string_view ClassNameOfEntry(std::string_view name) {
  if (ConsumePrefix(name, "META-INF/versions/")) name.remove_prefix(name.find('/') + 1);
  if (!name.ends_with(kClassSuffix) || name.starts_with("META-INF/") || name == "module-info.class") return {};
  return name.substr(0, name.size() - kClassSuffix.size());
}

}  // namespace

std::string ExpandClassPathWildcards(std::string_view class_path) {
  if (!class_path.contains('*')) return std::string(class_path);
  std::vector<std::string> expanded;
  for (std::string_view element : Split(class_path, ':')) {
    size_t count_before = expanded.size();
    if (BaseName(element) == "*" && !StatusOf(std::string(element))) {
      std::string folder(element.substr(0, element.size() - 1));
      for (const std::string& name : ListFolder(ParentPath(element)).value_or(std::vector<std::string>())) {
        if ((name.ends_with(".jar") || name.ends_with(".JAR")) && !name.contains(':'))
          expanded.push_back(folder + name);
      }
    }
    if (expanded.size() == count_before) expanded.emplace_back(element);
  }
  return Join(expanded, ":");
}

ClassPath::ClassPath(std::string_view class_path) {
  for (std::string_view element : Split(class_path, ':')) {
    if (auto path = RealPath(std::string(element.empty() ? "." : element))) Add(*path, IsFolder(*path), kClassPath);
  }
}

void ClassPath::Add(const std::string& path, bool is_folder, ClassPathEntry::Origin origin) {
  if (std::any_of(entries_.begin(), entries_.end(), [&](const ClassPathEntry& entry) { return entry.path == path; }))
    return;
  if (!(is_folder ? IsFolder(path) : IsFile(path))) return;
  if (is_folder) return entries_.push_back({path, std::nullopt, origin});

  auto jar = Jar::Open(path);
  if (!jar) return problems_.push_back(jar.error());
  std::string urls = jar->ManifestAttribute("Class-Path").value_or("");
  entries_.push_back({path, std::move(*jar), origin});
  for (std::string_view url : Split(urls, ' ')) {
    bool is_local = ConsumePrefix(url, "file:") || !url.substr(0, url.find('/')).contains(':');
    if (url.empty() || !is_local) continue;
    bool names_folder = url.ends_with('/') || BaseName(url) == "." || BaseName(url) == "..";
    Add(NormalizePath(JoinPath(ParentPath(path), DecodePercentEscapes(url))), names_folder,
        url.starts_with('/') ? kAbsoluteManifestUrl : kRelativeManifestUrl);
  }
}

Result<std::optional<FoundResource>> ClassPath::FindResource(std::string_view name) const {
  for (const ClassPathEntry& entry : entries_) {
    if (entry.jar) {
      const JarEntry* found = entry.jar->FindForRelease(name);
      if (found == nullptr) continue;
      auto contents = entry.jar->Read(*found);
      if (!contents) return std::unexpected(contents.error());
      return FoundResource{std::move(*contents), &entry};
    }
    std::string path = fmt::format("{}/{}", entry.path, name);
    if (!IsFile(path)) continue;
    auto contents = ReadFile(path);
    if (!contents) return std::unexpected(contents.error());
    return FoundResource{Blob::Copy(AsBytes(*contents)), &entry};
  }
  return std::nullopt;
}

Result<std::optional<FoundResource>> ClassPath::FindClass(std::string_view class_name) const {
  return FindResource(std::string(class_name).append(kClassSuffix));
}

void ClassPath::ForEachClass(FunctionRef<void(std::string_view class_name, const ClassPathEntry&)> visit) const {
  std::unordered_set<std::string> seen;
  for (const ClassPathEntry& entry : entries_) {
    auto visit_once = [&](std::string_view file_name) {
      std::string_view name = ClassNameOfEntry(file_name);
      if (!name.empty() && seen.emplace(name).second) visit(name, entry);
    };
    if (!entry.jar) {
      // The JDK too passes over folders that it cannot read.
      (void)ForEachFileBelow(entry.path, [&](const std::string& name) {
        if (!name.starts_with("META-INF/")) visit_once(name);
      });
      continue;
    }
    for (const JarEntry& file : entry.jar->entries()) {
      bool applies = !file.name.starts_with("META-INF/") ||
                     entry.jar->FindForRelease(std::string(ClassNameOfEntry(file.name)).append(kClassSuffix)) == &file;
      if (applies) visit_once(file.name);
    }
  }
}

}  // namespace coldbrew
