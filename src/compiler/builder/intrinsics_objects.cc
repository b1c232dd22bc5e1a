// Objects, classes, threads, references and the hints of method handles.
#include "compiler/builder/intrinsics.h"
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

// The class that a constant mirror reflects, or null.
Class* ConstantClass(IntrinsicCall& call, Node* mirror) {
  return static_cast<Class*>(call.emit.ReflectedClass(mirror)->constant_object());
}

// Gives `if_false()` or `if_true()`, each built on its own side of a branch.
template <typename IfTrue, typename IfFalse>
Node* Choose(Emitter& emit, Node* condition, Odds odds, IfTrue if_true, IfFalse if_false) {
  Fork fork = emit.Branch(condition, odds);
  std::vector<Arrival> sides;
  auto build = [&](Path& path, auto value_of) {
    if (!path) return;
    emit.Resume(std::move(path));
    Node* value = value_of();
    sides.push_back({emit.Suspend(), {value}});
  };
  build(fork.if_true, if_true);
  build(fork.if_false, if_false);
  return emit.Merge(sides)[0];
}

bool GetClass(IntrinsicCall& call) { return call.Give(call.emit.MirrorOf(call.emit.ClassOf(call[0]))); }

bool IdentityHashCode(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  auto hash_of_object = [&] {
    Node* status = emit.LoadRaw(call[0], offsetof(HeapObject, status), BasicType::kInt);
    Node* hash = emit.Binary(lir::Op::kUnsignedShiftRight, status, emit.Int(kHashShift));
    return Choose(
        emit, emit.Compare(Condition::kNotEqual, hash, emit.Int(0)), kAlways, [&] { return hash; },
        [&] { return call.parser.CallRuntime(RuntimeEntry::kHashObject, Type::kI32, call.arguments); });
  };
  return call.Give(Choose(emit, emit.IsNotNull(call[0]), {}, hash_of_object, [&] { return emit.Int(0); }));
}

bool CloneObject(IntrinsicCall& call) {
  Node* copy = call.parser.CallRuntime(RuntimeEntry::kCloneObject, Type::kRef, call.arguments, call.method);
  copy->stamp = call.emit.StampOf(call[0]);
  return call.Give(copy);
}

bool IsInstance(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  if (Class* klass = ConstantClass(call, call[0])) {
    return call.Give(klass->is_primitive() ? emit.Int(0) : emit.InstanceOf(call[1], klass));
  }
  return call.Give(Choose(
      emit, emit.IsNotNull(call[1]), {},
      [&] { return emit.IsSubtype(emit.ClassOf(call[1]), emit.ReflectedClass(call[0])); },
      [&] { return emit.Int(0); }));
}

bool IsAssignableFrom(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  call.slow_path_throws = true;
  return !call.Guard(emit.IsNotNull(call[1])) ||
         call.Give(emit.IsSubtype(emit.ReflectedClass(call[1]), emit.ReflectedClass(call[0])));
}

bool GetSuperclass(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  Node* klass = emit.ReflectedClass(call[0]);
  Node* flags = emit.LoadFixed(klass, offsetof(Class, flags), BasicType::kChar);
  Node* is_class =
      emit.Compare(Condition::kEqual, emit.Binary(lir::Op::kAnd, flags, emit.Int(kAccInterface)), emit.Int(0));
  Node* super =
      emit.Select(is_class, emit.LoadFixed(klass, offsetof(Class, super), BasicType::kReference), emit.Null());
  return call.Give(
      Choose(emit, emit.IsNotNull(super), {}, [&] { return emit.MirrorOf(super); }, [&] { return emit.Null(); }));
}

bool IsHidden(IntrinsicCall& call) {
  Class* klass = ConstantClass(call, call[0]);
  return klass != nullptr && call.Give(call.emit.Int(klass->is_hidden ? 1 : 0));
}

bool AllocateInstance(IntrinsicCall& call) {
  Class* klass = ConstantClass(call, call[1]);
  if (klass == nullptr || klass->shape_kind != ShapeKind::kInstance) return false;
  if (klass->is_abstract() || klass->is_interface() || klass->is_primitive()) return false;
  return call.Give(call.parser.NewObject(klass));
}

bool NewArrayOf(IntrinsicCall& call) {
  Class* component = ConstantClass(call, call[0]);
  if (component != nullptr && component->array_class != nullptr) {
    call.slow_path_throws = true;
    return !call.Guard(call.emit.Compare(Condition::kGreaterEqual, call[1], call.emit.Int(0))) ||
           call.Give(call.parser.NewArray(component->array_class, call[1]));
  }
  Emitter& emit = call.emit;
  if (!call.Guard(emit.IsNotNull(call[0]))) return true;
  Node* array_class = emit.LoadRaw(emit.ReflectedClass(call[0]), offsetof(Class, array_class), BasicType::kReference);
  if (!call.Guard(emit.IsNotNull(array_class))) return true;
  Node* arguments[] = {array_class, call[1]};
  call.result = call.parser.CallRuntime(RuntimeEntry::kNewArray, Type::kRef, arguments, call.method);
  call.result->stamp.non_null = true;
  return true;
}

