// Frames: entering, leaving and unwinding them. Interpreted calls do not use the native stack; a callee's first
// locals are the top of its caller's operands.
#include "interpreter/interpreter.h"

#include "classfile/code.h"
#include "interpreter/dispatch.h"
#include "runtime/boxing.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/method_profile.h"
#include "runtime/monitor.h"
#include "runtime/observer.h"
#include "runtime/resolve.h"
#include "runtime/tiering.h"

namespace coldbrew {
namespace interpreter {
namespace {

// Beyond max_stack: an appendix, and the upper half of a result that is written whole.
constexpr size_t kSpareSlots = 2;

Slot* EndOf(InterpreterFrame* frame) { return frame->operands() + frame->method->max_stack + kSpareSlots; }

// Null if there is no room.
[[gnu::always_inline]] inline InterpreterFrame* PushFrame(Thread& thread, Method* method, Slot* locals, bool is_entry,
                                                          size_t allowance = 0) {
  auto address = AlignUp(reinterpret_cast<uintptr_t>(locals + method->max_locals), alignof(InterpreterFrame));
  auto* frame = reinterpret_cast<InterpreterFrame*>(address);  // NOLINT(performance-no-int-to-ptr)
  if (frame->operands() + method->max_stack + kSpareSlots > thread.interpreter_stack_limit + (allowance / sizeof(Slot)))
      [[unlikely]] {
    return nullptr;
  }
  *frame = {.caller = thread.frame,
            .method = method,
            .pc = method->bytecode(),
            .locals = locals,
            .handlers = method->profile.bits() == 0 ? &kPlainTable : &kProfilingTable,
            .sp = frame->operands(),
            .is_entry = is_entry};
  return thread.frame = frame;
}

InterpreterFrame* PushFrameOrThrow(Thread& thread, Method* method, Slot* locals, bool is_entry) {
  InterpreterFrame* frame = PushFrame(thread, method, locals, is_entry);
  if (frame == nullptr) frame = PushFrame(thread, method, locals, is_entry, thread.StackAllowance());
  return frame != nullptr ? frame : thread.ThrowStackOverflow();
}

Slot* FreeSlots(const Thread& thread) {
  return thread.frame == nullptr ? thread.interpreter_stack : EndOf(thread.frame);
}

// Counts a call. While an image is recorded no budget is ever granted, so every call comes here.
[[gnu::noinline]] void OnBudgetSpent(Thread& thread, Method* method) {
  const IsolateHooks& hooks = thread.isolate().hooks;
  if (hooks.observer != nullptr) return;
  if (hooks.tiering == nullptr) {
    method->hotness_budget = INT32_MAX;
  } else {
    hooks.tiering->OnHotCall(thread, method);
  }
}

// What is left to do, for a few methods, once the frame exists.
void Begin(Thread& thread, InterpreterFrame* frame) {
  Method* method = frame->method;
  if (MethodProfile* profile = method->profile) profile->invocations += profile->invocations != UINT32_MAX ? 1 : 0;
  if (ExecutionObserver* observer = thread.isolate().hooks.observer) {
    frame->handlers = &kObservedTable;
    observer->OnEnter(thread, *frame);
  }
  if (method->is_synchronized()) {
    frame->locked = method->is_static() ? method->holder->mirror.bits() : frame->locals[0];
    MonitorEnter(thread, thread.Decode(frame->locked));
  }
}

void Unlock(Thread& thread, InterpreterFrame* frame) {
  if (frame->locked != 0) MonitorExit(thread, thread.Decode(std::exchange(frame->locked, 0)));
}

// Takes up `frame` at `pc` and `sp`.
[[gnu::always_inline]] inline CB_HANDLER(Continue) {
  locals = frame->locals;
  table = static_cast<const HandlerTable*>(frame->handlers);
  resolved = frame->method->resolved->begin();
  CB_DISPATCH();
}

uint32_t CallLength(const uint8_t* pc) { return Opcode{*pc} >= Opcode::kInvokeinterface ? 5 : 3; }

// The frame's handler for the pending exception, or null. Resolving a catch type may replace the exception.
const uint8_t* FindHandler(Thread& thread, InterpreterFrame* frame) {
  Method* method = frame->method;
  Code code = method->code();
  if (frame->is_replaced || code.handler_count() == 0) return nullptr;
  ExecutionObserver* observer = thread.isolate().hooks.observer;
  if (observer != nullptr && !observer->MayCatch(*frame)) return nullptr;
  for (size_t i = 0; i < code.handler_count(); ++i) {
    ExceptionHandler handler = code.handler(i);
    if (!handler.Covers(frame->bci())) continue;
    if (handler.catch_type_index != 0) {
      Object* exception = thread.TakeException();
      Class* type = ResolveClass(thread, method->holder, handler.catch_type_index);
      if (type == nullptr) continue;
      thread.Throw(exception);
      if (!exception->klass()->IsSubtypeOf(type)) continue;
    }
    if (MethodProfile* profile = method->profile) profile->caught()[handler.handler_bci] = 1;
    return code.bytecode + handler.handler_bci;
  }
  return nullptr;
}

// Any call but that of a plain interpreted method.
[[gnu::noinline]] CB_HANDLER(CallSlow) {
  auto* callee = static_cast<Method*>(operand);
  Slot* arguments = sp - callee->argument_slots;
  Save(frame, pc, sp);
  HandlePrimitive primitive = callee->handle_primitive;
  if (primitive != HandlePrimitive::kNone && primitive != HandlePrimitive::kLinkToNative) {
    operand = SelectHandleTarget(thread, callee, arguments);
    if (operand == nullptr) CB_GO(Unwind);
    if (primitive != HandlePrimitive::kInvokeBasic) --sp;
    CB_GO(CallMethod);
  }
  if (callee->runs_bytecode() && !callee->is_compiled()) {
    thread.Poll();
    if (callee->hotness_budget <= 0) OnBudgetSpent(thread, callee);
    if (!callee->is_compiled()) {
      if (callee->hotness_budget > 0) --callee->hotness_budget;
      InterpreterFrame* pushed = PushFrameOrThrow(thread, callee, arguments, false);
      if (pushed == nullptr) CB_GO(Unwind);
      frame->sp = arguments;
      frame = pushed;
      Begin(thread, frame);
      pc = frame->pc;
      sp = frame->sp;
      CB_GO(Continue);
    }
  }
  RawValue result = Invoke(thread, callee, arguments);
  if (thread.has_exception()) CB_GO(Unwind);
  sp = arguments;
  PushValue(sp, callee->return_type, result);
  CB_NEXT(CallLength(pc));
}

template <int kSlots>
[[gnu::noinline]] CB_HANDLER(UnlockAndReturn) {
  Save(frame, pc, sp);
  Unlock(thread, frame);
  if (thread.has_exception()) CB_GO(Unwind);
  CB_GO(Return<kSlots>);
}

// There is no room to resume these frames, so they end as if their outermost call had overflowed the stack.
Thrown AbandonFrames(Thread& thread, InterpreterFrame* outside, std::span<const ResumedFrame> frames) {
  thread.frame = outside;
  for (const ResumedFrame& resumed : frames) {
    if (resumed.locked != 0) MonitorExit(thread, thread.Decode(resumed.locked));
  }
  return thread.ThrowStackOverflow();
}

RawValue Run(Thread& thread, Handler first) {
  InterpreterFrame* frame = thread.frame;
  return first(frame->pc, frame->sp, nullptr, frame, thread, nullptr, thread.cage, nullptr, nullptr);
}

}  // namespace

CB_HANDLER(CallMethod) {
  auto* callee = static_cast<Method*>(operand);
  if (callee->hotness_budget <= 0 || callee->is_compiled() || !callee->runs_bytecode() || callee->is_synchronized() ||
      callee->profile.bits() != 0 || thread.poll_requested.load(std::memory_order_relaxed) != 0) {
    CB_GO(CallSlow);
  }
  Slot* arguments = sp - callee->argument_slots;
  InterpreterFrame* pushed = PushFrame(thread, callee, arguments, false);
  if (pushed == nullptr) [[unlikely]] {
    CB_GO(CallSlow);
  }
  --callee->hotness_budget;
  Save(frame, pc, arguments);
  frame = pushed;
  pc = frame->pc;
  sp = frame->sp;
  CB_GO(Continue);
}

template <int kSlots>
CB_HANDLER(Return) {
  if (frame->locked != 0) [[unlikely]] {
    CB_GO(UnlockAndReturn<kSlots>);
  }
  RawValue result = 0;
  std::memcpy(&result, sp - kSlots, kSlots * sizeof(Slot));
  thread.frame = frame->caller;
  if (frame->is_entry) return result;
  frame = frame->caller;
  pc = frame->pc + CallLength(frame->pc);
  std::memcpy(frame->sp, &result, kSlots * sizeof(Slot));
  sp = frame->sp + kSlots;
  CB_GO(Continue);
}

template CB_HANDLER(Return<0>);
template CB_HANDLER(Return<1>);
template CB_HANDLER(Return<2>);

CB_HANDLER(ReturnInt) {
  BasicType type = frame->method->return_type;
  if (type == BasicType::kBoolean) {
    sp[-1] &= 1;
  } else if (type != BasicType::kInt) {
    sp[-1] = LoadValue(sp - 1, type);
  }
  CB_GO(Return<1>);
}

CB_HANDLER(Unwind) {
  while (true) {
    frame->sp = frame->operands();
    pc = FindHandler(thread, frame);
    if (pc != nullptr) break;
    Unlock(thread, frame);
    thread.frame = frame->caller;
    if (frame->is_entry) return 0;
    frame = frame->caller;
  }
  sp = frame->operands();
  Push(sp, std::exchange(thread.pending_exception, 0));
  CB_GO(Continue);
}

CB_HANDLER(ThrowNull) {
  Save(frame, pc, sp);
  thread.Throw(kNullPointerException);
  CB_GO(Unwind);
}

CB_HANDLER(ThrowBounds) {
  Save(frame, pc, sp);
  ThrowIndexOutOfBounds(thread, Read<int32_t>(sp - 1), static_cast<Array*>(operand)->length);
  CB_GO(Unwind);
}

CB_HANDLER(LoopSlow) {
  Save(frame, pc, sp);
  thread.Poll();
  Method* method = frame->method;
  const IsolateHooks& hooks = thread.isolate().hooks;
  if (method->hotness_budget > 0) CB_DISPATCH();
  if (hooks.observer != nullptr || hooks.tiering == nullptr) {
    method->hotness_budget = hooks.observer != nullptr ? 0 : INT32_MAX;
    CB_DISPATCH();
  }
  // The result lands above the operands: a handler may not hand out the address of a local before a tail call.
  auto* result = reinterpret_cast<RawValue*>(sp);
  if (!hooks.tiering->OnHotLoop(thread, *frame, result)) {
    if (method->profile != nullptr) frame->handlers = &kProfilingTable;
    CB_GO(Continue);
  }
  if (thread.has_exception()) CB_GO(Unwind);
  int slots = SlotCount(method->return_type);
  sp += slots;
  CB_GO(slots == 0 ? Return<0> : (slots == 1 ? Return<1> : Return<2>));
}

}  // namespace interpreter

using namespace interpreter;  // NOLINT(google-build-using-namespace)

RawValue Interpret(Thread& thread, Method* method, const Slot* arguments) {
  if (method->hotness_budget <= 0) OnBudgetSpent(thread, method);
  if (method->is_compiled()) return Invoke(thread, method, arguments);
  if (method->hotness_budget > 0) --method->hotness_budget;
  InterpreterFrame* frame = PushFrameOrThrow(thread, method, FreeSlots(thread), true);
  if (frame == nullptr) return 0;
  for (size_t i = 0; i < method->argument_slots; ++i) frame->locals[i] = arguments[i];
  Activation activation(thread, Activation::Kind::kInterpreted);
  Begin(thread, frame);
  return Run(thread, Continue);
}

RawValue ResumeInInterpreter(Thread& thread, std::span<const ResumedFrame> frames) {
  InterpreterFrame* outside = thread.frame;
  for (const ResumedFrame& resumed : frames) {
    InterpreterFrame* frame = PushFrame(thread, resumed.method, FreeSlots(thread), thread.frame == outside);
    if (frame == nullptr) return AbandonFrames(thread, outside, frames);
    std::fill(std::ranges::copy(resumed.locals, frame->locals).out, frame->locals + resumed.method->max_locals, 0);
    frame->sp = std::ranges::copy(resumed.operands, frame->operands()).out;
    frame->pc += resumed.bci;
    frame->locked = resumed.locked;
  }
  Activation activation(thread, Activation::Kind::kInterpreted);
  return Run(thread, thread.has_exception() ? Unwind : Continue);
}

RawValue RunInPlaceOf(Thread& /*thread*/, InterpreterFrame& frame, FunctionRef<RawValue()> compiled) {
  frame.is_replaced = true;
  return compiled();
}

}  // namespace coldbrew
