// The JNI functions that find and use methods and fields.
#include <cstdarg>

#include "jni/environment.h"
#include "jni/java_objects.h"
#include "runtime/class_loading.h"
#include "runtime/known.h"
#include "runtime/resolve.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit KnownMethod declared_methods("java/lang/Class", "getDeclaredMethods0");
constinit KnownMethod declared_constructors("java/lang/Class", "getDeclaredConstructors0");
constinit KnownMethod declared_fields("java/lang/Class", "getDeclaredFields0");

template <bool IsStatic>
jmethodID GetMethodId(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return Enter<jmethodID>(env, [&](Thread& thread) -> jmethodID {
    Class* klass = ClassFromJni(thread, mirror);
    if (!Initialize(thread, klass)) return nullptr;
    Method* method = nullptr;
    if (!klass->is_primitive()) {
      method = name[0] == '<' ? klass->FindMethod(name, descriptor) : LookUpMethod(klass, name, descriptor);
    }
    if (method != nullptr && method->is_static() == IsStatic) return IdOf(method);
    return thread.Throw(kNoSuchMethodError, "{}{}.{}{}", IsStatic ? "static " : "", klass->Descriptor(), name,
                        descriptor);
  });
}

template <bool IsStatic>
jfieldID GetFieldId(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return Enter<jfieldID>(env, [&](Thread& thread) -> jfieldID {
    Class* klass = ClassFromJni(thread, mirror);
    if (!Initialize(thread, klass)) return nullptr;
    Field* field = klass->class_file == nullptr ? nullptr : LookUpField(klass, name, descriptor);
    if (field != nullptr && field->is_static() == IsStatic) return IdOf(field);
    if (IsStatic) return thread.Throw(kNoSuchFieldError, "{}", name);
    return thread.Throw(kNoSuchFieldError, "{}.{} {}", klass->JavaName(), name, descriptor);
  });
}

// The object among those that `list` makes which stands for `member`.
template <typename Member>
Object* FindReflected(Thread& thread, const KnownMethod& list, Member* member, Member* (*member_of)(Thread&, Object*)) {
  if (auto* all = list.Call<ObjectArray*>(thread, member->holder->mirror, false)) {
    for (Object* candidate : *all) {
      if (member_of(thread, candidate) == member) return candidate;
    }
  }
  return nullptr;
}

// The arguments of a call, from an array or from C's variable arguments.
class ArgumentSource {
 public:
  explicit ArgumentSource(const jvalue* array) : array_(array) {}
  explicit ArgumentSource(va_list list) : is_list_(true) { va_copy(list_, list); }
  ~ArgumentSource() {
    if (is_list_) va_end(list_);
  }
  ArgumentSource(const ArgumentSource&) = delete;
  ArgumentSource& operator=(const ArgumentSource&) = delete;

  RawValue Next(Thread& thread, BasicType type) {
    jvalue value = is_list_ ? NextInList(type) : *array_++;
    switch (type) {
      case BasicType::kBoolean: return value.z != 0 ? 1 : 0;
      case BasicType::kByte: return ToRaw(value.b);
      case BasicType::kChar: return ToRaw(value.c);
      case BasicType::kShort: return ToRaw(value.s);
      case BasicType::kInt:
      case BasicType::kFloat: return ToRaw(value.i);
      case BasicType::kReference: return Compress(FromJni(thread, value.l));
      default: return ToRaw(value.j);
    }
  }

 private:
  jvalue NextInList(BasicType type) {
    switch (type) {
      case BasicType::kFloat: return {.f = static_cast<float>(va_arg(list_, double))};
      case BasicType::kDouble: return {.d = va_arg(list_, double)};
      case BasicType::kLong: return {.j = va_arg(list_, jlong)};
      case BasicType::kReference: return {.l = va_arg(list_, jobject)};
      default: return {.i = va_arg(list_, jint)};
    }
  }

