// Calls: finding their targets from types, the class hierarchy, profiles and constant method handles.
#include <algorithm>

#include "classfile/constant_pool.h"
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

// Below this many executions a call is kept small rather than fast.
constexpr double kWarmExecutions = 20;
// Below this many, a guard and its fallback are not worth their bytes in stored code.
constexpr double kGuardedExecutions = 150;
// The share of a site's receivers that earns a class a guard: if its target is inlined, and if it is only called.
constexpr double kShareToInline = 0.2;
constexpr double kShareToCall = 0.7;

bool HasShapeOf(const Method* method, std::span<Node* const> arguments, Type result) {
  return TypeOf(method->return_type) == result &&
         std::ranges::equal(method->shape->view(), arguments, {}, TypeOfShape, &Node::type);
}

bool IsCallable(const Method* target) { return target != nullptr && !target->is_abstract() && !target->is_conflict; }

// An abstract class has no table for its interfaces' methods.
Method* SelectIn(const Class* klass, Method* method) {
  if (method->dispatch == Dispatch::kVirtual || !klass->is_abstract() || klass->is_array())
    return klass->Select(method);
  for (; klass != nullptr; klass = klass->super) {
    Method* found = klass->FindMethod(method->name->view(), method->descriptor->view());
    if (found != nullptr) return found->is_static() ? nullptr : found;
  }
  return nullptr;
}

// guardWithTest wraps its targets to keep them from being inlined until they have run, and then changes the wrapper's
// form, which code that has inlined the old one would never see.
Node* WithoutCountingWrapper(Emitter& emit, Node* handle) {
  Class* klass = handle->op == Op::kObject ? handle->stamp.klass : nullptr;
  if (klass == nullptr || klass->name->view() != "java/lang/invoke/MethodHandleImpl$CountingWrapper") return handle;
  return emit.LoadField(handle, klass->FindField("target"));
}

}  // namespace

void Parser::PopArguments(std::string_view descriptor, bool has_receiver, Invocation& call) {
  call.arguments.resize(ParameterCount(descriptor) + (has_receiver ? 1 : 0));
  for (size_t i = call.arguments.size(); i-- > 0;) call.arguments[i] = Pop();
  call.result_type = TypeOf(ReturnType(descriptor));
  if (has_receiver) CheckNull(call.arguments[0]);
}

void Parser::ParseInvoke(Instruction at) {
  Invocation call = {.executions = ExecutionsOfCall()};
  call.honours_force_inline = is_forced_ || call.executions >= kWarmExecutions;
  if (StartInvocation(at, call)) return FinishInvocation(at, call);
  ExitUnlinked();
}

bool Parser::StartInvocation(Instruction at, Invocation& call) {
  const Opcode opcode = at.opcode();
  const bool is_dynamic = opcode == Opcode::kInvokedynamic;
  const ConstantPool pool = method_->holder->constants();
  std::string_view descriptor =
      is_dynamic ? pool.dynamic(at.constant_index()).descriptor : pool.member_ref(at.constant_index()).descriptor;
  if (LinkedCall* linked = runtime_.ResolvedLinkedCall(method_, at)) {
    PopArguments(descriptor, !is_dynamic, call);
    if (linked->appendix != nullptr) call.arguments.push_back(emit_.Object(linked->appendix));
    // Lambdas and VarHandles fold to next to nothing, but concatenations do not.
    call.honours_force_inline |= !is_dynamic || !descriptor.ends_with(")Ljava/lang/String;");
    CallDirect(linked->target, call);
    return true;
  }
  if (is_dynamic) {
    if (options_.speculation == Speculation::kFull) return false;
    PopArguments(descriptor, false, call);
    CallUnlinkedSite(at, call);
    return true;
  }
  Method* method = runtime_.ResolvedMethod(method_, at);
  if (method == nullptr) return false;
  if (method->is_static()) CheckInitialized(method->holder);
  PopArguments(descriptor, !method->is_static(), call);
  call.may_exit = true;
  opcode == Opcode::kInvokestatic || opcode == Opcode::kInvokespecial ? CallDirect(method, call)
                                                                      : CallVirtual(method, call);
  return true;
}

// The appendix is passed whether or not there is one, since the caller pops the arguments.
void Parser::CallUnlinkedSite(Instruction at, Invocation& call) {
  Node* site[] = {emit_.Object(method_), emit_.Int(static_cast<int32_t>(at.bci()))};
  Node* linked = CallRuntime(RuntimeEntry::kLinkCallSite, Type::kRef, site);
  call.arguments.push_back(emit_.LoadRaw(linked, offsetof(LinkedCall, appendix), BasicType::kReference));
  EmitCall(emit_.LoadFixed(linked, offsetof(LinkedCall, target), BasicType::kReference), nullptr, call);
}

