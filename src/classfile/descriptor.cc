#include "classfile/descriptor.h"

#include <algorithm>

#include "base/strings.h"

namespace coldbrew {
namespace {

constexpr size_t kMaxDimensions = 255;

// Removes one valid field descriptor from the front of `text`, or returns false.
bool ConsumeFieldDescriptor(std::string_view& text) {
  size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return false;
  text.remove_prefix(dimensions);
  size_t last = 0;
  if (text[0] == 'L') {
    last = text.find(';');
    if (last == std::string_view::npos || !IsValidClassName(text.substr(1, last - 1))) return false;
  } else if (BasicTypeOf(text[0]) >= BasicType::kReference) {
    return false;
  }
  text.remove_prefix(last + 1);
  return true;
}

bool IsReserved(char c) { return c == '.' || c == ';' || c == '[' || c == '/'; }

}  // namespace

std::string_view PrimitiveName(BasicType type) {
  static constexpr char kNames[][sizeof "reference"] = {"boolean", "char", "float", "double",    "byte",
                                                        "short",   "int",  "long",  "reference", "void"};
  return kNames[static_cast<int>(type) - static_cast<int>(BasicType::kBoolean)];
}

std::string_view ReturnDescriptor(std::string_view method_descriptor) {
  // A class name may itself contain ')'.
  size_t position = 1;
  while (method_descriptor[position] != ')') position += FieldDescriptorLength(&method_descriptor[position]);
  return method_descriptor.substr(position + 1);
}

int ParameterCount(std::string_view method_descriptor) {
  int count = 0;
  for ([[maybe_unused]] std::string_view parameter : Parameters(method_descriptor)) ++count;
  return count;
}

int ParameterSlotCount(std::string_view method_descriptor) {
  int count = 0;
  for (std::string_view parameter : Parameters(method_descriptor)) count += SlotCount(BasicTypeOf(parameter));
  return count;
}

std::string SourceTypeName(std::string_view field_descriptor) {
  if (field_descriptor[0] == '[') return SourceTypeName(field_descriptor.substr(1)) + "[]";
  if (field_descriptor[0] != 'L') return std::string(PrimitiveName(BasicTypeOf(field_descriptor)));
  return ReplaceAll(ClassNameOfDescriptor(field_descriptor), '/', '.');
}

bool IsValidFieldName(std::string_view name) {
  return !name.empty() && std::none_of(name.begin(), name.end(), IsReserved);
}

bool IsValidMethodName(std::string_view name) {
  if (name.starts_with('<')) return name == "<init>" || name == "<clinit>";
  return !name.empty() &&
         std::none_of(name.begin(), name.end(), [](char c) { return IsReserved(c) || c == '<' || c == '>'; });
}

bool IsValidClassName(std::string_view name) {
  char previous = '/';
  for (char c : name) {
    if (IsReserved(c) && (c != '/' || previous == '/')) return false;
    previous = c;
  }
  return previous != '/';
}

bool IsValidFieldDescriptor(std::string_view descriptor) {
  return ConsumeFieldDescriptor(descriptor) && descriptor.empty();
}

bool IsValidMethodDescriptor(std::string_view descriptor) {
  if (!ConsumePrefix(descriptor, "(")) return false;
  while (!descriptor.starts_with(')')) {
    if (!ConsumeFieldDescriptor(descriptor)) return false;
  }
  return descriptor == ")V" || IsValidFieldDescriptor(descriptor.substr(1));
}

}  // namespace coldbrew
