// Executable and Field, and from jdk.internal.reflect, Reflection and the accessors that need no method handles.
#include "classfile/attributes.h"
#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "jni/java_objects.h"
#include "runtime/access.h"
#include "runtime/boxing.h"
#include "runtime/frames.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownClass parameter_class("java/lang/reflect/Parameter");
constinit KnownMethod new_parameter("java/lang/reflect/Parameter", "<init>");
constinit KnownField<ObjectArray*> method_parameters("java/lang/reflect/Method", "parameterTypes");
constinit KnownField<ObjectArray*> constructor_parameters("java/lang/reflect/Constructor", "parameterTypes");
constinit KnownMethod new_target_exception("java/lang/reflect/InvocationTargetException", "<init>",
                                           "(Ljava/lang/Throwable;)V");

ObjectArray* GetParameters(Thread& thread, Object* self) {
  Method* method = MethodOfExecutable(thread, self);
  ConstantPool pool = method->holder->constants();
  auto attribute = FindAttribute(pool, method->attributes, "MethodParameters");
  if (!attribute) return nullptr;
  return BuildArray(thread, parameter_class.Get(thread), attribute->front(), [&](size_t i) -> Object* {
    const uint8_t* entry = attribute->data() + 1 + 4 * i;
    uint16_t index = LoadBigEndian16(entry);
    if (index >= pool.count) return thread.Throw(kIllegalArgumentException, "Constant pool index out of bounds");
    if (index != 0 && pool.tag(index) != ConstantTag::kUtf8) {
      return thread.Throw(kIllegalArgumentException, "Wrong type at constant pool index");
    }
    String* name = index == 0 ? nullptr : NewString(thread, pool.utf8(index));
    if (thread.has_exception()) return nullptr;
    return new_parameter.New(thread, name, LoadBigEndian16(entry + 2), self, static_cast<int32_t>(i));
  });
}

template <auto MemberOf>
ByteArray* GetTypeAnnotations(Thread& thread, Object* self) {
  auto* member = MemberOf(thread, self);
  return AttributeBytes(thread, member->holder, member->attributes, kTypeAnnotations);
}

constexpr NativeMethod kExecutableMethods[] = {
    Bind<&GetParameters>("getParameters0", kNone),
    Bind<&GetTypeAnnotations<&MethodOfExecutable>>("getTypeAnnotationBytes0", kNone),
};

constexpr NativeMethod kFieldMethods[] = {
    Bind<&GetTypeAnnotations<&FieldOfReflected>>("getTypeAnnotationBytes0", kNone),
};

Mirror* GetCallerClass(Thread& thread) {
  Method* asker = nullptr;
  Mirror* caller = nullptr;
  WalkStack(thread, [&](const JavaFrame& frame) {
    if (asker == nullptr) {
      if (frame.bci != JavaFrame::kNativeBci) asker = frame.method;
    } else if (!IsReflectionFrame(thread, frame.method)) {
      caller = frame.method->holder->mirror;
    }
    return caller == nullptr;
  });
  if (asker != nullptr && !asker->is_caller_sensitive) {
    return thread.Throw(kInternalError, "CallerSensitive annotation expected at frame 1");
  }
  return caller;
}

int32_t GetClassAccessFlags(Thread& /*thread*/, Mirror* mirror) { return mirror->reflected->flags; }

bool AreNestMates(Thread& thread, Mirror* first, Mirror* second) {
  Class* host = NestHostOf(thread, first->reflected);
  return host != nullptr && host == NestHostOf(thread, second->reflected);
}

constexpr NativeMethod kReflectionMethods[] = {
    Bind<&GetCallerClass>("getCallerClass", kNone),
    Bind<&GetClassAccessFlags>("getClassAccessFlags", kNone),
    Bind<&AreNestMates>("areNestMates", kNone),
};

// Unboxes the arguments, calls the method and wraps what it throws.
RawValue InvokeReflectively(Thread& thread, Method* method, Object* receiver, ObjectArray* types,
                            ObjectArray* arguments) {
  int32_t count = arguments == nullptr ? 0 : arguments->length;
  if (count != types->length) {
    return thread.Throw(kIllegalArgumentException, "wrong number of arguments: {} expected: {}", count, types->length);
  }
  Slot slots[256 + 1];
  Slot* next = slots;
  if (!method->is_static()) *next++ = Compress(receiver);
  for (int32_t i = 0; i < count; ++i) {
    Class* type = static_cast<Mirror*>((*types)[i].get())->reflected;
    Object* argument = (*arguments)[i];
    RawValue value = Compress(argument);
    bool fits = false;
    if (!type->is_primitive()) {
      fits = argument == nullptr || argument->klass()->IsSubtypeOf(type);
    } else if (argument == nullptr) {
      return thread.Throw(kIllegalArgumentException);
    } else if (BasicType boxed = BoxedType(thread, argument); boxed != BasicType::kReference) {
      value = Unbox(thread, argument);
      fits = Widen(boxed, type->primitive_type, &value);
    }
    if (!fits) return thread.Throw(kIllegalArgumentException, "argument type mismatch");
    StoreUnaligned(next, value);
    next += SlotCount(type->primitive_type);
  }
  Method* target = method->is_static() ? method : SelectTarget(thread, method, receiver);
  RawValue result = target == nullptr ? 0 : Invoke(thread, target, slots);
  if (!thread.has_exception()) return result;
  if (Object* wrapper = new_target_exception.New(thread, thread.TakeException())) thread.Throw(wrapper);
  return 0;
}

Object* InvokeMethod(Thread& thread, Object* reflected, Object* receiver, ObjectArray* arguments) {
  Method* method = MethodOfExecutable(thread, reflected);
  if (!Initialize(thread, method->holder)) return nullptr;
  if (!method->is_static()) {
    if (!RequireNonNull(thread, receiver)) return nullptr;
    if (!receiver->klass()->IsSubtypeOf(method->holder)) {
      return thread.Throw(kIllegalArgumentException, "object of type {} is not an instance of {}",
                          receiver->klass()->JavaName(), method->holder->JavaName());
    }
  }
  RawValue result = InvokeReflectively(thread, method, receiver, method_parameters.Of(thread, reflected), arguments);
  return thread.has_exception() ? nullptr : Box(thread, method->return_type, result);
}

Object* NewInstance(Thread& thread, Object* reflected, ObjectArray* arguments) {
  Method* constructor = MethodOfExecutable(thread, reflected);
  Object* object = AllocateInstance(thread, constructor->holder);
  if (object == nullptr) return nullptr;
  InvokeReflectively(thread, constructor, object, constructor_parameters.Of(thread, reflected), arguments);
  return object;
}

constexpr NativeMethod kMethodAccessorMethods[] = {Bind<&InvokeMethod>("invoke0", kNone)};
constexpr NativeMethod kConstructorAccessorMethods[] = {Bind<&NewInstance>("newInstance0", kNone)};

}  // namespace

extern const NativeClass kExecutableNatives{"java/lang/reflect/Executable", kExecutableMethods};
extern const NativeClass kFieldNatives{"java/lang/reflect/Field", kFieldMethods};
extern const NativeClass kReflectionNatives{"jdk/internal/reflect/Reflection", kReflectionMethods};
extern const NativeClass kMethodAccessorNatives{"jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
                                                kMethodAccessorMethods};
extern const NativeClass kConstructorAccessorNatives{
    "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor", kConstructorAccessorMethods};

}  // namespace coldbrew