void Parser::FinishInvocation(Instruction at, Invocation& call) {
  if (call.outcomes.empty()) return;
  // A test of the result is repeated for each outcome, most of which decide it.
  Instruction next = at.next();
  bool tests_result = next.bci() < block_->end && call.result_type != Type::kVoid &&
                      (IsBetween(next.opcode(), Opcode::kIfeq, Opcode::kIfle) ||
                       IsBetween(next.opcode(), Opcode::kIfnull, Opcode::kIfnonnull));
  bool passes_result_on = next.bci() < block_->end && next.is_return() && lock_ == nullptr;
  if (!tests_result && !passes_result_on) {
    for (Node* result : emit_.Merge(call.outcomes)) Push(result);
    return;
  }
  bci_ = next.bci();
  const std::vector<Node*> slots = slots_;
  for (Arrival& outcome : call.outcomes) {
    emit_.Resume(std::move(outcome.path));
    slots_ = slots;
    for (Node* result : outcome.values) Push(result);
    ParseInstruction(next);
  }
}

void Parser::AddOutcome(Invocation& call, Node* result) {
  Arrival& outcome = call.outcomes.emplace_back(emit_.Suspend());
  if (call.result_type != Type::kVoid) outcome.values = {result};
}

void Parser::EmitCall(Node* target, const Method* declared, Invocation& call) {
  Node* node = emit_.graph().NewNode(Op::kCall, call.result_type, call.arguments);
  node->inputs.insert(node->inputs.begin(), target);
  if (declared != nullptr) {
    Class* klass = runtime_.DeclaredClass(declared->holder, ReturnDescriptor(declared->descriptor->view()));
    node->stamp = Stamp::Of(declared->return_type).And(Stamp::InstanceOf(klass));
  }
  AppendThrowing(node);
  emit_.ForgetMutableMemory();
  AddOutcome(call, node);
}

void Parser::CallDirect(Method* target, Invocation& call) {
  if (target->handle_primitive != HandlePrimitive::kNone) return CallHandlePrimitive(target, call);
  if (TryIntrinsic(target, call)) return;
  ShouldInline(target, call) ? Inline(target, call) : EmitCall(emit_.Object(target), target, call);
}

Node* Parser::SelectTarget(Method* method, Node* receiver) {
  Node* klass = emit_.ClassOf(receiver);
  if (method->dispatch == Dispatch::kVirtual) {
    return emit_.LoadFixed(klass, Class::VtableOffset() + sizeof(Ref<Method>) * method->table_index,
                           BasicType::kReference);
  }
  Expression lookup = {.op = Op::kInterfaceTarget, .type = Type::kRef, .first = klass, .object = method};
  Check(lookup);
  return emit_.Find(lookup);
}

// Goes on where the guard fails, if it can.
void Parser::CallGuarded(Node* condition, Odds odds, Method* target, Invocation& call) {
  Fork fork = emit_.Branch(condition, odds);
  if (fork.if_true) {
    emit_.Resume(std::move(fork.if_true));
    CallDirect(target, call);
  }
  emit_.Resume(std::move(fork.if_false));
  if (fork.if_false && odds.if_false == 0 && call.may_exit && options_.speculation == Speculation::kFull)
    Exit(call.arguments);
}

void Parser::CallVirtual(Method* method, Invocation& call) {
  if (method->dispatch != Dispatch::kVirtual && method->dispatch != Dispatch::kInterface)
    return CallDirect(method, call);
  Node* receiver = call.arguments[0];
  Stamp stamp = emit_.StampOf(receiver);
  // The target in the most specific class that the receiver is known to have.
  Method* likely = method;
  if (stamp.klass != nullptr && !stamp.klass->is_interface() && IsLinked(stamp.klass) &&
      stamp.klass->IsSubtypeOf(method->holder)) {
    likely = SelectIn(stamp.klass, method);
    // An interface's method that is not public in the class must fail.
    bool is_legal = IsCallable(likely) && (method->dispatch == Dispatch::kVirtual || (likely->flags & kAccPublic) != 0);
    if (is_legal && (stamp.exact || stamp.klass->is_array() || (likely->flags & kAccFinal) != 0)) {
      return CallDirect(likely, call);
    }
    if (is_legal && method->dispatch == Dispatch::kInterface && likely->dispatch == Dispatch::kVirtual) method = likely;
    if (!is_legal) likely = method;
  }
  if (options_.speculation == Speculation::kFull || call.executions >= kGuardedExecutions) {
    bool is_unique = IsCallable(likely) && !likely->is_overridden && !likely->holder->is_interface();
    bool is_monomorphic = call.may_exit && CountAt(bci_) != 0 && CountAt(bci_ + 1) == 0 && CountAt(bci_ + 2) == 0;
    // An exact class helps the callee's own calls, unless the code must last for receivers that training never saw.
    if (is_unique && !(is_monomorphic && options_.speculation == Speculation::kFull && !likely->holder->has_subclass)) {
      CallGuarded(emit_.Compare(Condition::kEqual, emit_.IsOverridden(likely, receiver), emit_.Int(0)), kAlways, likely,
                  call);
    } else if (call.may_exit && profile_ != nullptr) {
      CallProfiledReceivers(method, call);
    }
  }
  if (emit_.is_reachable()) EmitCall(SelectTarget(method, receiver), method, call);
}

