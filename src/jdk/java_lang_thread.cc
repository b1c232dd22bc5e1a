#include <sched.h>
#include <sys/prctl.h>

#include "jdk/native_support.h"
#include "jdk/stack_trace.h"
#include "jdk/thread_dump.h"
#include "runtime/java_thread.h"
#include "runtime/monitor.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownClass thread_class("java/lang/Thread");
constinit KnownClass element_class("java/lang/StackTraceElement");

Object* CurrentThread(Thread& thread) { return thread.Decode(thread.java_thread); }
Object* CurrentCarrier(Thread& thread) { return thread.Decode(thread.carrier_thread); }
void SetCurrentThread(Thread& thread, Object* /*self*/, Object* current) { thread.java_thread = Compress(current); }
Object* ScopedValueCache(Thread& thread) { return thread.Decode(thread.scoped_value_cache); }
void SetScopedValueCache(Thread& thread, Object* cache) { thread.scoped_value_cache = Compress(cache); }

void Yield(Thread& thread) {
  thread.RunUnmanaged([] { sched_yield(); });
}

bool IsLockHeld(Thread& thread, Object* object) { return RequireNonNull(thread, object) && HoldsLock(thread, object); }

// The stack of a platform thread itself, or of a mounted virtual thread. The world is stopped.
Thread* FindStack(Thread& thread, Object* java_thread) {
  for (Thread* each : thread.isolate().threads().all()) {
    if (Compress(java_thread) == (each->continuation == nullptr ? each->carrier_thread : each->java_thread))
      return each;
  }
  return nullptr;
}

ObjectArray* GetStackTrace(Thread& thread, Object* self) {
  PinScope pins(thread);
  std::vector<JavaFrame> frames;
  bool is_alive = false;
  thread.isolate().threads().StopTheWorld(thread, [&] {
    Thread* target = FindStack(thread, self);
    is_alive = target != nullptr;
    if (is_alive) frames = CaptureVisibleFrames(*target, pins);
  });
  return is_alive ? NewStackTrace(thread, frames) : nullptr;
}

ObjectArray* DumpThreads(Thread& thread, ObjectArray* threads) {
  PinScope pins(thread);
  std::vector<std::vector<JavaFrame>> stacks(threads->length);
  thread.isolate().threads().StopTheWorld(thread, [&] {
    for (size_t i = 0; i < stacks.size(); ++i) {
      if (Thread* target = FindStack(thread, (*threads)[i])) stacks[i] = CaptureVisibleFrames(*target, pins);
    }
  });
  return BuildArray(thread, ArrayClassOf(thread, element_class.Get(thread)), stacks.size(),
                    [&](size_t i) { return NewStackTrace(thread, stacks[i]); });
}

ObjectArray* GetThreads(Thread& thread) {
  PinScope pins(thread);
  std::vector<Object*> threads = LivePlatformThreads(thread, pins);
  return BuildArray(thread, thread_class.Get(thread), threads.size(), [&](size_t i) { return threads[i]; });
}

// The first thread's name is the process's, which tools such as ps show.
void SetNativeName(Thread& thread, Object* self, String* name) {
  if (self == CurrentCarrier(thread) && self != thread.isolate().roots().main_thread) {
    prctl(PR_SET_NAME, ToUtf8(name).c_str());
  }
}

constexpr NativeMethod kThreadMethods[] = {
    kRegisterNatives,
    // Only needed by a VM that drops Thread.scopedValueBindings when it runs out of stack or memory.
    Bind<&Always<kNull>>("findScopedValueBindings"),
    Bind<&Ignore>("ensureMaterializedForStackWalk", kNone),
    Bind<&CurrentCarrier>("currentCarrierThread"),
    Bind<&CurrentThread>("currentThread"),
    Bind<&SetCurrentThread>("setCurrentThread"),
    Bind<&ScopedValueCache>("scopedValueCache"),
    Bind<&SetScopedValueCache>("setScopedValueCache"),
    Bind<&Yield>("yield0"),
    Bind<&SleepNanos>("sleepNanos0"),
    Bind<&StartThread>("start0"),
    Bind<&IsLockHeld>("holdsLock", kNone),
    Bind<&GetStackTrace>("getStackTrace0"),
    Bind<&DumpThreads>("dumpThreads"),
    Bind<&GetThreads>("getThreads"),
    Bind<&Ignore>("setPriority0", kNone),
    Bind<&Interrupt>("interrupt0"),
    Bind<&Ignore>("clearInterruptEvent", kNone),
    Bind<&SetNativeName>("setNativeName"),
};

int64_t NextThreadId(Thread& thread) {
  return __atomic_fetch_add(&thread.isolate().roots().next_thread_id, 1, __ATOMIC_RELAXED);
}

// The JDK's own code keeps the counter's address, which would not survive in an image.
constexpr NativeMethod kIdentifierMethods[] = {Bind<&Ignore>("<clinit>", kNone), Bind<&NextThreadId>("next", kNone)};

}  // namespace

extern const NativeClass kThreadNatives{"java/lang/Thread", kThreadMethods};
extern const NativeClass kThreadIdentifiersNatives{"java/lang/Thread$ThreadIdentifiers", kIdentifierMethods};

}  // namespace coldbrew
