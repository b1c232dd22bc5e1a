#include "jit/compile_queue.h"

#include <pthread.h>

namespace coldbrew {
namespace {

// LLVM recurses deeply.
constexpr size_t kStackBytes = 8 * kMiB;

}  // namespace

void CompileQueue::Add(Method* method, uint32_t loop_entry, bool is_urgent) {
  std::scoped_lock lock(mutex_);
  requests_.insert(is_urgent ? requests_.begin() : requests_.end(), {Compress(method), loop_entry});
  if (worker_ != nullptr) worker_->Wake();
  if (!is_started_) Start();
}

// If the system has no thread to give, the next request tries again.
void CompileQueue::Start() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t handle;
  auto serve = [](void* queue) -> void* { static_cast<CompileQueue*>(queue)->Serve(); };
  is_started_ = pthread_create(&handle, &attributes, serve, this) == 0;
  pthread_attr_destroy(&attributes);
}

void CompileQueue::Serve() {
  pthread_setname_np(pthread_self(), "coldbrew-jit");
  Thread& thread = Thread::Attach(isolate_, true);
  while (true) {
    thread.Poll();
    std::unique_lock lock(mutex_);
    worker_ = &thread;
    if (requests_.empty()) {
      lock.unlock();
      thread.Sleep(-1);
      continue;
    }
    Request request = requests_.front();
    requests_.pop_front();
    lock.unlock();
    compile_(thread, thread.Decode<Method>(request.method), request.loop_entry);
  }
}

void CompileQueue::VisitRoots(RootVisitor& visitor) {
  for (Request& request : requests_) visitor.Exact(&request.method);
}

}  // namespace coldbrew
