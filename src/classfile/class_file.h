// Parses a class file into offsets. Nothing is copied: whoever keeps the bytes and these offsets can make the views
// of constant_pool.h, attributes.h and code.h at any later time.
#pragma once
#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <vector>

#include "base/bits.h"
#include "classfile/access_flags.h"
#include "classfile/constant_pool.h"

namespace coldbrew {

inline constexpr uint16_t kJavaRelease = 25;
inline constexpr uint16_t kOldestClassVersion = 45;
inline constexpr uint16_t kNewestClassVersion = 69;
inline constexpr uint16_t kPreviewMinorVersion = 0xFFFF;

// Every `attributes_offset` is that of the table's 16-bit count.
struct FieldInfo {
  uint16_t access_flags;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint16_t constant_value_index;  // 0 unless the field is static and has a ConstantValue attribute.
  uint32_t attributes_offset;
};

struct MethodInfo {
  uint16_t access_flags;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint16_t max_stack;
  uint16_t max_locals;
  uint16_t code_length;
  uint32_t code_offset;  // Of the first bytecode; 0 for native and abstract methods.
  uint32_t attributes_offset;
};

struct ClassFile {
  ByteSpan bytes;
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  uint16_t access_flags = 0;
  uint16_t this_class_index = 0;
  uint16_t super_class_index = 0;  // 0 for java/lang/Object.
  uint32_t attributes_offset = 0;
  std::vector<uint32_t> constant_offsets;
  std::vector<uint16_t> interface_indices;
  std::vector<FieldInfo> fields;
  std::vector<MethodInfo> methods;

  ConstantPool pool() const {
    return {bytes.data(), constant_offsets.data(), static_cast<uint32_t>(constant_offsets.size())};
  }
  std::string_view name() const { return pool().class_name(this_class_index); }
};

struct ClassFileError {
  // Named after the Java error to throw. A module descriptor is well formed but defines no class.
  enum class Kind : uint8_t { kClassFormat, kUnsupportedClassVersion, kNoClassDefFound };

  Kind kind;
  std::string message;
};

struct ClassParseOptions {
  // Skips the checks of names, descriptors, flags, duplicates and attribute contents. Bounds are still checked.
  bool trusted = false;
  bool enable_preview = false;
  bool is_module_info = false;
  std::string_view expected_name;  // Only for messages, until the file's own name has been read.
};

// Applies the format checks of JVMS 4.8. The result points into `bytes`.
std::expected<ClassFile, ClassFileError> ParseClassFile(ByteSpan bytes, const ClassParseOptions& options = {});

}  // namespace coldbrew
