// The threads that share a collection's work, and the pool through which they balance it.
#pragma once
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "base/function_ref.h"

namespace coldbrew {

using WorkList = std::vector<void*>;

class Crew {
 public:
  // `size` counts the caller. No thread is started before the first Run that wants help.
  explicit Crew(uint32_t size) : size_(size) {}
  ~Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  uint32_t size() const { return size_; }

  // Calls `task(0)` here, and `task(n)` on each helper that wakes before the work is done. A task must end by
  // calling Take until that gives nothing.
  void Run(bool wants_help, FunctionRef<void(uint32_t member)> task);

  bool is_hungry() const { return hungry_.load(std::memory_order_relaxed); }
  // Gives away the older half of `work`, which tends to lead to the most.
  void Share(WorkList& work);
  // Waits for shared work. False once every member has run out.
  bool Take(WorkList& work);

 private:
  void Serve();

  const uint32_t size_;
  std::mutex mutex_;
  const FunctionRef<void(uint32_t)>* task_ = nullptr;
  std::vector<WorkList> shared_;
  uint32_t joined_ = 0;
  std::atomic<uint32_t> busy_ = 0;
  std::atomic<bool> hungry_ = false;
  std::atomic<uint32_t> inside_ = 0;  // Helpers that are in the task.
  std::atomic<uint32_t> generation_ = 0;
  std::atomic<uint32_t> helpers_ = 0;
  std::atomic<bool> is_closing_ = false;
};

}  // namespace coldbrew
