// The stack of a jdk.internal.vm.Continuation, and so of a virtual thread. It has a Thread of its own, which owns its
// monitors and moves with it from carrier to carrier. While that Thread runs, the carrier's is unmanaged.
#pragma once
#include <cstdint>

#include "runtime/thread.h"

namespace coldbrew {

class Continuation {
 public:
  // Continuation.enterSpecial: starts or resumes `object`, and returns when it yields or ends.
  static void Run(Thread& carrier, Object* object, bool is_virtual_thread);
  // Null before it starts and after it ends.
  static Continuation* Of(Thread& thread, Object* object);

  Thread& thread() const { return *thread_; }
  bool is_virtual_thread() const { return is_virtual_thread_; }

  // Returns to the carrier, and comes back when it is run again. It must not be pinned.
  void Yield();

  // Thread::Sleep for a virtual thread at a monitor: frees the carrier meanwhile, or returns false if it cannot.
  bool TrySleepUnmounted(int64_t nanos, Blocker blocker);
  // The other half, from Thread::Wake.
  void ScheduleWake();
  // Blocks until some virtual threads have been woken, and returns them chained through VirtualThread.next.
  static Object* TakeWoken(Thread& thread);

  uint32_t critical_sections = 0;  // Continuation.pin() less unpin().

 private:
  friend class Continuations;

  static Continuation* Create(Thread& carrier, Object* object, bool is_virtual_thread);
  [[noreturn]] static void Start(Continuation* self);
  void Mount(Thread& carrier);
  void Unmount(Thread& carrier);

  Thread* thread_ = nullptr;
  Object* object_ = nullptr;  // Until it starts.
  uint8_t* memory_ = nullptr;
  void* own_stack_pointer_ = nullptr;
  void* carrier_stack_pointer_ = nullptr;
  uint32_t index_ = 0;  // Among all of the isolate's.
  bool is_virtual_thread_ = false;
  bool is_done_ = false;
  bool is_mounted_ = false;
  bool may_see_young_objects_ = false;
};

}  // namespace coldbrew
