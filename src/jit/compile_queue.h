// Compiles methods on a thread of its own, which starts with the first request.
#pragma once
#include <deque>
#include <functional>
#include <mutex>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

class CompileQueue {
 public:
  using Compile = std::function<void(Thread& thread, Method* method, uint32_t loop_entry)>;

  CompileQueue(Isolate& isolate, Compile compile) : isolate_(isolate), compile_(std::move(compile)) {}

  // Not a safepoint.
  void Add(Method* method, uint32_t loop_entry, bool is_urgent);
  void VisitRoots(RootVisitor& visitor);

 private:
  struct Request {
    uint32_t method;
    uint32_t loop_entry;
  };

  [[noreturn]] void Serve();
  void ServeOne(Thread& thread);

  Isolate& isolate_;
  Compile compile_;
  std::mutex mutex_;  // Never held across a safepoint.
  std::deque<Request> requests_;
  bool is_started_ = false;
  std::atomic<uint32_t> is_idle_ = 0;
};

}  // namespace coldbrew