  const jvalue* array_ = nullptr;
  bool is_list_ = false;
  va_list list_;
};

enum class CallKind : uint8_t { kVirtual, kExact, kStatic, kNew };

// `target` is the receiver, or the class to instantiate. An object comes back as a local reference.
RawValue CallJava(JNIEnv* env, CallKind kind, jobject target, jmethodID id, ArgumentSource&& arguments) {
  return Enter<RawValue>(env, [&](Thread& thread) -> RawValue {
    Object* earlier_exception = thread.TakeException();
    Method* method = MethodOfId(thread, id);
    Object* receiver = kind == CallKind::kStatic ? nullptr : FromJni(thread, target);
    if (kind == CallKind::kStatic) {
      if (!Initialize(thread, method->holder)) return 0;
    } else if (receiver == nullptr) {
      return thread.Throw(kNullPointerException);
    } else if (kind == CallKind::kNew) {
      receiver = AllocateInstance(thread, static_cast<Mirror*>(receiver)->reflected);
    } else if (kind == CallKind::kVirtual) {
      method = SelectTarget(thread, method, receiver);
    }
    if (thread.has_exception()) return 0;

    auto* slots = static_cast<Slot*>(__builtin_alloca((method->argument_slots + 1) * sizeof(Slot)));
    Slot* next = slots;
    if (receiver != nullptr) *next++ = Compress(receiver);
    for (std::string_view parameter : Parameters(method->descriptor->view())) {
      StoreUnaligned(next, arguments.Next(thread, BasicTypeOf(parameter)));
      next += SlotCount(BasicTypeOf(parameter));
    }
    RawValue result = Invoke(thread, method, slots);
    if (thread.has_exception()) return 0;
    thread.Throw(earlier_exception);
    if (kind != CallKind::kNew && method->return_type != BasicType::kReference) return result;
    return reinterpret_cast<RawValue>(
        NewLocalRef(thread, kind == CallKind::kNew ? receiver : FromRaw<Object*>(thread, result)));
  });
}

// The three forms of a call function. Only the non-virtual calls have a parameter between target and method.
template <typename T, CallKind Kind, typename Target, typename... Unused>
struct Calls {
  static T WithArray(JNIEnv* env, Target target, Unused... /*unused*/, jmethodID id, const jvalue* arguments) {
    return Convert(env, CallJava(env, Kind, target, id, ArgumentSource(arguments)));
  }
  static T WithList(JNIEnv* env, Target target, Unused... /*unused*/, jmethodID id, va_list arguments) {
    return Convert(env, CallJava(env, Kind, target, id, ArgumentSource(arguments)));
  }
  static T Variadic(JNIEnv* env, Target target, Unused... /*unused*/, jmethodID id, ...) {
    va_list arguments;
    va_start(arguments, id);
    RawValue result = CallJava(env, Kind, target, id, ArgumentSource(arguments));
    va_end(arguments);
    return Convert(env, result);
  }
  static T Convert(JNIEnv* env, RawValue result) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<T>(result);
    } else {
      return FromRaw<T>(ThreadOf(env), result);
    }
  }

  template <typename Plain, typename List, typename FromArray>
  static void AddTo(Plain& plain, List& list, FromArray& array) {
    plain = &Variadic;
    list = &WithList;
    array = &WithArray;
  }
};

