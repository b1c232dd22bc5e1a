// Lets the image recorder watch, and veto, what Java code does at build time.
#pragma once
#include "runtime/frames.h"

namespace coldbrew {

// A veto is a pending exception and a false result.
class ExecutionObserver {
 public:
  virtual void OnEnter(Thread& thread, InterpreterFrame& frame) = 0;
  virtual bool BeforeInstruction(Thread& thread, InterpreterFrame& frame) = 0;
  virtual bool MayCatch(InterpreterFrame& frame) = 0;
  // Runs a native or built-in method, through `call` if it may.
  virtual RawValue CallNative(Thread& thread, Method* method, const Slot* arguments, FunctionRef<RawValue()> call) = 0;
  // Takes over the first use of a linked class that is not initialised. `run` runs its initialisers.
  virtual bool Initialize(Thread& thread, Class* klass, FunctionRef<bool()> run) = 0;
  // Before a bootstrap method runs, or a class loader other than the boot loader is asked for a class.
  virtual bool MayRunBootstrap(Thread& thread, Class* caller, uint16_t constant_index) = 0;
  virtual Class* LoadClass(Thread& thread, Loader* loader, std::string_view name) = 0;

 protected:
  ~ExecutionObserver() = default;
};

}  // namespace coldbrew
