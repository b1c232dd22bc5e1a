// MethodHandleNatives: resolving member names.
#include "classfile/constant_pool.h"
#include "jdk/member_name.h"
#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "jni/java_objects.h"
#include "runtime/access.h"
#include "runtime/boxing.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

using enum Effects;
using enum MethodHandleKind;

constexpr int32_t kIsMethod = 0x10000;
constexpr int32_t kIsConstructor = 0x20000;
constexpr int32_t kIsField = 0x40000;
constexpr int32_t kCallerSensitive = 0x100000;
constexpr int32_t kTrustedFinal = 0x200000;
constexpr int32_t kHiddenMember = 0x400000;
constexpr int kKindShift = 24;

constexpr const char* kMemberName = "java/lang/invoke/MemberName";
constinit KnownField<Mirror*> member_class(kMemberName, "clazz");
constinit KnownField<String*> member_name(kMemberName, "name");
constinit KnownField<Object*> member_type(kMemberName, "type");
constinit KnownField<int32_t> member_flags(kMemberName, "flags");
constinit KnownField<Object*> member_method(kMemberName, "method");
constinit KnownField<int64_t> member_index(kMemberName, "vmindex");

constexpr const char* kResolvedName = "java/lang/invoke/ResolvedMethodName";
constinit KnownClass resolved_name_class(kResolvedName);
constinit KnownField<Method*> resolved_target(kResolvedName, "vmtarget");
constinit KnownField<Mirror*> resolved_holder(kResolvedName, "vmholder");

constinit KnownField<Mirror*> type_result("java/lang/invoke/MethodType", "rtype");
constinit KnownField<ArrayOf<Mirror*>*> type_parameters("java/lang/invoke/MethodType", "ptypes");
constinit KnownField<Object*> call_site_target("java/lang/invoke/CallSite", "target");
constinit KnownClass reflect_field("java/lang/reflect/Field");
constinit KnownClass method_handle("java/lang/invoke/MethodHandle");

int32_t KindBits(MethodHandleKind kind) { return static_cast<int32_t>(kind) << kKindShift; }

void SetField(Thread& thread, Object* member, Field* field, bool is_setter) {
  MethodHandleKind kind =
      field->is_static() ? (is_setter ? kPutStatic : kGetStatic) : (is_setter ? kPutField : kGetField);
  member_flags.Of(thread, member) =
      (field->flags & kFieldModifiers) | kIsField | KindBits(kind) | (field->is_trusted_final() ? kTrustedFinal : 0);
  member_index.Of(thread, member) = field->offset;
  member_class.Of(thread, member) = field->holder->mirror;
}

// `named` is the class that the method was looked up in.
void SetMethod(Thread& thread, Object* member, Method* method, Class* named, bool dispatches) {
  Object* resolved = ResolvedNameOf(thread, method);
  if (resolved == nullptr) return;
  Class* owner = method->holder;
  MethodHandleKind kind = method->is_static() ? kInvokeStatic : kInvokeSpecial;
  dispatches &= method->dispatch == Dispatch::kVirtual || method->dispatch == Dispatch::kInterface;
  if (dispatches) {
    if (owner->is_interface()) owner = named->is_interface() ? owner : named;
    kind = owner->is_interface() ? kInvokeInterface : kInvokeVirtual;
  }
  member_flags.Of(thread, member) = MemberFlagsOf(method) | KindBits(kind);
  member_method.Of(thread, member) = resolved;
  member_index.Of(thread, member) = dispatches ? method->table_index : -1;
  member_class.Of(thread, member) = owner->mirror;
}

void Init(Thread& thread, Object* member, Object* reflected) {
  if (reflect_field.IsInstance(thread, reflected)) {
    return SetField(thread, member, FieldOfReflected(thread, reflected), false);
  }
  Method* method = MethodOfExecutable(thread, reflected);
  if (!IsSignaturePolymorphic(method)) SetMethod(thread, member, method, method->holder, true);
}

