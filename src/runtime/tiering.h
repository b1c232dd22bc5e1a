// What the runtime asks of the layer that compiles code and knows where it lies.
#pragma once
#include "runtime/frames.h"

namespace coldbrew {

class Tiering {
 public:
  // The method's hotness_budget has run out, on entry. A budget of zero is a method's first call.
  // Sets a new budget, and may give the method a profile or compiled code.
  virtual void OnHotCall(Thread& thread, Method* method) = 0;

  // Likewise, in a loop: `frame.pc` is the target of a backward branch. Returns true if it has run the rest
  // of the activation as compiled code, leaving `*result` or a pending exception. The frame is off the stack
  // for that time (see RunInPlaceOf in interpreter.h); a synchronized method's lock stays the interpreter's to release.
  virtual bool OnHotLoop(Thread& thread, InterpreterFrame& frame, RawValue* result) = 0;

  // Visits the Java frames, innermost first, of the compiled call that returns to this cage offset.
  // Returns false if `visit` did.
  virtual bool VisitCompiledFrames(Isolate& isolate, uint32_t return_offset, FrameVisitor visit) = 0;

  // For tests that steer the JIT.
  virtual bool MayCompile(Method* method) = 0;
  virtual void CompileNow(Thread& thread, Method* method) = 0;
  virtual void Exclude(Method* method) = 0;
  virtual void Discard(Method* method) = 0;

 protected:
  ~Tiering() = default;
};

}  // namespace coldbrew
