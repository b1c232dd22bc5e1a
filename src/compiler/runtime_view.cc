#include "compiler/runtime_view.h"

#include "base/strings.h"
#include "classfile/constant_pool.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

// From this version on, only an initialiser may write its class's finals.
constexpr uint16_t kStrictFinalsVersion = 53;

template <typename T>
T* ResolvedAs(const Method* from, uint16_t index, MetaKind kind) {
  HeapObject* entry = (*from->resolved.get())[index];
  bool matches = entry != nullptr && entry->is_metadata() && static_cast<Meta*>(entry)->meta_kind() == kind;
  return matches ? static_cast<T*>(entry) : nullptr;
}

RawValue Read(const HeapObject* object, size_t offset, BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return object->at<uint8_t>(offset);
    case BasicType::kByte: return static_cast<uint32_t>(object->at<int8_t>(offset));
    case BasicType::kChar: return object->at<uint16_t>(offset);
    case BasicType::kShort: return static_cast<uint32_t>(object->at<int16_t>(offset));
    case BasicType::kLong:
    case BasicType::kDouble: return object->at<uint64_t>(offset);
    default: return object->at<uint32_t>(offset);
  }
}

// The JDK relies on its compiler to trust the finals of these classes.
bool HasTrustedFinals(const Class* klass) {
  if (!klass->is_boot()) return false;
  std::string_view name = klass->name->view();
  if (name.starts_with("java/lang/invoke/")) return name != "java/lang/invoke/CallSite";
  for (std::string_view prefix : {"sun/invoke/", "jdk/internal/foreign/", "jdk/internal/reflect/"}) {
    if (name.starts_with(prefix)) return true;
  }
  if (name.starts_with("java/util/concurrent/atomic/")) return name.contains("FieldUpdater");
  if (!ConsumePrefix(name, "java/lang/")) return false;
  for (std::string_view simple :
       {"String", "Enum", "Boolean", "Byte", "Short", "Character", "Integer", "Long", "Float", "Double"}) {
    if (name == simple) return true;
  }
  return false;
}

// The VM sets these when it makes a mirror.
bool IsFixedInMirrors(const Field* field) {
  std::string_view name = field->name->view();
  return (name == "componentType" || name == "modifiers" || name == "primitive") &&
         field->holder->name->view() == "java/lang/Class";
}

}  // namespace

bool IsLeafType(const Class* klass) {
  while (klass->is_array()) klass = klass->component;
  return klass->is_final() || klass->is_primitive();
}

Class* RuntimeView::ResolvedClass(const Method* from, uint16_t index) const {
  return ResolvedAs<Class>(from, index, MetaKind::kClass);
}

Field* RuntimeView::ResolvedField(const Method* from, Instruction at) const {
  auto* field = ResolvedAs<Field>(from, at.constant_index(), MetaKind::kField);
  if (field == nullptr || field->is_static() != (at.opcode() <= Opcode::kPutstatic)) return nullptr;
  if (!field->is_final() || (at.opcode() != Opcode::kPutstatic && at.opcode() != Opcode::kPutfield)) return field;
  bool initializes = field->is_static() ? from->is_class_initializer() : from->is_constructor();
  bool may_write = initializes || from->holder->major_version < kStrictFinalsVersion;
  return may_write && field->holder.get() == from->holder.get() ? field : nullptr;
}

Method* RuntimeView::ResolvedMethod(const Method* from, Instruction at) const {
  auto* method = ResolvedAs<Method>(from, at.constant_index(), MetaKind::kMethod);
  if (method == nullptr || method->is_static() != (at.opcode() == Opcode::kInvokestatic)) return nullptr;
  return at.opcode() == Opcode::kInvokespecial ? SelectSpecial(from->holder, method) : method;
}

LinkedCall* RuntimeView::ResolvedLinkedCall(const Method* from, Instruction at) const {
  if (at.opcode() == Opcode::kInvokedynamic) return FindCallSite(from, from->bytecode() + at.bci());
  return ResolvedAs<LinkedCall>(from, at.constant_index(), MetaKind::kLinkedCall);
}

std::optional<RawValue> RuntimeView::ResolvedConstant(const Method* from, uint16_t index) const {
  ConstantTag tag = from->holder->constants().tag(index);
  bool is_number = tag >= ConstantTag::kInteger && tag <= ConstantTag::kDouble;
  if (!is_number && (*from->resolved.get())[index] == nullptr) return std::nullopt;
  return LoadConstant(thread_, from->holder, index);
}

Class* RuntimeView::BootClass(std::string_view name) const {
  return FindLoadedClass(thread_, thread_.isolate().roots().boot_loader, name);
}

