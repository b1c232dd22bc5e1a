#include "classfile/attributes.h"

#include "classfile/byte_reader.h"
#include "classfile/class_versions.h"

namespace coldbrew {
namespace {

// Gives the address that follows the table.
template <typename Visit>
const uint8_t* WalkTable(const ConstantPool& pool, uint32_t table_offset, Visit visit) {
  const uint8_t* next = pool.bytes + table_offset + 2;
  for (int remaining = LoadBigEndian16(next - 2); remaining > 0; --remaining) {
    ByteSpan contents(next + 6, LoadBigEndian32(next + 2));
    visit(pool.utf8(LoadBigEndian16(next)), contents);
    next = contents.data() + contents.size();
  }
  return next;
}

// In an older class file the name has no meaning, and the contents have not been checked.
bool IsDefinedInVersion(std::string_view name, uint16_t major_version) {
  if (name == "PermittedSubclasses") return major_version >= kJava17Version;
  if (name == "Record") return major_version >= kJava16Version;
  if (name == "NestHost" || name == "NestMembers") return major_version >= kJava11Version;
  if (name == "Signature" || name == "EnclosingMethod") return major_version >= kJava5Version;
  return true;
}

bool SkipElementValue(ByteReader& reader, int depth);

bool SkipElements(ByteReader& reader, int depth) {
  for (int remaining = reader.U16(); remaining > 0; --remaining) {
    reader.Skip(2);
    if (!SkipElementValue(reader, depth)) return false;
  }
  return true;
}

bool SkipElementValue(ByteReader& reader, int depth) {
  constexpr int kMaxNesting = 64;
  if (depth > kMaxNesting) return false;
  switch (reader.U8()) {
    case 'e': reader.Skip(4); break;
    case '@': reader.Skip(2); return SkipElements(reader, depth + 1);
    case '[':
      for (int remaining = reader.U16(); remaining > 0; --remaining) {
        if (!SkipElementValue(reader, depth + 1)) return false;
      }
      break;
    default: reader.Skip(2);
  }
  return !reader.overran();
}

}  // namespace

void ForEachAttribute(const ConstantPool& pool, uint32_t table_offset,
                      FunctionRef<void(std::string_view name, ByteSpan contents)> visit) {
  WalkTable(pool, table_offset, visit);
}

std::optional<ByteSpan> FindAttribute(const ConstantPool& pool, uint32_t table_offset, std::string_view name) {
  constexpr size_t kMajorVersionOffset = 6;
  std::optional<ByteSpan> found;
  WalkTable(pool, table_offset, [&](std::string_view candidate, ByteSpan contents) {
    if (candidate == name && !found) found = contents;
  });
  if (found && !IsDefinedInVersion(name, LoadBigEndian16(pool.bytes + kMajorVersionOffset))) return std::nullopt;
  return found;
}

uint16_t FindIndexAttribute(const ConstantPool& pool, uint32_t table_offset, std::string_view name) {
  std::optional<ByteSpan> contents = FindAttribute(pool, table_offset, name);
  return contents ? LoadBigEndian16(contents->data()) : 0;
}

std::optional<IndexList> FindIndexListAttribute(const ConstantPool& pool, uint32_t table_offset,
                                                std::string_view name) {
  std::optional<ByteSpan> contents = FindAttribute(pool, table_offset, name);
  if (!contents) return std::nullopt;
  return IndexList(contents->data());
}

BootstrapMethod GetBootstrapMethod(const ConstantPool& pool, uint32_t class_attributes_offset,
                                   uint16_t bootstrap_index) {
  const uint8_t* entry = FindAttribute(pool, class_attributes_offset, "BootstrapMethods")->data() + 2;
  for (int skipped = 0; skipped < bootstrap_index; ++skipped) entry = IndexList(entry + 2).past_end();
  return {LoadBigEndian16(entry), IndexList(entry + 2)};
}

void ForEachInnerClass(const ConstantPool& pool, uint32_t class_attributes_offset,
                       FunctionRef<void(const InnerClassInfo&)> visit) {
  ByteReader reader(FindAttribute(pool, class_attributes_offset, "InnerClasses").value_or(ByteSpan()));
  for (int remaining = reader.U16(); remaining > 0; --remaining) {
    visit(InnerClassInfo{reader.U16(), reader.U16(), reader.U16(), reader.U16()});
  }
}

bool ForEachRecordComponent(const ConstantPool& pool, uint32_t class_attributes_offset,
                            FunctionRef<void(const RecordComponentInfo&)> visit) {
  std::optional<ByteSpan> contents = FindAttribute(pool, class_attributes_offset, "Record");
  if (!contents) return false;
  const uint8_t* next = contents->data() + 2;
  for (int remaining = LoadBigEndian16(contents->data()); remaining > 0; --remaining) {
    auto table_offset = static_cast<uint32_t>(next + 4 - pool.bytes);
    visit({LoadBigEndian16(next), LoadBigEndian16(next + 2), table_offset});
    next = WalkTable(pool, table_offset, [](std::string_view, ByteSpan) {});
  }
  return true;
}

void ForEachAnnotationType(const ConstantPool& pool, uint32_t table_offset, FunctionRef<void(std::string_view)> visit) {
  ByteReader reader(FindAttribute(pool, table_offset, "RuntimeVisibleAnnotations").value_or(ByteSpan()));
  for (int remaining = reader.U16(); remaining > 0; --remaining) {
    uint16_t type = reader.U16();
    if (pool.tag(type) != ConstantTag::kUtf8 || !SkipElements(reader, 0)) return;
    visit(pool.utf8(type));
  }
}

}  // namespace coldbrew