void Expand(Thread& thread, Object* member) {
  std::string_view name;
  std::string_view descriptor;
  if (Object* resolved = member_method.Of(thread, member)) {
    Method* method = MethodOfResolvedName(thread, resolved);
    if (member_class.Of(thread, member) == nullptr) member_class.Of(thread, member) = method->holder->mirror;
    name = method->name->view();
    descriptor = method->descriptor->view();
  } else if (Mirror* holder = member_class.Of(thread, member)) {
    bool is_static = (member_flags.Of(thread, member) & kAccStatic) != 0;
    for (Field* field : *holder->reflected->fields.get()) {
      if (field->offset != member_index.Of(thread, member) || field->is_static() != is_static) continue;
      name = field->name->view();
      descriptor = field->descriptor->view();
    }
  }
  if (name.empty()) return void(thread.Throw(kInternalError, "nothing to expand"));
  if (member_name.Of(thread, member) == nullptr) member_name.Of(thread, member) = InternString(thread, name);
  if (member_type.Of(thread, member) == nullptr) member_type.Of(thread, member) = NewString(thread, descriptor);
}

// `type` is a class, a method type or a descriptor already.
std::string DescriptorOf(Thread& thread, Object* type) {
  const Roots& roots = thread.isolate().roots();
  if (type->klass() == roots.mirror_class) return static_cast<Mirror*>(type)->reflected->Descriptor();
  if (type->klass() == roots.string_class) return ToUtf8(static_cast<String*>(type));
  std::string descriptor = "(";
  for (Mirror* parameter : *type_parameters.Of(thread, type).get()) descriptor += parameter->reflected->Descriptor();
  return descriptor + ")" + type_result.Of(thread, type)->reflected->Descriptor();
}

struct Request {
  Class* named;
  Class* caller;  // Null if access is not to be checked.
  std::string name;
  std::string descriptor;
  MethodHandleKind kind;
  bool is_speculative;  // Nobody will see the error, so it need not be made.
};

Field* FindField(Thread& thread, const Request& request) {
  Field* field = LookUpField(request.named, request.name, request.descriptor);
  if (field != nullptr || request.is_speculative) return field;
  return thread.Throw(kNoSuchFieldError, "Class {} does not have member field '{} {}'", request.named->JavaName(),
                      SourceTypeName(request.descriptor), request.name);
}

Method* FindMethod(Thread& thread, const Request& request) {
  Class* named = request.named;
  auto describe = [&] { return DescribeMethod(named->name->view(), request.name, request.descriptor); };
  if (named == method_handle.Get(thread)) {
    HandlePrimitive primitive = HandlePrimitiveNamed(request.name);
    if (primitive != HandlePrimitive::kNone) return HandlePrimitiveFor(thread, primitive, request.descriptor);
  }
  if (request.kind == (named->is_interface() ? kInvokeVirtual : kInvokeInterface)) {
    return thread.Throw(kIncompatibleClassChangeError, "Found {} {}, but {} was expected",
                        named->is_interface() ? "interface" : "class", named->JavaName(),
                        named->is_interface() ? "class" : "interface");
  }
  Method* method = request.name == "<init>" ? named->FindMethod(request.name, request.descriptor)
                                            : LookUpMethod(named, request.name, request.descriptor);
  if (method == nullptr || method->is_class_initializer() || IsSignaturePolymorphic(method)) {
    if (!request.is_speculative) thread.Throw(kNoSuchMethodError, "'{}'", describe());
    return nullptr;
  }
  if (request.caller != nullptr && !CheckAccess(thread, request.caller, named, method)) return nullptr;
  if (method->is_static() != (request.kind == kInvokeStatic)) {
    return thread.Throw(kIncompatibleClassChangeError, "Expected {} method '{}'",
                        method->is_static() ? "instance not static" : "static", describe());
  }
  if (request.kind == kInvokeSpecial && method->is_abstract()) {
    return thread.Throw(kAbstractMethodError, "'{}'", describe());
  }
  return method;
}

bool ResolveMember(Thread& thread, Object* member, const Request& request) {
  if (!LinkClass(thread, request.named)) return false;
  if (request.kind <= kPutStatic) {
    Field* field = FindField(thread, request);
    if (field != nullptr) SetField(thread, member, field, request.kind >= kPutField);
    return field != nullptr;
  }
  Method* method = FindMethod(thread, request);
  if (method == nullptr) return false;
  SetMethod(thread, member, method, request.named, request.kind == kInvokeVirtual || request.kind == kInvokeInterface);
  return !thread.has_exception();
}

