// Views of the attributes of a parsed class file. A table is named by the offset of its 16-bit count.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/bits.h"
#include "base/function_ref.h"
#include "classfile/constant_pool.h"

namespace coldbrew {

// A 16-bit count followed by that many constant indices, as in Exceptions, NestMembers and PermittedSubclasses.
class IndexList {
 public:
  explicit IndexList(const uint8_t* count) : count_(count) {}

  uint16_t size() const { return LoadBigEndian16(count_); }
  uint16_t operator[](size_t position) const { return LoadBigEndian16(count_ + 2 + 2 * position); }
  const uint8_t* past_end() const { return count_ + 2 + 2 * size_t{size()}; }

 private:
  const uint8_t* count_;
};

// Contents exclude the attribute's name and length.
void ForEachAttribute(const ConstantPool& pool, uint32_t table_offset,
                      FunctionRef<void(std::string_view name, ByteSpan contents)> visit);
std::optional<ByteSpan> FindAttribute(const ConstantPool& pool, uint32_t table_offset, std::string_view name);

// The constant index that is all of a SourceFile, Signature or NestHost attribute; 0 if there is no such attribute.
uint16_t FindIndexAttribute(const ConstantPool& pool, uint32_t table_offset, std::string_view name);
std::optional<IndexList> FindIndexListAttribute(const ConstantPool& pool, uint32_t table_offset, std::string_view name);

struct BootstrapMethod {
  uint16_t method_handle_index;
  IndexList arguments;
};

// `bootstrap_index` comes from ConstantPool::dynamic.
BootstrapMethod GetBootstrapMethod(const ConstantPool& pool, uint32_t class_attributes_offset,
                                   uint16_t bootstrap_index);

struct InnerClassInfo {
  uint16_t inner_class_index;
  uint16_t outer_class_index;  // 0 for local and anonymous classes.
  uint16_t simple_name_index;  // 0 for anonymous classes.
  uint16_t access_flags;
};

void ForEachInnerClass(const ConstantPool& pool, uint32_t class_attributes_offset,
                       FunctionRef<void(const InnerClassInfo&)> visit);

struct RecordComponentInfo {
  uint16_t name_index;
  uint16_t descriptor_index;
  uint32_t attributes_offset;
};

// Returns whether the class has a Record attribute.
bool ForEachRecordComponent(const ConstantPool& pool, uint32_t class_attributes_offset,
                            FunctionRef<void(const RecordComponentInfo&)> visit);

// Visits the descriptors ("Ljava/lang/Deprecated;") in RuntimeVisibleAnnotations. The format checks do not cover that
// attribute, so this stops quietly where it is malformed.
void ForEachAnnotationType(const ConstantPool& pool, uint32_t table_offset, FunctionRef<void(std::string_view)> visit);

}  // namespace coldbrew
