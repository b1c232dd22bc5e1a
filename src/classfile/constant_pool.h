// A view of a parsed class file's constant pool. It owns nothing and checks nothing: ParseClassFile has checked the
// links between entries, and the verifier checks the indices in bytecode.
#pragma once
#include <bit>
#include <cstdint>
#include <string_view>

#include "base/bits.h"

namespace coldbrew {

enum class ConstantTag : uint8_t {
  kInvalid = 0,  // Index 0, and the slot after a long or a double.
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldRef = 9,
  kMethodRef = 10,
  kInterfaceMethodRef = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
  kModule = 19,
  kPackage = 20,
};

enum class MethodHandleKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  uint16_t class_index;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  MethodHandleKind kind;
  uint16_t member_index;
};

struct DynamicRef {
  uint16_t bootstrap_index;
  std::string_view name;
  std::string_view descriptor;
};

struct ConstantPool {
  const uint8_t* bytes = nullptr;     // The start of the class file.
  const uint32_t* offsets = nullptr;  // Of each entry's tag byte; 0 for an unusable index.
  uint32_t count = 0;

  // Accepts any index.
  ConstantTag tag(uint32_t index) const {
    return index < count && offsets[index] != 0 ? ConstantTag{bytes[offsets[index]]} : ConstantTag::kInvalid;
  }

  // In modified UTF-8, and not terminated.
  std::string_view utf8(uint32_t index) const {
    return {reinterpret_cast<const char*>(payload(index) + 2), first_operand(index)};
  }
  std::string_view class_name(uint32_t index) const { return utf8(first_operand(index)); }
  std::string_view string(uint32_t index) const { return utf8(first_operand(index)); }
  std::string_view method_type(uint32_t index) const { return utf8(first_operand(index)); }

  int32_t int_value(uint32_t index) const { return static_cast<int32_t>(LoadBigEndian32(payload(index))); }
  int64_t long_value(uint32_t index) const { return static_cast<int64_t>(LoadBigEndian64(payload(index))); }
  float float_value(uint32_t index) const { return std::bit_cast<float>(int_value(index)); }
  double double_value(uint32_t index) const { return std::bit_cast<double>(long_value(index)); }

  NameAndType name_and_type(uint32_t index) const { return {utf8(first_operand(index)), utf8(second_operand(index))}; }

  // For field, method and interface method references.
  MemberRef member_ref(uint32_t index) const {
    auto [name, descriptor] = name_and_type(second_operand(index));
    return {first_operand(index), name, descriptor};
  }

  MethodHandleRef method_handle(uint32_t index) const {
    return {MethodHandleKind{*payload(index)}, LoadBigEndian16(payload(index) + 1)};
  }

  // For dynamic constants and call sites.
  DynamicRef dynamic(uint32_t index) const {
    auto [name, descriptor] = name_and_type(second_operand(index));
    return {first_operand(index), name, descriptor};
  }

  const uint8_t* payload(uint32_t index) const { return bytes + offsets[index] + 1; }
  uint16_t first_operand(uint32_t index) const { return LoadBigEndian16(payload(index)); }
  uint16_t second_operand(uint32_t index) const { return LoadBigEndian16(payload(index) + 2); }
};

}  // namespace coldbrew
