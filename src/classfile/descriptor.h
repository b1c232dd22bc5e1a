// Field and method descriptors (JVMS 4.3). Apart from the IsValid functions, everything assumes a valid descriptor.
#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace coldbrew {

// The primitive values are the operands of newarray.
enum class BasicType : uint8_t {
  kBoolean = 4,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,
  kReference,
  kVoid,
};

constexpr BasicType BasicTypeOf(char descriptor_start) {
  switch (descriptor_start) {
    case 'Z': return BasicType::kBoolean;
    case 'C': return BasicType::kChar;
    case 'F': return BasicType::kFloat;
    case 'D': return BasicType::kDouble;
    case 'B': return BasicType::kByte;
    case 'S': return BasicType::kShort;
    case 'I': return BasicType::kInt;
    case 'J': return BasicType::kLong;
    case 'V': return BasicType::kVoid;
    default: return BasicType::kReference;
  }
}
constexpr BasicType BasicTypeOf(std::string_view field_descriptor) { return BasicTypeOf(field_descriptor[0]); }

constexpr char DescriptorChar(BasicType type) { return "....ZCFDBSIJLV"[static_cast<int>(type)]; }

// Of a field or an array element. References are compressed to four bytes.
constexpr int Log2SizeOf(BasicType type) {
  switch (type) {
    case BasicType::kChar:
    case BasicType::kShort: return 1;
    case BasicType::kFloat:
    case BasicType::kInt:
    case BasicType::kReference: return 2;
    case BasicType::kDouble:
    case BasicType::kLong: return 3;
    default: return 0;
  }
}
constexpr int SizeOf(BasicType type) { return type == BasicType::kVoid ? 0 : 1 << Log2SizeOf(type); }

// Local variable or operand stack slots.
constexpr int SlotCount(BasicType type) { return (SizeOf(type) + 3) / 4; }
constexpr bool IsFloatingPoint(BasicType type) { return type == BasicType::kFloat || type == BasicType::kDouble; }

// "int", "void" and so on.
std::string_view PrimitiveName(BasicType type);

// The length of the field descriptor that starts at `text`.
constexpr size_t FieldDescriptorLength(const char* text) {
  const char* end = text;
  while (*end == '[') ++end;
  if (*end == 'L') {
    while (*end != ';') ++end;
  }
  return end + 1 - text;
}

// for (std::string_view parameter : Parameters("(ILjava/lang/String;)V"))
class Parameters {
 public:
  struct End {};

  constexpr explicit Parameters(std::string_view method_descriptor) { MoveTo(method_descriptor.data() + 1); }

  constexpr Parameters begin() const { return *this; }
  static constexpr End end() { return {}; }
  constexpr std::string_view operator*() const { return current_; }
  constexpr void operator++() { MoveTo(current_.data() + current_.size()); }
  constexpr bool operator==(End /*end*/) const { return *current_.data() == ')'; }

 private:
  constexpr void MoveTo(const char* start) { current_ = {start, FieldDescriptorLength(start)}; }

  std::string_view current_;
};

std::string_view ReturnDescriptor(std::string_view method_descriptor);
inline BasicType ReturnType(std::string_view method_descriptor) {
  return BasicTypeOf(ReturnDescriptor(method_descriptor));
}

// Neither counts the receiver.
int ParameterCount(std::string_view method_descriptor);
int ParameterSlotCount(std::string_view method_descriptor);

// The name that a constant pool gives the class of a reference type: "La/B;" gives "a/B", and "[I" stays.
constexpr std::string_view ClassNameOfDescriptor(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

// "a/b/C" gives "a/b"; empty for the unnamed package.
constexpr std::string_view PackageOf(std::string_view class_name) {
  size_t slash = class_name.rfind('/');
  return slash == std::string_view::npos ? std::string_view() : class_name.substr(0, slash);
}

// As Java source writes the type: "[Ljava/lang/String;" gives "java.lang.String[]".
std::string SourceTypeName(std::string_view field_descriptor);

bool IsValidFieldName(std::string_view name);
bool IsValidMethodName(std::string_view name);
bool IsValidClassName(std::string_view name);  // Not an array.
bool IsValidFieldDescriptor(std::string_view descriptor);
bool IsValidMethodDescriptor(std::string_view descriptor);

}  // namespace coldbrew
