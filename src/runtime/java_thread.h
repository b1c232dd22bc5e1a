// The life of a java.lang.Thread: starting, blocking, interrupting and ending.
#pragma once
#include <string_view>

#include "runtime/thread.h"

namespace coldbrew {

// The values of Thread.holder.threadStatus.
enum class ThreadStatus : int32_t {  // NOLINT(performance-enum-size)
  kTerminated = 0x002,
  kRunnable = 0x005,
  kSleeping = 0x0E1,
  kWaiting = 0x191,
  kTimedWaiting = 0x1A1,
  kParked = 0x291,
  kTimedParked = 0x2A1,
  kBlocked = 0x401,
};
void SetThreadStatus(Thread& thread, ThreadStatus status);

// Thread.start0(). While an image is recorded the thread is only noted, in Roots::deferred_threads.
void StartThread(Thread& thread, Object* java_thread);
void StartDeferredThreads(Thread& thread);
// Makes an existing java.lang.Thread the current one, alive and runnable.
void AdoptJavaThread(Thread& thread, Object* java_thread);
// Makes one for an attached thread. A null group is the main thread's, and an empty name a numbered one.
[[nodiscard]] bool CreateJavaThread(Thread& thread, Object* group, std::string_view name);
// Reports a pending exception as uncaught, runs Thread.exit() and wakes those who join the thread.
void EndJavaThread(Thread& thread);

// The thread that runs `java_thread`, or null. Hold ThreadList::mutex(), or stop the world, while using it.
Thread* ThreadOf(Thread& thread, Object* java_thread);
// Makes `runner` that thread for its carrier, as a continuation is mounted or unmounted.
void RedirectWakes(Thread& runner);

// When a timed wait ends.
class Deadline {
 public:
  static Deadline Never() { return Deadline(INT64_MAX); }
  static Deadline InNanos(int64_t nanos);
  static Deadline InMillis(int64_t millis);
  // Thread::Sleep for the time that is left. False if there is none.
  bool Sleep(Thread& thread, Blocker blocker = Blocker::kOther) const;

 private:
  explicit Deadline(int64_t end) : end_(end) {}
  int64_t end_;
};

bool IsInterrupted(Thread& thread);
// Clears the current thread's interrupt flag and says whether it was set.
bool TakeInterrupt(Thread& thread);
// The natives of the same names. `park` is Unsafe's, with its two meanings of time.
void Interrupt(Thread& thread, Object* java_thread);
void SleepNanos(Thread& thread, int64_t nanos);
void Park(Thread& thread, bool is_absolute, int64_t time);
void Unpark(Thread& thread, Object* java_thread);

// Blocks until Roots::pending_references is not null.
void WaitForPendingReferences(Thread& thread);
void NotifyPendingReferences(Thread& thread);

}  // namespace coldbrew
