// The verifier's types, and what is shared while one class is verified: interned names and the first failure.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "classfile/descriptor.h"
#include "classfile/verifier.h"

namespace coldbrew::verifier {

struct Type {
  // Up to kUninitialized, the values are the tags of a StackMapTable.
  enum Kind : uint8_t {
    kTop,
    kInt,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kClass,           // Or an array of a class. `id` names the class.
    kUninitialized,   // `id` is the bytecode index of the `new`.
    kPrimitiveArray,  // `id` is the BasicType of the innermost elements.
    kSecondHalf,      // The slot after a long or a double.
  };

  Kind kind = kTop;
  uint16_t dimensions = 0;
  uint32_t id = 0;

  bool is_array() const { return dimensions != 0; }
  bool is_wide() const { return kind == kLong || kind == kDouble; }
  bool is_reference() const { return kNull <= kind && kind <= kPrimitiveArray; }
  bool is_array_of_references() const { return dimensions > (kind == kPrimitiveArray ? 1 : 0); }
  Type WithDimensions(int count) const { return {kind, static_cast<uint16_t>(count), id}; }

  static Type ArrayOf(BasicType element) { return {kPrimitiveArray, 1, static_cast<uint32_t>(element)}; }
  friend bool operator==(Type, Type) = default;
};

class ClassContext {
 public:
  ClassContext(const ClassFile& file, ClassHierarchy& hierarchy, std::string_view own_name);

  const ClassFile& file() const { return file_; }
  const ConstantPool& pool() const { return pool_; }
  ClassHierarchy& hierarchy() const { return hierarchy_; }
  Type object_type() const { return object_type_; }
  Type this_type() const { return this_type_; }

  Type ClassNamed(std::string_view name);
  // As on the operand stack, where the small integer types are int.
  Type FromDescriptor(std::string_view descriptor);
  // Fails unless `index` is that of a class.
  Type FromConstant(uint16_t index);
  std::string_view NameOf(Type class_type) const { return names_[class_type.id]; }

  bool IsAssignable(Type source, Type target) { return source == target || IsProperSubtype(source, target); }
  // Fails with `problem` unless the types are assignable.
  void Require(Type source, Type target, const char* problem) {
    if (!IsAssignable(source, target)) RejectMismatch(source, target, problem);
  }

  // Checking goes on harmlessly after a failure, until the end of the instruction. Only the first is kept.
  void Reject(std::string_view problem, VerifyFailure::Kind kind = VerifyFailure::Kind::kVerify);
  bool failed() const { return failure_.has_value(); }
  VerifyFailure TakeFailure() { return std::move(*failure_); }

 private:
  bool IsProperSubtype(Type source, Type target);
  bool IsSubclass(Type source, Type target);
  void RejectMismatch(Type source, Type target, const char* problem);
  std::string Describe(Type type) const;

  const ClassFile& file_;
  ConstantPool pool_;
  ClassHierarchy& hierarchy_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string_view, uint32_t> name_ids_;
  std::unordered_set<uint64_t> known_subclasses_;  // Pairs of ids.
  std::optional<VerifyFailure> failure_;
  Type object_type_;
  Type this_type_;
};

}  // namespace coldbrew::verifier