template <typename T, bool IsStatic, typename Target>
struct Fields {
  static void* Address(Thread& thread, Target target, jfieldID id) {
    if constexpr (IsStatic) {
      Field* field = FieldOfId(thread, nullptr, id);
      return &field->holder->mirror->at<uint8_t>(field->offset);
    } else {
      return &FromJni(thread, target)->template at<uint8_t>(OffsetOfInstanceField(id));
    }
  }
  static T Get(JNIEnv* env, Target target, jfieldID id) {
    auto load = [&](Thread& thread) {
      if constexpr (std::is_pointer_v<T>) {
        return static_cast<Ref<Object>*>(Address(thread, target, id))->get();
      } else {
        return *static_cast<volatile T*>(Address(thread, target, id));
      }
    };
    // What a local reference names cannot move.
    if constexpr (!IsStatic && !std::is_pointer_v<T>) {
      if (IsLocalRef(target)) return load(ThreadOf(env));
    }
    return Enter<T>(env, load);
  }
  static void Set(JNIEnv* env, Target target, jfieldID id, T value) {
    Enter(env, [&](Thread& thread) {
      if constexpr (std::is_pointer_v<T>) {
        *static_cast<Ref<Object>*>(Address(thread, target, id)) = FromJni(thread, value);
      } else {
        if constexpr (std::is_same_v<T, jboolean>) value &= 1;
        *static_cast<volatile T*>(Address(thread, target, id)) = value;
      }
    });
  }
};

void AddReflectionFunctions(JNINativeInterface_& table) {
  table.FromReflectedMethod = [](JNIEnv* env, jobject method) {
    return Enter<jmethodID>(env,
                            [&](Thread& thread) { return IdOf(MethodOfExecutable(thread, FromJni(thread, method))); });
  };
  table.FromReflectedField = [](JNIEnv* env, jobject reflected) {
    return Enter<jfieldID>(env, [&](Thread& thread) {
      Field* field = FieldOfReflected(thread, FromJni(thread, reflected));
      return Initialize(thread, field->holder) ? IdOf(field) : nullptr;
    });
  };
  table.ToReflectedMethod = [](JNIEnv* env, jclass /*mirror*/, jmethodID id, jboolean /*is_static*/) {
    return Enter<jobject>(env, [&](Thread& thread) {
      Method* method = MethodOfId(thread, id);
      return FindReflected(thread, method->is_constructor() ? declared_constructors : declared_methods, method,
                           &MethodOfExecutable);
    });
  };
  table.ToReflectedField = [](JNIEnv* env, jclass mirror, jfieldID id, jboolean /*is_static*/) {
    return Enter<jobject>(env, [&](Thread& thread) {
      return FindReflected(thread, declared_fields, FieldOfId(thread, ClassFromJni(thread, mirror), id),
                           &FieldOfReflected);
    });
  };
}

}  // namespace

void AddMemberFunctions(JNINativeInterface_& table) {
  AddReflectionFunctions(table);
  table.GetMethodID = &GetMethodId<false>;
  table.GetStaticMethodID = &GetMethodId<true>;
  table.GetFieldID = &GetFieldId<false>;
  table.GetStaticFieldID = &GetFieldId<true>;

#define CB_FORMS(Function) table.Function, table.Function##V, table.Function##A
#define CB_CALLS(Name, Type)                                                                     \
  Calls<Type, CallKind::kVirtual, jobject>::AddTo(CB_FORMS(Call##Name##Method));                 \
  Calls<Type, CallKind::kExact, jobject, jclass>::AddTo(CB_FORMS(CallNonvirtual##Name##Method)); \
  Calls<Type, CallKind::kStatic, jclass>::AddTo(CB_FORMS(CallStatic##Name##Method));
#define CB_FIELDS(Name, Type)                                      \
  table.Get##Name##Field = &Fields<Type, false, jobject>::Get;     \
  table.Set##Name##Field = &Fields<Type, false, jobject>::Set;     \
  table.GetStatic##Name##Field = &Fields<Type, true, jclass>::Get; \
  table.SetStatic##Name##Field = &Fields<Type, true, jclass>::Set;

  Calls<jobject, CallKind::kNew, jclass>::AddTo(CB_FORMS(NewObject));
  CB_CALLS(Void, void)
  CB_CALLS(Object, jobject)
  CB_JNI_PRIMITIVES(CB_CALLS)
  CB_FIELDS(Object, jobject)
  CB_JNI_PRIMITIVES(CB_FIELDS)
}

}  // namespace coldbrew
