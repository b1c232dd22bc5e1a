// The constants and call sites that java.lang.invoke resolves for the VM.
#include "base/check.h"
#include "classfile/attributes.h"
#include "classfile/constant_type.h"
#include "runtime/access.h"
#include "runtime/allocate.h"
#include "runtime/boxing.h"
#include "runtime/class_builder.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/observer.h"
#include "runtime/resolve.h"
#include "runtime/resolve_internal.h"

namespace coldbrew {
namespace {

constexpr const char* kNatives = "java/lang/invoke/MethodHandleNatives";
constinit KnownMethod kFindMethodType{kNatives, "findMethodHandleType"};
constinit KnownMethod kLinkHandleConstant{kNatives, "linkMethodHandleConstant"};
constinit KnownMethod kLinkDynamicConstant{kNatives, "linkDynamicConstant"};
constinit KnownMethod kLinkCallSite{kNatives, "linkCallSite"};
constinit KnownMethod kLinkMethod{kNatives, "linkMethod"};
constinit KnownClass kMethodHandle{"java/lang/invoke/MethodHandle"};
constinit KnownField<Object*> kResolvedName{"java/lang/invoke/MemberName", "method"};
constinit KnownField<Method*> kTarget{"java/lang/invoke/ResolvedMethodName", "vmtarget"};

// In the order of HandlePrimitive.
constexpr std::string_view kPrimitiveNames[] = {
    "", "invokeBasic", "linkToStatic", "linkToSpecial", "linkToVirtual", "linkToInterface", "linkToNative"};

Mirror* MirrorOfDescriptor(Thread& thread, Class* from, std::string_view descriptor) {
  Class* klass = LoadClassOfDescriptor(thread, from->loader, descriptor);
  return klass != nullptr && CheckClassAccess(thread, from, klass) ? klass->mirror.get() : nullptr;
}

Object* MethodTypeOf(Thread& thread, Class* from, std::string_view descriptor) {
  ObjectArray* parameters = NewObjectArray(thread, thread.isolate().roots().mirror_class, ParameterCount(descriptor));
  if (parameters == nullptr) return nullptr;
  Ref<Object>* next = parameters->begin();
  for (std::string_view parameter : Parameters(descriptor)) {
    *next++ = MirrorOfDescriptor(thread, from, parameter);
    if (thread.has_exception()) return nullptr;
  }
  Mirror* result = MirrorOfDescriptor(thread, from, ReturnDescriptor(descriptor));
  return result == nullptr ? nullptr : kFindMethodType.Call<Object*>(thread, result, parameters);
}

Object* TypeOf(Thread& thread, Class* from, std::string_view descriptor) {
  return descriptor[0] == '(' ? MethodTypeOf(thread, from, descriptor) : MirrorOfDescriptor(thread, from, descriptor);
}

Object* ResolveMethodHandle(Thread& thread, Class* from, uint16_t index) {
  MethodHandleRef handle = from->constants().method_handle(index);
  MemberRef member = from->constants().member_ref(handle.member_index);
  // The member comes first, so that a missing one is reported before a missing class in its descriptor.
  bool exists = handle.kind <= MethodHandleKind::kPutStatic
                    ? ResolveFieldReference(thread, from, handle.member_index) != nullptr
                    : ResolveMethodReference(thread, from, handle.member_index) != nullptr;
  Class* named = exists ? ResolveClass(thread, from, member.class_index) : nullptr;
  Object* type = named == nullptr ? nullptr : TypeOf(thread, from, member.descriptor);
  String* name = type == nullptr ? nullptr : InternString(thread, member.name);
  if (name == nullptr) return nullptr;
  return kLinkHandleConstant.Call<Object*>(thread, from->mirror, static_cast<int32_t>(handle.kind), named->mirror, name,
                                           type);
}

// What both kinds of dynamic constant hand to their bootstrap method.
struct Bootstrap {
  Object* method = nullptr;
  String* name = nullptr;
  Object* type = nullptr;
  ObjectArray* arguments = nullptr;

