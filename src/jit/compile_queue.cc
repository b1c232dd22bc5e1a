#include "jit/compile_queue.h"

#include <pthread.h>

#include "base/futex.h"
#include "base/os_thread.h"

namespace coldbrew {
namespace {

// LLVM recurses deeply.
constexpr size_t kStackBytes = 8 * kMiB;

}  // namespace

void CompileQueue::Add(Method* method, uint32_t loop_entry, bool is_urgent) {
  std::scoped_lock lock(mutex_);
  requests_.insert(is_urgent ? requests_.begin() : requests_.end(), {Compress(method), loop_entry});
  if (is_idle_.exchange(0) != 0) FutexWakeOne(is_idle_);
  // If the system has no thread to give, the next request tries again.
  auto serve = [](void* queue) -> void* { static_cast<CompileQueue*>(queue)->Serve(); };
  if (!is_started_) is_started_ = StartOsThread(kStackBytes, serve, this).has_value();
}

void CompileQueue::Serve() {
  pthread_setname_np(pthread_self(), "coldbrew-jit");
  Thread& thread = Thread::Attach(isolate_, true);
  // Between requests its stack is not scanned, so nothing left there keeps a class loaded.
  thread.LeaveForForeignCode();
  while (true) {
    thread.RunManaged([&] { ServeOne(thread); });
    while (is_idle_ != 0) FutexWait(is_idle_, 1);
  }
}

void CompileQueue::ServeOne(Thread& thread) {
  std::unique_lock lock(mutex_);
  if (requests_.empty()) return is_idle_.store(1);
  Request request = requests_.front();
  requests_.pop_front();
  lock.unlock();
  compile_(thread, thread.Decode<Method>(request.method), request.loop_entry);
}

void CompileQueue::VisitRoots(RootVisitor& visitor) {
  for (Request& request : requests_) visitor.Exact(&request.method);
}

}  // namespace coldbrew
