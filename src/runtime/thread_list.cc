#include "runtime/thread_list.h"

#include <algorithm>

#include "base/futex.h"

namespace coldbrew {
namespace {

void LockFromAnywhere(VmMutex& mutex) {
  Thread* self = Thread::Current();
  if (self != nullptr && self->is_managed()) {
    mutex.Lock(*self);
  } else {
    mutex.LockUnmanaged();
  }
}

}  // namespace

void ThreadList::Add(Thread& thread) {
  LockFromAnywhere(mutex_);
  threads_.push_back(&thread);
  if (thread.continuation == nullptr) {
    ++started_count_;
    peak_count_ = std::max(peak_count_.load(), ++live_count_);
  }
  mutex_.Unlock();
}

void ThreadList::Remove(Thread& thread) {
  LockFromAnywhere(mutex_);
  std::erase(threads_, &thread);
  if (thread.continuation == nullptr) --live_count_;
  mutex_.Unlock();
}

void ThreadList::StopTheWorld(Thread& self, FunctionRef<void()> work) {
  VmLock lock(self, mutex_);
  // Its own stack must be as complete as those of the others, but nobody else can stop the world now.
  self.RunUnmanaged([&] {
    stopping_ = 1;
    for (Thread* thread : threads_) thread->RequestPoll();
    for (uint32_t seen = arrivals_;
         std::ranges::any_of(threads_, [](Thread* thread) { return thread->managed_.load(); }); seen = arrivals_) {
      FutexWait(arrivals_, seen);
    }
    work();
    for (Thread* thread : threads_) thread->ClearPoll();
    stopping_ = 0;
    if (threads_.size() > 1) FutexWakeAll(stopping_);
  });
}

void ThreadList::RemoveNonDaemon() {
  if (--non_daemons_ == 0) FutexWakeAll(non_daemons_);
}

void ThreadList::WaitForNonDaemons(Thread& self) {
  self.RunUnmanaged([this] {
    while (uint32_t count = non_daemons_) FutexWait(non_daemons_, count);
  });
}

}  // namespace coldbrew
