#include "runtime/class.h"

#include "base/format.h"
#include "base/strings.h"
#include "classfile/code.h"
#include "classfile/constant_pool.h"

namespace coldbrew {
namespace {

template <typename Member>
Member* FindMember(const MetaRefs<Member>* members, std::string_view name, std::string_view descriptor) {
  if (members == nullptr) return nullptr;
  uint32_t hash = HashOfText(name);
  for (const Ref<Member>& member : *members) {
    if (member->name->hash == hash && member->name->view() == name &&
        (descriptor.empty() || member->descriptor->view() == descriptor)) {
      return member;
    }
  }
  return nullptr;
}

// A hidden class's suffix follows a '+' in its internal name, and another character everywhere else.
std::string WithHiddenSuffix(Class* klass, std::string name, char separator) {
  if (klass->ElementClass()->is_hidden) name[name.rfind('+')] = separator;
  return name;
}

}  // namespace

bool Field::is_trusted_final() const { return is_final() && (is_static() || holder->is_hidden || holder->is_record); }

Code Method::code() const { return {bytecode(), code_length}; }

std::string Method::FullName() const {
  return fmt::format("{}.{}{}", holder->JavaName(), name->view(), descriptor->view());
}

bool Class::IsProperSubtypeOf(const Class* other) const {
  if (other->is_interface()) return FindInterface(other) >= 0;
  if (other->is_array()) return is_array() && component->IsSubtypeOf(other->component);
  if (other->depth < kDisplaySize) return display[other->depth].bits() == Compress(other);
  const Class* ancestor = this;
  while (ancestor->depth > other->depth) ancestor = ancestor->super;
  return ancestor == other;
}

Method* Class::FindMethod(std::string_view method_name, std::string_view descriptor) const {
  return FindMember<Method>(methods, method_name, descriptor);
}

Field* Class::FindField(std::string_view field_name, std::string_view descriptor) const {
  return FindMember<Field>(fields, field_name, descriptor);
}

ConstantPool Class::constants() const {
  return {class_file->begin(), constant_offsets->begin(), constant_offsets->size()};
}

std::string Class::JavaName() const {
  return WithHiddenSuffix(const_cast<Class*>(this), ReplaceAll(name->view(), '/', '.'), '/');
}

std::string Class::SourceName() const { return is_array() ? component->SourceName() + "[]" : JavaName(); }

std::string Class::Descriptor() const {
  if (is_primitive()) return {DescriptorChar(primitive_type)};
  return is_array() ? std::string(name->view()) : fmt::format("L{};", name->view());
}

std::string_view Class::PackageName() const { return is_array() ? component->PackageName() : PackageOf(name->view()); }

Class* Class::ElementClass() { return is_array() ? component->ElementClass() : this; }

}  // namespace coldbrew
