// The thread bean.
#include <pthread.h>

#include <ctime>

#include "jdk/native_support.h"
#include "jdk/stack_trace.h"
#include "jdk/thread_dump.h"
#include "runtime/java_thread.h"
#include "runtime/monitor.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constexpr const char* kThread = "java/lang/Thread";
constexpr const char* kSynchronizer = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
constinit KnownClass thread_class(kThread);
constinit KnownMethod all_threads(kThread, "getThreads");
constinit KnownField<int64_t> thread_id(kThread, "tid");
constinit KnownField<Object*> thread_holder(kThread, "holder");
constinit KnownField<Object*> park_blocker(kThread, "parkBlocker");
constinit KnownField<ThreadStatus> holder_status("java/lang/Thread$FieldHolder", "threadStatus");
constinit KnownClass synchronizer_class(kSynchronizer);
constinit KnownField<Object*> synchronizer_owner(kSynchronizer, "exclusiveOwnerThread");
constinit KnownClass info_class("java/lang/management/ThreadInfo");
constinit KnownMethod new_info(
    "java/lang/management/ThreadInfo", "<init>",
    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
    "[Ljava/lang/Object;[I[Ljava/lang/Object;)V");

// One thread, as it was while the world stood still.
struct Snapshot {
  Object* java_thread = nullptr;
  ThreadStatus status;
  Object* lock = nullptr;  // What it waits for.
  Object* lock_owner = nullptr;
  std::vector<JavaFrame> frames;
  std::vector<Object*> monitors;
};

ThreadStatus StatusOf(Thread& thread, Object* java_thread) {
  return holder_status.Of(thread, thread_holder.Of(thread, java_thread));
}

// A thread in Object.wait() keeps the entry on its lock stack, but not the lock.
bool Owns(const Thread& stopped, const Object* monitor) {
  return stopped.blocked_on != monitor && HoldsLock(stopped, monitor);
}

Snapshot TakeSnapshot(Thread& thread, Object* java_thread, size_t max_depth, PinScope& pins) {
  Thread* stopped = ThreadOf(thread, java_thread);
  if (stopped == nullptr) return {};
  Snapshot snapshot = {.java_thread = java_thread, .status = StatusOf(thread, java_thread)};
  snapshot.frames = CaptureVisibleFrames(*stopped, pins, max_depth);
  for (const LockEntry* entry = stopped->lock_top; entry-- != stopped->lock_bottom();) {
    Object* monitor = thread.Decode(static_cast<uint32_t>(*entry));
    if (Owns(*stopped, monitor)) snapshot.monitors.push_back(pins.Pin(monitor));
  }
  if (stopped->blocked_on != nullptr) {
    snapshot.lock = stopped->blocked_on;
    for (Thread* other : thread.isolate().threads().all()) {
      if (Owns(*other, snapshot.lock)) snapshot.lock_owner = thread.Decode(other->java_thread);
    }
  } else if (snapshot.status == ThreadStatus::kParked || snapshot.status == ThreadStatus::kTimedParked) {
    snapshot.lock = park_blocker.Of(thread, java_thread);
    if (synchronizer_class.IsInstance(thread, snapshot.lock))
      snapshot.lock_owner = synchronizer_owner.Of(thread, snapshot.lock);
  }
  pins.Pin(snapshot.lock);
  pins.Pin(snapshot.lock_owner);
  return snapshot;
}

std::vector<Snapshot> TakeSnapshots(Thread& thread, int32_t max_depth, PinScope& pins) {
  std::vector<Object*> threads = LivePlatformThreads(thread, pins);
  synchronizer_class.Get(thread);  // Nothing can be loaded once the world has stopped.
  std::vector<Snapshot> snapshots;
  thread.isolate().threads().StopTheWorld(thread, [&] {
    for (Object* each : threads)
      snapshots.push_back(TakeSnapshot(thread, each, static_cast<uint32_t>(max_depth), pins));
  });
  std::erase_if(snapshots, [](const Snapshot& snapshot) { return snapshot.java_thread == nullptr; });
  return snapshots;
}

// Only the synchronizers that some thread waits for are known, and neither the frames that hold monitors nor how often
// a thread has blocked.
Object* NewInfo(Thread& thread, const Snapshot& snapshot, std::span<const Snapshot> all, bool with_monitors,
                bool with_synchronizers) {
  std::vector<Object*> synchronizers;
  for (const Snapshot& other : all) {
    if (with_synchronizers && other.lock_owner == snapshot.java_thread &&
        synchronizer_class.IsInstance(thread, other.lock) && std::ranges::count(synchronizers, other.lock) == 0) {
      synchronizers.push_back(other.lock);
    }
  }
  Class* object_class = thread.isolate().roots().object_class;
  size_t monitor_count = with_monitors ? snapshot.monitors.size() : 0;
  auto* depths =
      static_cast<IntArray*>(NewPrimitiveArray(thread, BasicType::kInt, static_cast<int32_t>(monitor_count)));
  ObjectArray* monitors =
      BuildArray(thread, object_class, monitor_count, [&](size_t i) { return snapshot.monitors[i]; });
  ObjectArray* owned =
      BuildArray(thread, object_class, synchronizers.size(), [&](size_t i) { return synchronizers[i]; });
  ObjectArray* stack = NewStackTrace(thread, snapshot.frames);
  if (thread.has_exception()) return nullptr;
  std::ranges::fill(*depths, -1);
  constexpr int64_t kCount = 0;
  constexpr int64_t kTime = -1;
  return new_info.New(thread, snapshot.java_thread, static_cast<int32_t>(snapshot.status), snapshot.lock,
                      snapshot.lock_owner, kCount, kTime, kCount, kTime, stack, monitors, depths, owned);
}

