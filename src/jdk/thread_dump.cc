#include "jdk/thread_dump.h"

#include "jdk/native_support.h"
#include "jdk/stack_trace.h"
#include "runtime/java_thread.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constinit KnownField<String*> thread_name("java/lang/Thread", "name");
constinit KnownField<int64_t> thread_id("java/lang/Thread", "tid");
constinit KnownField<Object*> thread_holder("java/lang/Thread", "holder");
constinit KnownField<int32_t> holder_priority("java/lang/Thread$FieldHolder", "priority");
constinit KnownField<ThreadStatus> holder_status("java/lang/Thread$FieldHolder", "threadStatus");

std::string_view StatusName(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kTerminated: return "TERMINATED";
    case ThreadStatus::kRunnable: return "RUNNABLE";
    case ThreadStatus::kSleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::kWaiting: return "WAITING (on object monitor)";
    case ThreadStatus::kTimedWaiting: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::kParked: return "WAITING (parking)";
    case ThreadStatus::kTimedParked: return "TIMED_WAITING (parking)";
    case ThreadStatus::kBlocked: return "BLOCKED (on object monitor)";
  }
  return "NEW";
}

std::string DescribeLock(std::string_view relation, Object* lock) {
  return fmt::format("\t- {} <{:#018x}> (a {})\n", relation, CageOffset(lock), lock->klass()->JavaName());
}

std::string DescribeThread(Thread& self, Thread& stopped) {
  Object* object = stopped.Decode(stopped.carrier_thread);
  Object* holder = object == nullptr ? nullptr : thread_holder.Of(self, object).get();
  if (holder == nullptr || thread_name.Of(self, object) == nullptr) return "";
  if (stopped.continuation != nullptr) {
    return fmt::format("Virtual thread #{}, carried by #{}\n{}\n",
                       thread_id.Of(self, stopped.Decode(stopped.java_thread)), thread_id.Of(self, object),
                       DescribeStack(stopped));
  }
  ThreadStatus status = holder_status.Of(self, holder);
  std::string text =
      fmt::format("\"{}\" #{}{} prio={}\n   java.lang.Thread.State: {}\n", ToUtf8(thread_name.Of(self, object)),
                  thread_id.Of(self, object), stopped.is_daemon ? " daemon" : "", holder_priority.Of(self, holder),
                  StatusName(status));
  text += DescribeStack(stopped);
  if (stopped.blocked_on != nullptr) {
    text += DescribeLock(status == ThreadStatus::kBlocked ? "waiting to lock" : "waiting on", stopped.blocked_on);
  }
  for (const LockEntry* lock = stopped.lock_bottom(); lock < stopped.lock_top; ++lock) {
    if ((*lock & kReentered) == 0) text += DescribeLock("locked", stopped.Decode(static_cast<uint32_t>(*lock)));
  }
  return text + "\n";
}

}  // namespace

std::vector<Object*> LivePlatformThreads(Thread& thread, PinScope& pins) {
  StartDeferredThreads(thread);
  std::vector<Object*> found;
  ThreadList& threads = thread.isolate().threads();
  VmLock lock(thread, threads.mutex());
  for (Thread* each : threads.all()) {
    Object* object = each->Decode(each->carrier_thread);
    if (object != nullptr && each->continuation == nullptr && ThreadOf(thread, object) != nullptr)
      found.push_back(pins.Pin(object));
  }
  return found;
}

std::string DescribeStack(Thread& stopped) {
  std::string text;
  size_t depth = 0;
  WalkStack(stopped, [&](const JavaFrame& frame) {
    if (frame.method->is_hidden) return true;
    Class* holder = frame.method->holder;
    std::string place(frame.method->is_native() ? "Native Method" : SourceFileOf(holder));
    if (int32_t line = LineNumberOf(frame); line >= 0 && !place.empty()) place += fmt::format(":{}", line);
    text += fmt::format("\tat {}.{}({})\n", holder->JavaName(), frame.method->name->view(),
                        place.empty() ? "Unknown Source" : place);
    return ++depth < kMaxStackTraceDepth;
  });
  return text;
}

std::string DescribeThreads(Thread& thread) {
  std::string text = "Full thread dump Coldbrew:\n\n";
  ThreadList& threads = thread.isolate().threads();
  threads.StopTheWorld(thread, [&] {
    for (Thread* each : threads.all()) text += DescribeThread(thread, *each);
  });
  return text;
}

}  // namespace coldbrew
