// The bytecode interpreter, and the ways between it and compiled code in the middle of a method.
#pragma once
#include <span>

#include "base/function_ref.h"
#include "runtime/frames.h"

namespace coldbrew {

// Runs a method's bytecode from its start.
RawValue Interpret(Thread& thread, Method* method, const Slot* arguments);

// One frame of an activation that compiled code has given up.
struct ResumedFrame {
  Method* method;
  uint32_t bci;
  std::span<const Slot> locals;    // Up to max_locals; the rest are zero.
  std::span<const Slot> operands;  // Bottom first.
  uint32_t locked;                 // What a synchronized method has locked, to be released when it ends; or zero.
};

// Finishes frames given outermost first, and returns the outermost one's result. The innermost runs the
// instruction at its bci, or dispatches the pending exception there if there is one. Each other frame is at a
// call whose arguments are already popped. The values are copied before the first safepoint.
RawValue ResumeInInterpreter(Thread& thread, std::span<const ResumedFrame> frames);

// On-stack replacement: runs `compiled` with `frame`, the newest one, hidden from stack walks.
RawValue RunInPlaceOf(Thread& thread, InterpreterFrame& frame, FunctionRef<RawValue()> compiled);

}  // namespace coldbrew