  [[nodiscard]] bool Resolve(Thread& thread, Class* from, uint16_t index) {
    ExecutionObserver* observer = thread.isolate().hooks.observer;
    if (!thread.CheckStack() || (observer != nullptr && !observer->MayRunBootstrap(thread, from, index))) return false;
    DynamicRef reference = from->constants().dynamic(index);
    BootstrapMethod bootstrap = GetBootstrapMethod(from->constants(), from->attributes, reference.bootstrap_index);
    method = ResolveConstant(thread, from, bootstrap.method_handle_index);
    if (method != nullptr) name = InternString(thread, reference.name);
    if (name != nullptr) type = TypeOf(thread, from, reference.descriptor);
    if (type != nullptr)
      arguments = NewObjectArray(thread, thread.isolate().roots().object_class, bootstrap.arguments.size());
    for (int32_t i = 0; !thread.has_exception() && i < arguments->length; ++i) {
      (*arguments)[i] = ResolveConstant(thread, from, bootstrap.arguments[i]);
    }
    return !thread.has_exception();
  }
};

MetaRefs<Object>* ResolveDynamicConstant(Thread& thread, Class* from, uint16_t index) {
  Bootstrap bootstrap;
  if (!bootstrap.Resolve(thread, from, index)) return nullptr;
  auto* value = kLinkDynamicConstant.Call<Object*>(thread, from->mirror, bootstrap.method, bootstrap.name,
                                                   bootstrap.type, bootstrap.arguments);
  if (thread.has_exception()) return nullptr;
  auto* holder = NewMetaRefs<Object>(thread, 1);
  (*holder)[0] = value;
  return holder;
}

// `link` is given the array that receives the appendix, and returns a MemberName.
LinkedCall* Link(Thread& thread, FunctionRef<Object*(ObjectArray*)> link) {
  ObjectArray* appendix = NewObjectArray(thread, thread.isolate().roots().object_class, 1);
  Object* member_name = appendix == nullptr ? nullptr : link(appendix);
  if (member_name == nullptr) return nullptr;
  auto* call = NewMeta<LinkedCall>(thread);
  call->target = MethodOfMemberName(thread, member_name);
  call->appendix = (*appendix)[0];
  return Initialize(thread, call->target->holder) ? call : nullptr;
}

uint32_t SiteOf(const Method* from, const uint8_t* pc) { return static_cast<uint32_t>(pc - from->class_file->begin()); }

}  // namespace

Object* ResolveConstant(Thread& thread, Class* from, uint16_t index) {
  ConstantPool pool = from->constants();
  auto once = [&](auto&& resolve) { return ResolveOnce<Object>(thread, from, index, resolve); };
  switch (pool.tag(index)) {
    case ConstantTag::kString: return once([&] { return InternString(thread, pool.string(index)); });
    case ConstantTag::kMethodType: return once([&] { return MethodTypeOf(thread, from, pool.method_type(index)); });
    case ConstantTag::kMethodHandle: return once([&] { return ResolveMethodHandle(thread, from, index); });
    case ConstantTag::kClass: {
      Class* klass = ResolveClass(thread, from, index);
      return klass == nullptr ? nullptr : klass->mirror.get();
    }
    case ConstantTag::kDynamic: {
      auto* holder = ResolveOnce<MetaRefs<Object>>(thread, from, index,
                                                   [&] { return ResolveDynamicConstant(thread, from, index); });
      return holder == nullptr ? nullptr : (*holder)[0].get();
    }
    default:
      CB_CHECK(TypeOfConstant(pool, index) != BasicType::kReference);
      return Box(thread, TypeOfConstant(pool, index), LoadConstant(thread, from, index));
  }
}

RawValue LoadConstant(Thread& thread, Class* from, uint16_t index) {
  ConstantPool pool = from->constants();
  BasicType type = TypeOfConstant(pool, index);
  if (type != BasicType::kReference && pool.tag(index) != ConstantTag::kDynamic) {
    return SlotCount(type) == 2 ? ToRaw(pool.long_value(index)) : ToRaw(pool.int_value(index));
  }
  Object* value = ResolveConstant(thread, from, index);
  return type == BasicType::kReference || value == nullptr ? ToRaw(value) : Unbox(thread, value);
}

LinkedCall* FindCallSite(const Method* from, const uint8_t* pc) {
  auto* call = static_cast<LinkedCall*>((*from->resolved)[LoadBigEndian16(pc + 1)].get());
  while (call != nullptr && call->site != SiteOf(from, pc)) call = call->next;
  return call;
}

LinkedCall* ResolveCallSite(Thread& thread, Method* from, const uint8_t* pc) {
  if (LinkedCall* linked = FindCallSite(from, pc)) return linked;
  Class* holder = from->holder;
  uint32_t site = SiteOf(from, pc);
  if (RepeatFailure(thread, holder, kCallSiteKeys + site)) return nullptr;
  uint16_t index = LoadBigEndian16(pc + 1);
  LinkedCall* call = Link(thread, [&](ObjectArray* appendix) -> Object* {
    Bootstrap bootstrap;
    if (!bootstrap.Resolve(thread, holder, index)) return nullptr;
    return kLinkCallSite.Call<Object*>(thread, holder->mirror, bootstrap.method, bootstrap.name, bootstrap.type,
                                       bootstrap.arguments, appendix);
  });
  if (call == nullptr) return RememberFailure(thread, holder, kCallSiteKeys + site);
  call->site = site;
  Ref<HeapObject>& head = (*from->resolved)[index];
  do {
    call->next = static_cast<LinkedCall*>(head.get());
    if (LinkedCall* rival = FindCallSite(from, pc)) return rival;
  } while (head.CompareAndExchange(call->next, call) != call->next);
  return call;
}

Meta* LinkPolymorphicCall(Thread& thread, Class* from, Method* declared, std::string_view descriptor) {
  HandlePrimitive primitive = HandlePrimitiveNamed(declared->name->view());
  if (primitive != HandlePrimitive::kNone) return HandlePrimitiveFor(thread, primitive, descriptor);
  return Link(thread, [&](ObjectArray* appendix) -> Object* {
    Object* type = MethodTypeOf(thread, from, descriptor);
    String* name = type == nullptr ? nullptr : InternString(thread, declared->name->view());
    if (name == nullptr) return nullptr;
    return kLinkMethod.Call<Object*>(thread, from->mirror, static_cast<int32_t>(MethodHandleKind::kInvokeVirtual),
                                     declared->holder->mirror, name, type, appendix);
  });
}

HandlePrimitive HandlePrimitiveNamed(std::string_view name) {
  const auto* found = std::ranges::find(kPrimitiveNames, name);
  return static_cast<HandlePrimitive>(found == std::end(kPrimitiveNames) ? 0 : found - kPrimitiveNames);
}

uint32_t HashOfHandlePrimitive(const HeapObject* method) {
  return static_cast<const Method*>(method)->name->hash ^ static_cast<const Method*>(method)->descriptor->hash;
}

Method* HandlePrimitiveFor(Thread& thread, HandlePrimitive primitive, std::string_view descriptor) {
  auto erase = [](std::string_view type) -> std::string_view {
    BasicType basic = BasicTypeOf(type);
    if (basic == BasicType::kReference) return "Ljava/lang/Object;";
    return basic != BasicType::kVoid && SizeOf(basic) < 4 ? "I" : type;
  };
  std::string erased = "(";
  for (std::string_view parameter : Parameters(descriptor)) erased += erase(parameter);
  (erased += ')') += erase(ReturnDescriptor(descriptor));

  auto* method = NewMeta<Method>(thread);
  bool is_static = primitive != HandlePrimitive::kInvokeBasic;
  method->handle_primitive = primitive;
  method->flags = kAccNative | kAccSynthetic | kAccFinal | (is_static ? kAccStatic : 0);
  method->dispatch = is_static ? Dispatch::kStatic : Dispatch::kDirect;
  method->is_hidden = true;
  method->holder = kMethodHandle.Get(thread);
  method->name = InternSymbol(thread, kPrimitiveNames[static_cast<size_t>(primitive)]);
  method->descriptor = InternSymbol(thread, erased);
  DescribeArguments(thread, method);
  return thread.isolate().roots().handle_primitives->FindOrAdd<Method>(
      thread, HashOfHandlePrimitive(method), HashOfHandlePrimitive,
      [&](Method* other) {
        return other->handle_primitive == primitive && other->descriptor == method->descriptor.get();
      },
      [method] { return method; });
}

Method* MethodOfMemberName(Thread& thread, Object* member_name) {
  return kTarget.Of(thread, kResolvedName.Of(thread, member_name));
}

}  // namespace coldbrew