ObjectArray* DumpThreads(Thread& thread, LongArray* ids, bool with_monitors, bool with_synchronizers,
                         int32_t max_depth) {
  PinScope pins(thread);
  std::vector<Snapshot> all = TakeSnapshots(thread, max_depth, pins);
  return BuildArray(
      thread, info_class.Get(thread), ids == nullptr ? all.size() : ids->length, [&](size_t i) -> Object* {
        auto found = ids == nullptr ? all.begin() + static_cast<ptrdiff_t>(i)
                                    : std::ranges::find_if(all, [&](const Snapshot& each) {
                                        return thread_id.Of(thread, each.java_thread) == (*ids)[i];
                                      });
        return found == all.end() ? nullptr : NewInfo(thread, *found, all, with_monitors, with_synchronizers);
      });
}

void GetThreadInfo(Thread& thread, LongArray* ids, int32_t max_depth, ObjectArray* result) {
  if (ObjectArray* infos = DumpThreads(thread, ids, false, false, max_depth))
    CopyArray(thread, infos, 0, result, 0, infos->length);
}

template <bool MonitorsOnly>
ObjectArray* FindDeadlocked(Thread& thread) {
  PinScope pins(thread);
  std::vector<Snapshot> all = TakeSnapshots(thread, 0, pins);
  std::erase_if(all, [](const Snapshot& each) {
    bool is_parked = each.status == ThreadStatus::kParked || each.status == ThreadStatus::kTimedParked;
    return each.status != ThreadStatus::kBlocked && (MonitorsOnly || !is_parked);
  });
  std::vector<Object*> deadlocked;
  for (auto start = all.begin(); start != all.end(); ++start) {
    auto at = start;
    for (size_t steps = 0; steps < all.size() && at != all.end() && (steps == 0 || at != start); ++steps) {
      at = std::ranges::find(all, at->lock_owner, &Snapshot::java_thread);
    }
    if (at == start) deadlocked.push_back(start->java_thread);
  }
  if (deadlocked.empty()) return nullptr;
  return BuildArray(thread, thread_class.Get(thread), deadlocked.size(), [&](size_t i) { return deadlocked[i]; });
}

// An id of zero means the current thread.
template <bool UserOnly>
int64_t CpuTime(Thread& thread, int64_t id) {
  ThreadList& threads = thread.isolate().threads();
  VmLock lock(thread, threads.mutex());
  for (Thread* each : threads.all()) {
    if (each->carrier_thread == 0 || each->os_thread == 0) continue;
    if (id == 0 ? each != &thread : thread_id.Of(thread, thread.Decode(each->carrier_thread)) != id) continue;
    clockid_t clock;
    timespec time;
    // The low bits of a CPU clock say what it counts, and one means user time.
    if (pthread_getcpuclockid(each->os_thread, &clock) == 0 &&
        clock_gettime(UserOnly ? (clock & ~3) | 1 : clock, &time) == 0) {
      return time.tv_sec * 1'000'000'000 + time.tv_nsec;
    }
  }
  return -1;
}

template <bool UserOnly>
void CpuTimes(Thread& thread, LongArray* ids, LongArray* times) {
  for (int32_t i = 0; i < ids->length; ++i) (*times)[i] = CpuTime<UserOnly>(thread, (*ids)[i]);
}

Object* GetThreads(Thread& thread) { return all_threads.Call<Object*>(thread); }
void ResetPeakCount(Thread& thread) { thread.isolate().threads().ResetPeakCount(); }

constexpr NativeMethod kMethods[] = {
    Bind<&GetThreads>("getThreads"),
    Bind<&GetThreadInfo>("getThreadInfo1"),
    Bind<&DumpThreads>("dumpThreads0"),
    Bind<&FindDeadlocked<true>>("findMonitorDeadlockedThreads0"),
    Bind<&FindDeadlocked<false>>("findDeadlockedThreads0"),
    Bind<&CpuTime<false>>("getThreadTotalCpuTime0"),
    Bind<&CpuTime<true>>("getThreadUserCpuTime0"),
    Bind<&CpuTimes<false>>("getThreadTotalCpuTime1"),
    Bind<&CpuTimes<true>>("getThreadUserCpuTime1"),
    Bind<&Ignore>("setThreadCpuTimeEnabled0"),
    Bind<&ResetPeakCount>("resetPeakThreadCount0"),
};

Object* RefuseSnapshot(Thread& thread) {
  return thread.Throw(kUnsupportedOperationException, "Coldbrew does not write thread dumps to files");
}

constexpr NativeMethod kSnapshotMethods[] = {Bind<&RefuseSnapshot>("create")};

}  // namespace

extern const NativeClass kThreadBeanNatives{"sun/management/ThreadImpl", kMethods};
extern const NativeClass kThreadSnapshotNatives{"jdk/internal/vm/ThreadSnapshot", kSnapshotMethods};

}  // namespace coldbrew