void Parser::CallProfiledReceivers(Method* method, Invocation& call) {
  struct Receiver {
    Class* klass;
    Method* target;
    uint64_t count;
  };
  Node* object = call.arguments[0];
  Class* known = emit_.StampOf(object).klass;
  uint64_t remaining = CountAt(bci_ + MethodProfile::kTypeRows);
  std::vector<Receiver> receivers;
  for (uint32_t row = 0; row < MethodProfile::kTypeRows; ++row) {
    Class* klass = (*profile_->types.get())[bci_ + row];
    if (klass != nullptr && known != nullptr && !klass->IsSubtypeOf(known)) continue;
    uint32_t count = CountAt(bci_ + row);
    remaining += count;
    if (klass == nullptr || count == 0 || !IsLinked(klass) || !klass->IsSubtypeOf(method->holder)) continue;
    Method* target = klass->Select(method);
    if (IsCallable(target) && (method->dispatch == Dispatch::kVirtual || (target->flags & kAccPublic) != 0)) {
      receivers.push_back({klass, target, count});
    }
  }
  if (receivers.size() == 2 && receivers[1].count > receivers[0].count) std::swap(receivers[0], receivers[1]);
  const auto total = static_cast<double>(remaining);
  const double executions = call.executions;
  // Classes that share a target share a guard, which tests the target and so admits their like too.
  bool shares_target =
      receivers.size() == 2 && receivers[0].target == receivers[1].target && method->dispatch == Dispatch::kVirtual;
  if (shares_target) {
    receivers[0].count += receivers[1].count;
    receivers.pop_back();
  }
  for (const Receiver& receiver : receivers) {
    double share = static_cast<double>(receiver.count) / total;
    bool is_last = receiver.count == remaining;
    call.executions = executions * share;
    bool saves_much = method->dispatch == Dispatch::kInterface || ShouldInline(receiver.target, call);
    if (!emit_.is_reachable() || (share < (saves_much ? kShareToInline : kShareToCall) && !(is_last && saves_much)))
      break;
    remaining -= receiver.count;
    Node* condition =
        shares_target ? emit_.Compare(Condition::kEqual, SelectTarget(method, object), emit_.Object(receiver.target))
                      : emit_.Compare(Condition::kEqual, emit_.ClassOf(object), emit_.Object(receiver.klass));
    uint64_t misses = total < options_.mature_count ? remaining + 1 : remaining;
    CallGuarded(condition, {static_cast<uint32_t>(receiver.count / 4 + 1), static_cast<uint32_t>((misses + 3) / 4)},
                receiver.target, call);
  }
}

void Parser::CallHandlePrimitive(Method* primitive, Invocation& call) {
  const HandlePrimitive kind = primitive->handle_primitive;
  if (kind == HandlePrimitive::kLinkToNative) return EmitCall(emit_.Object(primitive), nullptr, call);
  const bool is_basic = kind == HandlePrimitive::kInvokeBasic;
  const bool dispatches = kind == HandlePrimitive::kLinkToVirtual || kind == HandlePrimitive::kLinkToInterface;
  if (is_basic) call.arguments[0] = WithoutCountingWrapper(emit_, call.arguments[0]);
  Node* selector = is_basic ? call.arguments.front() : call.arguments.back();
  Method* target = nullptr;
  if (HeapObject* object = selector->constant_object()) {
    target = is_basic ? runtime_.EntryOfHandle(object) : runtime_.MethodOfMember(object);
  }
  std::span<Node* const> passed = std::span(call.arguments).first(call.arguments.size() - (is_basic ? 0 : 1));
  if (target != nullptr && !HasShapeOf(target, passed, call.result_type)) target = nullptr;
  if (target == nullptr && dispatches) return EmitCall(emit_.Object(primitive), nullptr, call);

  call.may_exit = false;
  call.arguments.resize(passed.size());
  if (!is_basic && kind != HandlePrimitive::kLinkToStatic) CheckNull(call.arguments[0]);
  if (target != nullptr) return dispatches ? CallVirtual(target, call) : CallDirect(target, call);
  auto follow = [&](const char* holder, const char* name) {
    CheckNull(selector);
    selector = emit_.LoadField(selector, runtime_.BootField(holder, name));
  };
  if (is_basic) {
    follow("java/lang/invoke/MethodHandle", "form");
    follow("java/lang/invoke/LambdaForm", "vmentry");
  }
  follow("java/lang/invoke/MemberName", "method");
  follow("java/lang/invoke/ResolvedMethodName", "vmtarget");
  EmitCall(selector, nullptr, call);
}

}  // namespace coldbrew::hir