bool GetLength(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  call.slow_path_throws = true;
  if (!call.Guard(emit.IsNotNull(call[0]))) return true;
  Node* component = emit.LoadFixed(emit.ClassOf(call[0]), offsetof(Class, component), BasicType::kReference);
  return !call.Guard(emit.IsNotNull(component)) || call.Give(emit.ArrayLength(call[0]));
}

template <size_t kOffset, bool kIsThread>
bool ReadThread(IntrinsicCall& call) {
  call.result = call.emit.Append(Op::kLoadThread, Type::kRef);
  call.result->bits = kOffset;
  if (kIsThread) call.result->stamp = Stamp::InstanceOf(call.method->holder);
  return true;
}

bool OnSpinWait(IntrinsicCall& call) {
  call.emit.Append(Op::kSpinHint, Type::kVoid);
  return true;
}

bool KeepAlive(IntrinsicCall& call) {
  call.emit.Append(Op::kKeepAlive, Type::kVoid, {call[0]});
  return true;
}

bool RefersTo(IntrinsicCall& call) {
  Node* referent = call.emit.LoadRaw(call[0], kReferentOffset, BasicType::kReference);
  return call.Give(call.emit.Compare(Condition::kEqual, referent, call[1]));
}

template <Order kOrder>
bool Fence(IntrinsicCall& call) {
  call.emit.Fence(kOrder);
  return true;
}

bool IsCompileConstant(IntrinsicCall& call) {
  return call.Give(call.emit.Int(call[0]->is_constant() || call[0]->op == Op::kObject ? 1 : 0));
}

// A handle that is made before its class is initialised calls this, and then drops the call by changing its form. Code
// that has inlined the first form would call it for ever.
bool InitializeMemberHolder(IntrinsicCall& call) {
  Class* holder = call[0]->op == Op::kObject ? call.parser.runtime().HolderOfDirectHandle(call[0]->object) : nullptr;
  if (holder != nullptr) call.parser.CheckInitialized(holder);
  return holder != nullptr;
}

// Serves Unsafe.shouldBeInitialized0 and ensureClassInitialized0, which have nothing to do for an initialised class.
bool SkipIfInitialized(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  Node* state = emit.LoadRaw(emit.ReflectedClass(call[1]), offsetof(Class, init_state), BasicType::kBoolean);
  call.Guard(emit.Compare(Condition::kEqual, state, emit.Int(0)));
  return call.Give(emit.Int(0));
}

// Frames of reflection and of method handles do not count as callers, and are left to the stack walk.
bool GetCallerClass(IntrinsicCall& call) {
  const Scope* scope = call.parser.scope();
  if (!scope->method->is_caller_sensitive || scope->caller == nullptr) return false;
  const Method* caller = scope->caller->method;
  bool may_be_skipped = caller->is_hidden || caller->holder->is_hidden ||
                        (caller->holder->is_boot() && caller->holder->name->view().contains("/reflect/"));
  return !may_be_skipped && call.Give(call.emit.Object(caller->holder->mirror));
}

bool GiveFirstArgument(IntrinsicCall& call) { return call.Give(call[0]); }

constexpr std::string_view kClass = "java/lang/Class";
constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";

constexpr IntrinsicEntry kEntries[] = {
    {"java/lang/Object", "getClass", "", GetClass, true},
    {"java/lang/Object", "hashCode", "", IdentityHashCode, true},
    {"java/lang/Object", "clone", "", CloneObject, true},
    {"java/lang/System", "identityHashCode", "", IdentityHashCode},
    {kClass, "isInstance", "", IsInstance},
    {kClass, "isAssignableFrom", "", IsAssignableFrom},
    {kClass, "getSuperclass", "", GetSuperclass},
    {kClass, "isHidden", "", IsHidden},
    {"java/lang/reflect/Array", "newArray", "", NewArrayOf},
    {"java/lang/reflect/Array", "getLength", "", GetLength},
    {kThread, "currentThread", "", ReadThread<offsetof(Thread, java_thread), true>},
    {kThread, "currentCarrierThread", "", ReadThread<offsetof(Thread, carrier_thread), true>},
    {kThread, "scopedValueCache", "", ReadThread<offsetof(Thread, scoped_value_cache), false>},
    {kThread, "onSpinWait", "", OnSpinWait},
    {"java/lang/ref/Reference", "reachabilityFence", "", KeepAlive},
    {"java/lang/ref/Reference", "refersTo0", "", RefersTo},
    {"java/lang/ref/PhantomReference", "refersTo0", "", RefersTo},
    {kUnsafe, "allocateInstance", "", AllocateInstance},
    {kUnsafe, "shouldBeInitialized0", "", SkipIfInitialized},
    {kUnsafe, "ensureClassInitialized0", "", SkipIfInitialized},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "", GetCallerClass},
    {"java/lang/invoke/DirectMethodHandle", "ensureInitialized", "()V", InitializeMemberHolder},
    {kUnsafe, "loadFence", "", Fence<Order::kAcquire>},
    {kUnsafe, "storeFence", "", Fence<Order::kRelease>},
    {kUnsafe, "storeStoreFence", "", Fence<Order::kRelease>},
    {kUnsafe, "fullFence", "", Fence<Order::kVolatile>},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", IsCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", GiveFirstArgument},
};

}  // namespace

std::span<const IntrinsicEntry> ObjectIntrinsics() { return kEntries; }

}  // namespace coldbrew::hir
