// A class path as the JDK's application class loader searches it.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/function_ref.h"
#include "classfile/jar.h"

namespace coldbrew {

// Replaces each "*" and "FOLDER/*" element by that folder's jars, as the java launcher does.
std::string ExpandClassPathWildcards(std::string_view class_path);

struct ClassPathEntry {
  enum class Origin : uint8_t { kClassPath, kRelativeManifestUrl, kAbsoluteManifestUrl };

  std::string path;        // Absolute. Links are resolved unless the entry comes from a manifest, as in the JDK.
  std::optional<Jar> jar;  // Empty for a folder.
  Origin origin;
};

struct FoundResource {
  Blob contents;
  const ClassPathEntry* entry;
};

class ClassPath {
 public:
  // Follows each manifest's Class-Path. Like the JDK, it skips what is missing or is not a jar; see problems().
  explicit ClassPath(std::string_view class_path);
  ClassPath() = default;  // Has no entries.

  // In search order.
  std::span<const ClassPathEntry> entries() const { return entries_; }
  // Why files that exist were skipped.
  std::span<const Error> problems() const { return problems_; }

  // Empty if no entry has it; an error if the first that has it is damaged. Class names are like "a/b/C".
  Result<std::optional<FoundResource>> FindResource(std::string_view name) const;
  Result<std::optional<FoundResource>> FindClass(std::string_view class_name) const;

  // Visits each class once, with the entry that FindClass would take it from.
  void ForEachClass(FunctionRef<void(std::string_view class_name, const ClassPathEntry&)> visit) const;

 private:
  void Add(const std::string& path, bool is_folder, ClassPathEntry::Origin origin);

  std::vector<ClassPathEntry> entries_;
  std::vector<Error> problems_;
};

}  // namespace coldbrew
