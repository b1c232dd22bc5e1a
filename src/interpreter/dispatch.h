// Each instruction is a function that ends by tail-calling the next one's, with the interpreter's whole state in
// argument registers. Whatever needs a real call is a handler of its own, so the common ones have no prologue.
#pragma once
#include "classfile/opcodes.h"
#include "runtime/frames.h"
#include "runtime/invoke.h"

namespace coldbrew::interpreter {

struct HandlerTable;

// `operand` passes a resolved field, method or class from one handler to the next.
#define CB_STATE                                                                                                 \
  const uint8_t *pc, Slot *sp, Slot *locals, InterpreterFrame *frame, Thread &thread, const HandlerTable *table, \
      uint8_t *cage, const Ref<HeapObject>*resolved, HeapObject *operand
#define CB_HANDLER(name) __attribute__((preserve_none)) RawValue name(CB_STATE)
#define CB_GO(...) \
  [[clang::musttail]] return (__VA_ARGS__)(pc, sp, locals, frame, thread, table, cage, resolved, operand)
#define CB_DISPATCH() CB_GO(table->handlers[*pc])
#define CB_NEXT(length) \
  pc += (length);       \
  CB_DISPATCH()

using Handler = RawValue(__attribute__((preserve_none)) *)(CB_STATE);

struct HandlerTable {
  Handler handlers[256];
};

// A frame runs on the second table while its method has a profile, and on the third while an image is recorded.
extern const HandlerTable kPlainTable;
extern const HandlerTable kProfilingTable;
extern const HandlerTable kObservedTable;

// Dispatches the pending exception at frame->pc.
CB_HANDLER(Unwind);
// These throw at `pc`. ThrowBounds takes the array as the operand and the index from the top of the stack.
CB_HANDLER(ThrowNull);
CB_HANDLER(ThrowBounds);
// Calls the method `operand`, whose arguments are on the stack.
CB_HANDLER(CallMethod);
// Runs the rest of a loop's backward branch, which has arrived at `pc`, when a poll or the compiler is due.
CB_HANDLER(LoopSlow);
// Returns the top kSlots of the stack. ReturnInt first narrows them to the method's type.
template <int kSlots>
CB_HANDLER(Return);
CB_HANDLER(ReturnInt);

inline void Save(InterpreterFrame* frame, const uint8_t* pc, Slot* sp) {
  frame->pc = pc;
  frame->sp = sp;
}

// References are handled as their 32 bits.
template <typename T>
T Read(const Slot* slot) {
  return LoadUnaligned<T>(slot);
}

template <typename T>
T Pop(Slot*& sp) {
  sp -= kSlotsOf<T>;
  return Read<T>(sp);
}

template <typename T>
void Push(Slot*& sp, T value) {
  StoreUnaligned(sp, value);
  sp += kSlotsOf<T>;
}

inline void PushValue(Slot*& sp, BasicType type, RawValue value) {
  StoreUnaligned(sp, value);
  sp += SlotCount(type);
}

inline uint16_t Index(const uint8_t* pc) { return LoadBigEndian16(pc + 1); }

}  // namespace coldbrew::interpreter
