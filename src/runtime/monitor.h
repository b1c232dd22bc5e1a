// Java monitors. An object has only two bits for them: the owner is the thread whose lock stack lists it, and
// threads that wait are queued outside the heap, by address, which their own stacks keep pinned.
//
// Compiled code may do the common cases itself:
//   enter: if lock_top < lock_end and a compare-and-swap sets kLockedBit, push the reference;
//   exit:  if lock_top[-1] is the plain reference and a compare-and-swap clears kLockedBit while
//          kContendedBit is clear, pop it.
#pragma once
#include "runtime/thread.h"

namespace coldbrew {

// The object is not null. Entering is a safepoint, and never throws.
void MonitorEnter(Thread& thread, Object* object);
// Throws IllegalMonitorStateException, as do the three below.
void MonitorExit(Thread& thread, Object* object);
// Forever if `millis` is zero. Throws InterruptedException.
void MonitorWait(Thread& thread, Object* object, int64_t millis);
void MonitorNotify(Thread& thread, Object* object);
void MonitorNotifyAll(Thread& thread, Object* object);
bool HoldsLock(const Thread& thread, const Object* object);

int32_t IdentityHash(Thread& thread, Object* object);

class ObjectLock {
 public:
  ObjectLock(Thread& thread, Object* object) : thread_(thread), object_(object) { MonitorEnter(thread, object); }
  ~ObjectLock() { MonitorExit(thread_, object_); }
  ObjectLock(const ObjectLock&) = delete;
  ObjectLock& operator=(const ObjectLock&) = delete;

 private:
  Thread& thread_;
  Object* object_;
};

}  // namespace coldbrew
