// Reads jar files. A Jar never changes once it is open, so threads may share it.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace coldbrew {

struct JarEntry {
  std::string_view name;
  uint64_t header_offset;
  uint64_t compressed_size;
  uint64_t size;
  uint32_t crc;
  uint16_t method;

  bool is_folder() const { return name.ends_with('/'); }
};

// An attribute of a manifest's main section, with its continuation lines joined. Case does not matter in `name`.
std::optional<std::string> FindManifestAttribute(std::string_view manifest, std::string_view name);

class Jar {
 public:
  static Result<Jar> Open(const std::string& path);
  // Borrows `bytes`. `path` is for messages.
  static Result<Jar> FromBytes(ByteSpan bytes, std::string path);

  const std::string& path() const { return path_; }
  ByteSpan bytes() const { return bytes_; }
  std::span<const JarEntry> entries() const { return entries_; }

  // Both give null if there is no such entry. Only FindForRelease looks in META-INF/versions of a multi-release jar.
  const JarEntry* Find(std::string_view name) const;
  const JarEntry* FindForRelease(std::string_view name) const;

  // Checks the entry's CRC. The result may borrow from this jar.
  Result<Blob> Read(const JarEntry& entry) const;

  std::optional<std::string> ManifestAttribute(std::string_view name) const {
    return FindManifestAttribute(manifest_, name);
  }
  bool is_multi_release() const { return !releases_.empty(); }
  bool is_signed() const { return is_signed_; }

 private:
  Jar() = default;
  Result<> ReadCentralDirectory();
  size_t SlotFor(std::string_view name) const;
  void IndexEntries();
  Result<> ReadMetadata();

  std::string path_;
  MappedFile file_;
  ByteSpan bytes_;
  std::vector<JarEntry> entries_;
  std::vector<uint32_t> index_;  // Open addressing; holds an entry's position plus one.
  std::string manifest_;
  std::vector<int> releases_;  // The versioned folders that apply, newest first.
  bool is_signed_ = false;
};

}  // namespace coldbrew
