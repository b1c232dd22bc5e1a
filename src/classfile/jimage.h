// Reads lib/modules, the file that holds the JDK's classes and resources. Threads may share a JImage.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "base/function_ref.h"

namespace coldbrew {

struct JImageResource {
  std::string_view module;
  std::string_view parent;  // "java/lang"; may be empty.
  std::string_view base;    // "Object"
  std::string_view extension;
  uint64_t offset;  // From the start of the file.
  uint64_t size;
  uint64_t location_offset;  // Of its description in the index.
  bool is_compressed;

  std::string path() const;  // "java/lang/Object.class"
};

// Fills in a file whose bytes are produced on demand, as those that an executable holds compressed are.
class LazyBytes {
 public:
  // The whole file's address range. A part is valid once Materialize has been called for it.
  virtual ByteSpan bytes() const = 0;
  virtual void Materialize(uint64_t offset, uint64_t size) const = 0;

 protected:
  ~LazyBytes() = default;
};

class JImage {
 public:
  static Result<JImage> Open(const std::string& path);
  // Borrows `source`.
  static Result<JImage> FromLazyBytes(const LazyBytes& source);

  // `path` is like "java/lang/Object.class".
  std::optional<JImageResource> Find(std::string_view module, std::string_view path) const;
  // `class_name` is like "java/lang/Object". The second form looks in whichever module has the package.
  std::optional<JImageResource> FindClass(std::string_view module, std::string_view class_name) const;
  std::optional<JImageResource> FindClass(std::string_view class_name) const;
  // `package` is like "java/lang".
  std::optional<std::string_view> ModuleOfPackage(std::string_view package) const;

  // Valid for as long as this JImage is.
  ByteSpan Read(const JImageResource& resource) const;

  // Includes the folder listings, whose modules are "modules", "packages" and "".
  void ForEachResource(FunctionRef<void(const JImageResource&)> visit) const;

  // The header and the tables, which precede all contents.
  ByteSpan index() const { return Bytes(0, index_size_); }

  // Where the whole file lies. A part beyond the index is valid once it has been read.
  ByteSpan address_range() const { return bytes_; }

  // A copy of the file in which the modules that `keep` refuses have only their descriptors. The rest of their
  // contents is zeroed, not removed, so that the perfect hash and every offset stay valid.
  Blob CopyKeeping(FunctionRef<bool(std::string_view module)> keep) const;

 private:
  JImage() = default;
  Result<> ReadHeader(std::string_view path);
  ByteSpan Bytes(uint64_t offset, uint64_t size) const;
  uint32_t Word(uint64_t offset) const;
  std::string_view String(uint64_t offset) const;
  uint64_t SlotOffset(uint32_t slot) const;
  JImageResource ResourceAt(uint32_t slot) const;

  MappedFile file_;
  const LazyBytes* lazy_ = nullptr;
  ByteSpan bytes_;
  uint32_t table_length_ = 0;
  uint64_t locations_offset_ = 0;
  uint64_t strings_offset_ = 0;
  uint64_t index_size_ = 0;
};

}  // namespace coldbrew
