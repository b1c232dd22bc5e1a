// A thread's Java stack. It is a chain of activations, each a run of frames of one kind, newest first.
#pragma once
#include <cstdint>

#include "base/function_ref.h"
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// Lies on the interpreter's own stack, between the method's locals and its operands.
struct InterpreterFrame {
  InterpreterFrame* caller;  // The next older interpreter frame, in any activation.
  Method* method;
  const uint8_t* pc;  // The current instruction, whenever anyone else can look.
  Slot* locals;
  const void* handlers;  // The interpreter's dispatch table for this frame.
  Slot* sp;              // Past the top operand, likewise. An interpreted callee has taken the arguments.
  uint32_t locked;       // What a synchronized method has locked.
  bool is_entry;         // The oldest frame of its activation.
  bool is_trusted;       // The recorder's to use.
  bool is_replaced;      // Compiled code has taken over, and stands for it in stack walks.

  Slot* operands() { return reinterpret_cast<Slot*>(this + 1); }
  uint32_t bci() const { return static_cast<uint32_t>(pc - method->bytecode()); }
};

// What a frame pointer points at.
struct FrameRecord {
  const FrameRecord* caller;
  const uint8_t* return_address;
};

struct Activation {
  enum class Kind : uint8_t { kInterpreted, kCompiled, kNative };

  Activation(Thread& owner, Kind activation_kind) : thread(owner), previous(owner.activation), kind(activation_kind) {
    owner.activation = this;
  }
  ~Activation() { thread.activation = previous; }
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;

  Thread& thread;
  Activation* previous;
  Kind kind;
  Method* native = nullptr;
  // Its return address lies in the newest compiled frame. The run ends at a return address outside the cage.
  const FrameRecord* record = nullptr;
};

// Every function that compiled code calls, and that may throw, collect or walk the stack, begins with
//   CompiledExit exit(thread, __builtin_frame_address(0));
struct CompiledExit : Activation {
  CompiledExit(Thread& owner, const void* frame_address) : Activation(owner, Kind::kCompiled) {
    record = static_cast<const FrameRecord*>(frame_address);
  }
};

struct JavaFrame {
  static constexpr int32_t kNativeBci = -1;

  Method* method;
  int32_t bci;
};

// Visits frames from the newest, inlined and hidden ones included, until `visit` returns false.
// `thread` is the caller's own, or stopped.
using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;
void WalkStack(Thread& thread, FrameVisitor visit);

}  // namespace coldbrew
