#include "jni/java_objects.h"

#include "runtime/allocate.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

struct ReflectedMember {
  constexpr explicit ReflectedMember(const char* type) : holder(type, "clazz"), slot(type, "slot") {}

  KnownField<Mirror*> holder;
  KnownField<int32_t> slot;
};

constinit ReflectedMember reflected_method("java/lang/reflect/Method");
constinit ReflectedMember reflected_constructor("java/lang/reflect/Constructor");
constinit ReflectedMember reflected_field("java/lang/reflect/Field");
constinit KnownClass method_class("java/lang/reflect/Method");

constinit KnownClass direct_buffer("sun/nio/ch/DirectBuffer");
constinit KnownMethod new_direct_buffer("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
constinit KnownField<int64_t> buffer_address("java/nio/Buffer", "address");
constinit KnownField<int32_t> buffer_capacity("java/nio/Buffer", "capacity");

}  // namespace

Method* MethodOfExecutable(Thread& thread, Object* executable) {
  const ReflectedMember& member =
      method_class.IsInstance(thread, executable) ? reflected_method : reflected_constructor;
  return (*member.holder.Of(thread, executable)->reflected->methods.get())[member.slot.Of(thread, executable)];
}

Field* FieldOfReflected(Thread& thread, Object* field) {
  return (*reflected_field.holder.Of(thread, field)->reflected->fields.get())[reflected_field.slot.Of(thread, field)];
}

bool IsSignaturePolymorphic(const Method* method) {
  constexpr uint16_t kFlags = kAccNative | kAccVarargs;
  return (method->flags & kFlags) == kFlags && method->holder->is_boot() &&
         method->holder->PackageName() == "java/lang/invoke";
}

Object* AllocateInstance(Thread& thread, Class* klass) {
  if (klass == thread.isolate().roots().mirror_class) return thread.Throw(kIllegalAccessException, "java.lang.Class");
  if (klass->is_abstract() || klass->class_file == nullptr) {
    return thread.Throw(kInstantiationException, "{}", klass->JavaName());
  }
  return Instantiate(thread, klass);
}

Object* NewDirectBuffer(Thread& thread, const void* address, int64_t capacity) {
  return new_direct_buffer.New(thread, reinterpret_cast<int64_t>(address), capacity);
}

uint8_t* DirectBufferAddress(Thread& thread, Object* buffer) {
  if (!direct_buffer.IsInstance(thread, buffer)) return nullptr;
  return reinterpret_cast<uint8_t*>(buffer_address.Of(thread, buffer));
}

int64_t DirectBufferCapacity(Thread& thread, Object* buffer) {
  return direct_buffer.IsInstance(thread, buffer) ? buffer_capacity.Of(thread, buffer) : -1;
}

}  // namespace coldbrew