Field* RuntimeView::BootField(std::string_view holder, std::string_view name) const {
  Class* klass = BootClass(holder);
  return klass == nullptr ? nullptr : klass->FindField(name);
}

Class* RuntimeView::PrimitiveArrayClass(BasicType element) const {
  return thread_.isolate().roots().primitive_classes[static_cast<size_t>(element)]->array_class;
}

Class* RuntimeView::DeclaredClass(const Class* context, std::string_view descriptor) const {
  if (descriptor[0] == '[') {
    BasicType element = BasicTypeOf(descriptor[1]);
    if (element != BasicType::kReference) return PrimitiveArrayClass(element);
    Class* component = DeclaredClass(context, descriptor.substr(1));
    return component == nullptr ? nullptr : component->array_class.get();
  }
  if (descriptor[0] != 'L') return nullptr;
  std::string_view name = ClassNameOfDescriptor(descriptor);
  Class* klass = name.starts_with("java/") ? BootClass(name) : FindLoadedClass(thread_, context->loader, name);
  return klass == nullptr || klass->is_interface() ? nullptr : klass;
}

bool RuntimeView::IsImmutable(const Field* field) const {
  if (field->is_static() || field->is_patched) return false;
  return IsFixedInMirrors(field) ||
         (field->is_final() && (field->is_trusted_final() || HasTrustedFinals(field->holder)));
}

std::optional<RawValue> RuntimeView::ConstantField(const HeapObject* object, const Field* field) const {
  if (field->is_patched || (patched_ != nullptr && patched_->contains(object))) return std::nullopt;
  bool is_fixed = field->is_final();
  if (!field->is_static()) {
    // Code that a failed cast makes unreachable may apply any field to any object.
    const Class* klass = ClassOf(object);
    if (!klass->IsSubtypeOf(field->holder)) return std::nullopt;
    bool is_constant_target = field->holder->name->view() == "java/lang/invoke/CallSite" &&
                              klass->name->view() == "java/lang/invoke/ConstantCallSite";
    is_fixed = IsImmutable(field) || (is_fixed && is_constant_target);
  }
  if (!is_fixed && !field->is_stable) return std::nullopt;
  RawValue value = Read(object, field->offset, field->type);
  if (!is_fixed && value == 0) return std::nullopt;
  return value;
}

std::optional<RawValue> RuntimeView::StableElement(const Array* array, int32_t index, BasicType type) const {
  if (!array->klass()->is_array() || array->klass()->element_shift != Log2SizeOf(type)) return std::nullopt;
  if (index < 0 || index >= array->length || (patched_ != nullptr && patched_->contains(array))) return std::nullopt;
  int shift = Log2SizeOf(type);
  RawValue value = Read(array, ArrayDataOffset(shift) + (static_cast<size_t>(index) << shift), type);
  return value == 0 ? std::nullopt : std::optional(value);
}

// A handle's form and a form's entry may be replaced, but only by ones that behave alike.
Method* RuntimeView::EntryOfHandle(const HeapObject* handle) const {
  const Field* form_field = BootField("java/lang/invoke/MethodHandle", "form");
  if (!ClassOf(handle)->IsSubtypeOf(form_field->holder)) return nullptr;
  HeapObject* form = Decode(Read(handle, form_field->offset, BasicType::kReference));
  if (form == nullptr) return nullptr;
  HeapObject* member = Decode(Read(form, ClassOf(form)->FindField("vmentry")->offset, BasicType::kReference));
  return member == nullptr ? nullptr : MethodOfMember(member);
}

Method* RuntimeView::MethodOfMember(HeapObject* member_name) const {
  const Field* method_field = BootField("java/lang/invoke/MemberName", "method");
  if (ClassOf(member_name) != method_field->holder) return nullptr;
  if (Read(member_name, method_field->offset, BasicType::kReference) == 0) return nullptr;
  return MethodOfMemberName(thread_, static_cast<Object*>(member_name));
}

Class* RuntimeView::HolderOfDirectHandle(const HeapObject* handle) const {
  const Field* member_field = BootField("java/lang/invoke/DirectMethodHandle", "member");
  if (!ClassOf(handle)->IsSubtypeOf(member_field->holder)) return nullptr;
  HeapObject* member = Decode(Read(handle, member_field->offset, BasicType::kReference));
  HeapObject* mirror = Decode(Read(member, ClassOf(member)->FindField("clazz")->offset, BasicType::kReference));
  return static_cast<Mirror*>(mirror)->reflected;
}

}  // namespace coldbrew
