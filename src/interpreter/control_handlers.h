// Branches, switches, and choosing the target of a call.
#pragma once
#include "classfile/bytecode.h"
#include "interpreter/object_handlers.h"

namespace coldbrew::interpreter {

template <bool kProfiles>
void Count(const InterpreterFrame* frame, const uint8_t* cell) {
  if constexpr (kProfiles) frame->method->profile->Count(cell - frame->method->bytecode());
}

// True if LoopSlow is due.
inline bool SpendOnLoop(const Thread& thread, Method* method) {
  return --method->hotness_budget <= 0 || thread.poll_requested.load(std::memory_order_relaxed) != 0;
}

#define CB_JUMP(distance)                                           \
  int32_t jump = (distance);                                        \
  pc += jump;                                                       \
  if (jump <= 0 && SpendOnLoop(thread, frame->method)) [[unlikely]] \
    CB_GO(LoopSlow);                                                \
  CB_DISPATCH()

inline int32_t ReadWord(const uint8_t* bytes) { return static_cast<int32_t>(LoadBigEndian32(bytes)); }

inline constexpr auto kEqual = [](int32_t left, int32_t right) { return left == right; };
inline constexpr auto kUnequal = [](int32_t left, int32_t right) { return left != right; };
inline constexpr auto kLess = [](int32_t left, int32_t right) { return left < right; };
inline constexpr auto kAtLeast = [](int32_t left, int32_t right) { return left >= right; };
inline constexpr auto kGreater = [](int32_t left, int32_t right) { return left > right; };
inline constexpr auto kAtMost = [](int32_t left, int32_t right) { return left <= right; };

// With one operand, the other is zero.
template <auto kHolds, int kOperands, bool kProfiles>
CB_HANDLER(Branch) {
  sp -= kOperands;
  if (!kHolds(Read<int32_t>(sp), kOperands == 2 ? Read<int32_t>(sp + 1) : 0)) {
    Count<kProfiles>(frame, pc + 1);
    CB_NEXT(3);
  }
  Count<kProfiles>(frame, pc);
  CB_JUMP(static_cast<int16_t>(Index(pc)));
}

// A subroutine's return address is a bytecode index.
template <int kLength, bool kIsSubroutine, bool kProfiles>
CB_HANDLER(Goto) {
  Count<kProfiles>(frame, pc);
  if constexpr (kIsSubroutine) Push<Slot>(sp, pc + kLength - frame->method->bytecode());
  CB_JUMP(kLength == 3 ? static_cast<int16_t>(Index(pc)) : ReadWord(pc + 1));
}

inline CB_HANDLER(ReturnFromSubroutine) {
  pc = frame->method->bytecode() + locals[pc[1]];
  CB_DISPATCH();
}

template <bool kIsDense, bool kProfiles>
CB_HANDLER(Switch) {
  const uint8_t* bytecode = frame->method->bytecode();
  const uint8_t* words = bytecode + AlignUp(static_cast<size_t>(pc + 1 - bytecode), 4);
  const uint8_t* chosen = words;
  auto key = Pop<int32_t>(sp);
  if constexpr (kIsDense) {
    int64_t low = ReadWord(words + 4);
    if (key >= low && key <= ReadWord(words + 8)) chosen = words + 12 + (4 * (key - low));
  } else {
    for (ptrdiff_t low = 0, high = ReadWord(words + 4); low < high;) {
      ptrdiff_t middle = (low + high) / 2;
      const uint8_t* pair = words + 8 + (8 * middle);
      if (ReadWord(pair) == key) chosen = pair + 4;
      if (ReadWord(pair) < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
  }
  Count<kProfiles>(frame, chosen);
  CB_JUMP(ReadWord(chosen));
}

inline CB_HANDLER(Wide) {
  Opcode opcode{pc[1]};
  Slot* local = locals + Index(pc + 1);
  if (opcode == Opcode::kIinc) {
    *local += static_cast<int16_t>(Index(pc + 3));
    CB_NEXT(6);
  }
  if (opcode == Opcode::kRet) {
    pc = frame->method->bytecode() + *local;
    CB_DISPATCH();
  }
  bool loads = opcode <= Opcode::kAload;
  int kind = opcode - (loads ? Opcode::kIload : Opcode::kIstore);
  int slots = kind % 2 == 1 ? 2 : 1;  // The kinds are int, long, float, double and reference.
  if (!loads) sp -= slots;
  for (int i = 0; i < slots; ++i) (loads ? sp[i] : local[i]) = loads ? local[i] : sp[i];
  if (loads) sp += slots;
  CB_NEXT(4);
}

inline CB_HANDLER(Athrow) {
  if (sp[-1] == 0) CB_GO(ThrowNull);
  Save(frame, pc, sp);
  thread.pending_exception = sp[-1];
  CB_GO(Unwind);
}

// The LinkedCall is the operand.
inline CB_HANDLER(CallLinked) {
  const auto* call = static_cast<LinkedCall*>(operand);
  if (call->appendix.bits() != 0) Push(sp, call->appendix.bits());
  operand = call->target;
  if (Opcode{*pc} != Opcode::kInvokedynamic && sp[-call->target->argument_slots] == 0) CB_GO(ThrowNull);
  CB_GO(CallMethod);
}

[[gnu::noinline]] inline CB_HANDLER(ThrowUnimplemented) {
  Save(frame, pc, sp);
  auto* method = static_cast<Method*>(operand);
  SelectTarget(thread, method, thread.Decode(sp[-method->argument_slots]));
  CB_GO(Unwind);
}

// The resolved method is the operand.
template <Opcode kOpcode, bool kProfiles>
[[gnu::always_inline]] inline CB_HANDLER(SelectCallee) {
  auto* method = static_cast<Method*>(operand);
  if constexpr (kOpcode == Opcode::kInvokestatic) {
    Count<kProfiles>(frame, pc);
  } else {
    Slot receiver = sp[-method->argument_slots];
    if (receiver == 0) [[unlikely]] {
      CB_GO(ThrowNull);
    }
    if constexpr (kOpcode == Opcode::kInvokespecial) {
      Count<kProfiles>(frame, pc);
      operand = SelectSpecial(frame->method->holder, method);
    } else {
      const Class* klass = DecompressNonNull<Object>(cage, receiver)->klass();
      if constexpr (kProfiles) frame->method->profile->CountType(pc - frame->method->bytecode(), Compress(klass));
      Method* selected = klass->Select(method);
      if (selected == nullptr) [[unlikely]] {
        CB_GO(ThrowUnimplemented);
      }
      operand = selected;
    }
  }
  CB_GO(CallMethod);
}

template <Opcode kOpcode, bool kProfiles>
[[gnu::noinline]] CB_HANDLER(InvokeSlow) {
  Save(frame, pc, sp);
  Meta* call = ResolveCall(thread, frame->method->holder, Index(pc), *pc);
  if (call == nullptr) CB_GO(Unwind);
  operand = call;
  if (call->meta_kind() == MetaKind::kLinkedCall) {
    Count<kProfiles>(frame, pc);
    CB_GO(CallLinked);
  }
  if (kOpcode == Opcode::kInvokestatic && !Initialize(thread, static_cast<Method*>(call)->holder)) CB_GO(Unwind);
  CB_GO(SelectCallee<kOpcode, kProfiles>);
}

template <Opcode kOpcode, bool kProfiles>
CB_HANDLER(InvokeInstruction) {
  constexpr bool kStatic = kOpcode == Opcode::kInvokestatic;
  auto* method = Resolved<Method>(cage, resolved, Index(pc));
  if (method == nullptr || method->meta_kind() != MetaKind::kMethod || method->is_static() != kStatic ||
      (kStatic && !method->holder->is_initialized())) [[unlikely]] {
    CB_GO(InvokeSlow<kOpcode, kProfiles>);
  }
  operand = method;
  CB_GO(SelectCallee<kOpcode, kProfiles>);
}

template <bool kProfiles>
CB_HANDLER(InvokeDynamic) {
  Save(frame, pc, sp);
  operand = ResolveCallSite(thread, frame->method, pc);
  if (operand == nullptr) CB_GO(Unwind);
  Count<kProfiles>(frame, pc);
  CB_GO(CallLinked);
}

}  // namespace coldbrew::interpreter