Object* Resolve(Thread& thread, Object* member, Mirror* caller, int32_t /*lookup_mode*/, bool is_speculative) {
  if (member_method.Of(thread, member) != nullptr) return member;
  Mirror* named = member_class.Of(thread, member);
  String* name = member_name.Of(thread, member);
  Object* type = member_type.Of(thread, member);
  if (named == nullptr || name == nullptr || type == nullptr) {
    return thread.Throw(kIllegalArgumentException, "nothing to resolve");
  }
  Request request{named->reflected,
                  caller == nullptr ? nullptr : caller->reflected.get(),
                  ToUtf8(name),
                  DescriptorOf(thread, type),
                  static_cast<MethodHandleKind>((member_flags.Of(thread, member) >> kKindShift) & 0xF),
                  is_speculative};
  if (request.named->is_array()) request.named = thread.isolate().roots().object_class;
  if (request.named->is_primitive()) {
    thread.Throw(request.kind <= kPutStatic ? kNoSuchFieldError : kNoSuchMethodError, "resolution failed");
  } else if (ResolveMember(thread, member, request)) {
    return member;
  }
  if (is_speculative) thread.TakeException();
  return nullptr;
}

int64_t FieldOffset(Thread& thread, Object* member) { return member_index.Of(thread, member); }
Mirror* StaticFieldBase(Thread& thread, Object* member) { return member_class.Of(thread, member); }

ObjectArray* GetMemberInfo(Thread& thread, Object* member) {
  bool is_field = (member_flags.Of(thread, member) & kIsField) != 0;
  return NewObjectArrayOf(thread, {Box(thread, BasicType::kLong, ToRaw(member_index.Of(thread, member))),
                                   is_field ? member_class.Of(thread, member).get() : member});
}

void SetCallSiteTarget(Thread& thread, Object* site, Object* target) {
  call_site_target.Of(thread, site) = target;
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

// copyOutBootstrapArguments is absent because resolution always passes the arguments themselves.
constexpr NativeMethod kMethods[] = {
    kRegisterNatives,
    Bind<&Init>("init", kNone),
    Bind<&Expand>("expand", kNone),
    Bind<&Resolve>("resolve", kNone),
    Bind<&FieldOffset>("objectFieldOffset", kNone),
    Bind<&FieldOffset>("staticFieldOffset", kNone),
    Bind<&StaticFieldBase>("staticFieldBase", kNone),
    Bind<&GetMemberInfo>("getMemberVMInfo", kNone),
    Bind<&SetCallSiteTarget>("setCallSiteTargetNormal", kHeap),
    Bind<&SetCallSiteTarget>("setCallSiteTargetVolatile", kHeap),
    // Lists constants for the JDK to compare with its own when assertions are on. Leaving the box empty ends the list.
    Bind<&Always<0>>("getNamedCon", kNone),
};

}  // namespace

Object* ResolvedNameOf(Thread& thread, Method* method) {
  if (Object* known = method->resolved_method_name) return known;
  Object* made = Instantiate(thread, resolved_name_class.Get(thread));
  if (made == nullptr) return nullptr;
  resolved_target.Of(thread, made) = method;
  resolved_holder.Of(thread, made) = method->holder->mirror;
  Object* rival = method->resolved_method_name.CompareAndExchange(nullptr, made);
  return rival != nullptr ? rival : made;
}

Method* MethodOfResolvedName(Thread& thread, Object* resolved_name) {
  return resolved_target.Of(thread, resolved_name);
}

int32_t MemberFlagsOf(const Method* method) {
  return (method->flags & kMethodModifiers) | (method->is_constructor() ? kIsConstructor : kIsMethod) |
         (method->is_caller_sensitive ? kCallerSensitive : 0) | (method->is_hidden ? kHiddenMember : 0);
}

extern const NativeClass kMethodHandleNatives{"java/lang/invoke/MethodHandleNatives", kMethods};

}  // namespace coldbrew
