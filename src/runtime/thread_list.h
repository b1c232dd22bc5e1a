// The threads of an isolate, and stopping them all.
#pragma once
#include <atomic>
#include <vector>

#include "runtime/thread.h"

namespace coldbrew {

class ThreadList {
 public:
  void Add(Thread& thread);
  void Remove(Thread& thread);

  // Holds off Add and Remove, so that another thread's Thread can be used. Do not call Java under it.
  VmMutex& mutex() { return mutex_; }
  // Valid under mutex(), or while the world is stopped.
  const std::vector<Thread*>& all() const { return threads_; }

  // Runs `work` while every other thread is at a safepoint or unmanaged. It must not allocate Java objects.
  void StopTheWorld(Thread& self, FunctionRef<void()> work);

  // Of platform threads.
  uint64_t started_count() const { return started_count_; }
  uint32_t peak_count() const { return peak_count_; }
  void ResetPeakCount() { peak_count_ = live_count_.load(); }

  // A thread counts from the moment that Java starts it, before it attaches.
  void AddNonDaemon() { ++non_daemons_; }
  void RemoveNonDaemon();
  void WaitForNonDaemons(Thread& self);

 private:
  friend class Thread;

  VmMutex mutex_;
  std::vector<Thread*> threads_;
  std::atomic<uint32_t> stopping_ = 0;
  std::atomic<uint32_t> arrivals_ = 0;
  std::atomic<uint32_t> non_daemons_ = 0;
  std::atomic<uint32_t> live_count_ = 0;
  std::atomic<uint32_t> peak_count_ = 0;
  std::atomic<uint64_t> started_count_ = 0;
};

}  // namespace coldbrew
