#include "jdk/reflection.h"

#include "classfile/attributes.h"
#include "jdk/native_support.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

constinit KnownMethod new_method("java/lang/reflect/Method", "<init>");
constinit KnownMethod new_constructor("java/lang/reflect/Constructor", "<init>");
constinit KnownMethod new_field("java/lang/reflect/Field", "<init>");
constinit KnownField<String*> class_name("java/lang/Class", "name");
constinit KnownClass method_accessor("jdk/internal/reflect/MethodAccessorImpl");

ObjectArray* ParameterTypes(Thread& thread, Method* method) {
  Parameters next(method->descriptor->view());
  return BuildArray(thread, thread.isolate().roots().mirror_class, ParameterCount(method->descriptor->view()),
                    [&](size_t /*position*/) {
                      std::string_view type = *next;
                      ++next;
                      return MirrorOrNull(LoadClassOfDescriptor(thread, method->holder->loader, type));
                    });
}

ObjectArray* ExceptionTypes(Thread& thread, Method* method) {
  auto list = FindIndexListAttribute(method->holder->constants(), method->attributes, "Exceptions");
  return BuildArray(thread, thread.isolate().roots().mirror_class, list ? list->size() : 0,
                    [&](size_t i) { return MirrorOrNull(ResolveClass(thread, method->holder, (*list)[i])); });
}

}  // namespace

Object* Reflect(Thread& thread, Method* method) {
  Class* holder = method->holder;
  ObjectArray* parameters = ParameterTypes(thread, method);
  ObjectArray* exceptions = ExceptionTypes(thread, method);
  String* signature = AttributeString(thread, holder, method->attributes, "Signature");
  ByteArray* annotations = AttributeBytes(thread, holder, method->attributes, kAnnotations);
  ByteArray* parameter_annotations =
      AttributeBytes(thread, holder, method->attributes, "RuntimeVisibleParameterAnnotations");
  if (thread.has_exception()) return nullptr;
  int32_t modifiers = method->flags & kMethodModifiers;
  if (method->is_constructor()) {
    return new_constructor.New(thread, holder->mirror, parameters, exceptions, modifiers, method->slot, signature,
                               annotations, parameter_annotations);
  }
  Class* result = LoadClassOfDescriptor(thread, holder->loader, ReturnDescriptor(method->descriptor->view()));
  ByteArray* default_value = AttributeBytes(thread, holder, method->attributes, "AnnotationDefault");
  String* name = thread.has_exception() ? nullptr : InternString(thread, method->name->view());
  if (name == nullptr) return nullptr;
  return new_method.New(thread, holder->mirror, name, parameters, result->mirror, exceptions, modifiers, method->slot,
                        signature, annotations, parameter_annotations, default_value);
}

Object* Reflect(Thread& thread, Field* field) {
  Class* holder = field->holder;
  Class* type = LoadClassOfDescriptor(thread, holder->loader, field->descriptor->view());
  String* signature = AttributeString(thread, holder, field->attributes, "Signature");
  ByteArray* annotations = AttributeBytes(thread, holder, field->attributes, kAnnotations);
  String* name = thread.has_exception() ? nullptr : InternString(thread, field->name->view());
  if (name == nullptr) return nullptr;
  int32_t slot = 0;
  while ((*holder->fields.get())[slot] != field) ++slot;
  return new_field.New(thread, holder->mirror, name, type->mirror, field->flags & kFieldModifiers,
                       field->is_trusted_final(), slot, signature, annotations);
}

String* NameOfClass(Thread& thread, Class* klass) {
  Ref<String>& name = class_name.Of(thread, klass->mirror);
  if (name == nullptr) name = InternString(thread, klass->JavaName());
  return name;
}

ByteArray* AttributeBytes(Thread& thread, Class* klass, uint32_t table, std::string_view name) {
  if (klass->class_file == nullptr || thread.has_exception()) return nullptr;
  auto contents = FindAttribute(klass->constants(), table, name);
  return contents ? NewByteArray(thread, *contents) : nullptr;
}

String* AttributeString(Thread& thread, Class* klass, uint32_t table, std::string_view name) {
  if (klass->class_file == nullptr || thread.has_exception()) return nullptr;
  uint16_t index = FindIndexAttribute(klass->constants(), table, name);
  return index == 0 ? nullptr : InternString(thread, klass->constants().utf8(index));
}

bool Widen(BasicType from, BasicType to, RawValue* value) {
  using enum BasicType;
  if (from == to) return from != kReference;
  if (from == kBoolean || from == kDouble || from >= kReference) return false;
  if (from == kFloat) {
    *value = ToRaw(static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(*value))));
    return to == kDouble;
  }
  int64_t integer = from == kLong ? static_cast<int64_t>(*value) : static_cast<int32_t>(*value);
  switch (to) {
    case kShort: return from == kByte;
    case kInt: return from != kLong;
    case kLong: *value = ToRaw(integer); return true;
    case kFloat: *value = ToRaw(static_cast<float>(integer)); return true;
    case kDouble: *value = ToRaw(static_cast<double>(integer)); return true;
    default: return false;
  }
}

bool IsReflectionFrame(Thread& thread, Method* method) {
  Class* holder = method->holder;
  if (!holder->is_boot()) return false;
  std::string_view name = holder->name->view();
  if (name.starts_with("java/lang/invoke/")) {
    return method->handle_primitive != HandlePrimitive::kNone || name.starts_with("java/lang/invoke/LambdaForm$") ||
           name.ends_with("$Holder") || name.ends_with("/VarHandleGuards");
  }
  if (name == "java/lang/reflect/Method") return method->name->view() == "invoke";
  return name.starts_with("jdk/internal/reflect/") && holder->IsSubtypeOf(method_accessor.Get(thread));
}

}  // namespace coldbrew
