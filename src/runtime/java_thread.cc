#include "runtime/java_thread.h"

#include "base/futex.h"
#include "base/os_thread.h"
#include "base/system.h"
#include "runtime/allocate.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/monitor.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constexpr const char* kThread = "java/lang/Thread";
constexpr const char* kFieldHolder = "java/lang/Thread$FieldHolder";
constinit KnownField<int64_t> kRunner{kThread, "eetop"};
constinit KnownField<bool> kInterrupted{kThread, "interrupted"};
constinit KnownField<Object*> kHolder{kThread, "holder"};
constinit KnownField<int32_t> kStatus{kFieldHolder, "threadStatus"};
constinit KnownField<bool> kDaemon{kFieldHolder, "daemon"};
constinit KnownField<int64_t> kStackSize{kFieldHolder, "stackSize"};
constinit KnownMethod kNewNamed{kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit KnownMethod kNewNumbered{kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"};
constinit KnownMethod kRun{kThread, "run"};
constinit KnownMethod kExit{kThread, "exit"};
constinit KnownMethod kDispatchUncaught{kThread, "dispatchUncaughtException"};
constinit KnownField<String*> kName{kThread, "name"};

// Thread.eetop of a thread that is alive but has no Thread yet.
constexpr int64_t kDeferred = 1;

struct ReferenceSignal : IsolateExtension {
  explicit ReferenceSignal(Isolate& /*isolate*/) {}
  std::atomic<uint32_t> generation = 0;
};

void SetStatus(Thread& thread, Object* java_thread, ThreadStatus status) {
  // The first thread is current before its constructor has run.
  if (Object* holder = java_thread == nullptr ? nullptr : kHolder.Of(thread, java_thread).get()) {
    kStatus.Of(thread, holder) = static_cast<int32_t>(status);
  }
}

void Tie(Thread& self, Thread& runner, Object* java_thread) {
  runner.java_thread = runner.carrier_thread = Compress(java_thread);
  kRunner.Of(self, java_thread) = reinterpret_cast<int64_t>(&runner);
  SetStatus(self, java_thread, ThreadStatus::kRunnable);
}

void* RunJavaThread(void* argument) {
  auto& thread = *static_cast<Thread*>(argument);
  thread.Bind();
  kRun.Call(thread, thread.Decode(thread.java_thread));
  EndJavaThread(thread);
  ThreadList& threads = thread.isolate().threads();
  bool is_daemon = thread.is_daemon;
  thread.Detach();
  if (!is_daemon) threads.RemoveNonDaemon();
  return nullptr;
}

Result<> Launch(Thread& thread, Object* java_thread) {
  Object* holder = kHolder.Of(thread, java_thread);
  bool is_daemon = kDaemon.Of(thread, holder);
  auto runner = Thread::Create(thread.isolate(), is_daemon, std::max<int64_t>(kStackSize.Of(thread, holder), 0));
  if (!runner) return std::unexpected(runner.error());
  ThreadList& threads = thread.isolate().threads();
  Tie(thread, **runner, java_thread);
  if (!is_daemon) threads.AddNonDaemon();
  Result<> started = StartOsThread((*runner)->native_stack_bytes(), RunJavaThread, *runner);
  if (!started) {
    kRunner.Of(thread, java_thread) = 0;
    kStatus.Of(thread, holder) = 0;
    (*runner)->Detach();
    if (!is_daemon) threads.RemoveNonDaemon();
  }
  return started;
}

}  // namespace

Deadline Deadline::InNanos(int64_t nanos) {
  int64_t now = MonotonicNanoseconds();
  return nanos >= INT64_MAX - now ? Never() : Deadline(now + nanos);
}

Deadline Deadline::InMillis(int64_t millis) {
  constexpr int64_t kNanosPerMilli = 1'000'000;
  return millis >= INT64_MAX / kNanosPerMilli ? Never() : InNanos(std::max<int64_t>(millis, 0) * kNanosPerMilli);
}

bool Deadline::Sleep(Thread& thread, Blocker blocker) const {
  if (end_ == INT64_MAX) return thread.Sleep(-1, blocker), true;
  int64_t left = end_ - MonotonicNanoseconds();
  if (left > 0) thread.Sleep(left, blocker);
  return left > 0;
}

void SetThreadStatus(Thread& thread, ThreadStatus status) {
  SetStatus(thread, thread.Decode(thread.carrier_thread), status);
}

void StartThread(Thread& thread, Object* java_thread) {
  if (thread.isolate().is_recording()) {
    kRunner.Of(thread, java_thread) = kDeferred;
    SetStatus(thread, java_thread, ThreadStatus::kRunnable);
    Append(thread, thread.isolate().roots().deferred_threads, java_thread);
  } else if (Result<> started = Launch(thread, java_thread); !started) {
    thread.Throw(kOutOfMemoryError, "unable to create native thread: {}", started.error().message);
  }
}

void StartDeferredThreads(Thread& thread) {
  Ref<MetaRefs<Object>>& list = thread.isolate().roots().deferred_threads;
  MetaRefs<Object>* deferred = list;
  if (deferred == nullptr || thread.isolate().is_recording()) return;
  if (list.CompareAndExchange(deferred, nullptr) != deferred) return;
  for (Object* java_thread : *deferred) {
    if (Result<> started = Launch(thread, java_thread); !started) {
      Log("coldbrew: cannot start the thread \"{}\": {}", ToUtf8(kName.Of(thread, java_thread)),
          started.error().message);
    }
  }
}

void AdoptJavaThread(Thread& thread, Object* java_thread) { Tie(thread, thread, java_thread); }

bool CreateJavaThread(Thread& thread, Object* group, std::string_view name) {
  if (group == nullptr) group = thread.isolate().roots().main_group;
  Object* java_thread = Instantiate(thread, kRun.Get(thread)->holder);
  if (java_thread == nullptr) return false;
  // The constructor asks for the current thread.
  AdoptJavaThread(thread, java_thread);
  if (name.empty()) {
    Call(thread, kNewNumbered.Get(thread), java_thread, group, nullptr);
  } else if (String* text = NewString(thread, name)) {
    Call(thread, kNewNamed.Get(thread), java_thread, group, text);
  }
  if (thread.has_exception()) return false;
  kDaemon.Of(thread, kHolder.Of(thread, java_thread)) = thread.is_daemon;
  SetThreadStatus(thread, ThreadStatus::kRunnable);
  return true;
}

void EndJavaThread(Thread& thread) {
  Object* java_thread = thread.Decode(thread.carrier_thread);
  if (Object* uncaught = thread.TakeException()) kDispatchUncaught.Call(thread, java_thread, uncaught);
  if (Object* again = thread.TakeException()) {
    Log("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"", again->klass()->JavaName(),
        ToUtf8(kName.Of(thread, java_thread)));
  }
  kExit.Call(thread, java_thread);
  thread.pending_exception = 0;
  // JNI code may have left monitors locked.
  while (thread.lock_top != thread.lock_bottom()) MonitorExit(thread, thread.Decode(thread.lock_top[-1]));
  ObjectLock lock(thread, java_thread);
  SetThreadStatus(thread, ThreadStatus::kTerminated);
  kRunner.Of(thread, java_thread) = 0;
  thread.java_thread = thread.carrier_thread = 0;
  MonitorNotifyAll(thread, java_thread);
}

Thread* ThreadOf(Thread& thread, Object* java_thread) {
  int64_t runner = kRunner.Of(thread, java_thread);
  return runner == kDeferred ? nullptr : reinterpret_cast<Thread*>(runner);
}

void RedirectWakes(Thread& runner) {
  kRunner.Of(runner, runner.Decode(runner.carrier_thread)) = reinterpret_cast<int64_t>(&runner);
}

bool IsInterrupted(Thread& thread) {
  return std::atomic_ref(kInterrupted.Of(thread, thread.Decode(thread.carrier_thread)));
}

bool TakeInterrupt(Thread& thread) {
  return std::atomic_ref(kInterrupted.Of(thread, thread.Decode(thread.carrier_thread))).exchange(false);
}

void Interrupt(Thread& thread, Object* java_thread) { Unpark(thread, java_thread); }

void Unpark(Thread& thread, Object* java_thread) {
  if (java_thread == nullptr) return;
  if (kRunner.Of(thread, java_thread) == kDeferred) StartDeferredThreads(thread);
  VmLock lock(thread, thread.isolate().threads().mutex());
  if (Thread* runner = ThreadOf(thread, java_thread)) {
    runner->park_permit = true;
    runner->Wake();
  }
}

void SleepNanos(Thread& thread, int64_t nanos) {
  if (nanos < 0) return thread.Throw(kIllegalArgumentException, "nanosecond timeout value out of range"), void();
  Deadline deadline = Deadline::InNanos(nanos);
  SetThreadStatus(thread, ThreadStatus::kSleeping);
  while (!IsInterrupted(thread) && deadline.Sleep(thread)) {
  }
  SetThreadStatus(thread, ThreadStatus::kRunnable);
  if (TakeInterrupt(thread)) thread.Throw(kInterruptedException, "sleep interrupted");
}

void Park(Thread& thread, bool is_absolute, int64_t time) {
  if (thread.park_permit.exchange(false) || time < 0 || (is_absolute && time == 0)) return;
  Deadline deadline = Deadline::Never();
  if (time != 0) deadline = is_absolute ? Deadline::InMillis(time - WallClockMillis()) : Deadline::InNanos(time);
  SetThreadStatus(thread, time == 0 ? ThreadStatus::kParked : ThreadStatus::kTimedParked);
  while (!thread.park_permit && !IsInterrupted(thread) && deadline.Sleep(thread)) {
  }
  thread.park_permit = false;
  SetThreadStatus(thread, ThreadStatus::kRunnable);
}

void WaitForPendingReferences(Thread& thread) {
  std::atomic<uint32_t>& generation = thread.isolate().Extension<ReferenceSignal>().generation;
  for (uint32_t seen = generation; thread.isolate().roots().pending_references == nullptr; seen = generation) {
    thread.RunUnmanaged([&] { FutexWait(generation, seen); });
  }
}

void NotifyPendingReferences(Thread& thread) {
  StartDeferredThreads(thread);
  std::atomic<uint32_t>& generation = thread.isolate().Extension<ReferenceSignal>().generation;
  ++generation;
  FutexWakeAll(generation);
}

}  // namespace coldbrew
