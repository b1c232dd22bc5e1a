// A thread that runs Java code. Compiled code holds it in a register and reads its first fields directly.
//
// Errors: a function that can throw returns null, false or zero and leaves the exception pending here.
// Safepoints: anything that allocates a Java object, calls Java or blocks may collect. Pointers in local
// variables stay valid across that, since whatever a stack points at is pinned.
#pragma once
#include <atomic>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/function_ref.h"
#include "heap/heap.h"
#include "runtime/object.h"

namespace coldbrew {

class Continuation;
class Isolate;
struct Activation;
struct InterpreterFrame;

// Converts to the value that means failure, so that `return thread.Throw(...)` fits any function.
struct Thrown {
  template <typename T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    return T{};
  }
};

// A lock that a thread holds: the object's reference, plus kReentered if an earlier entry holds it too.
using LockEntry = uint64_t;
inline constexpr LockEntry kReentered = uint64_t{1} << 32;

// What a thread sleeps for. A virtual thread leaves its carrier only at a monitor.
enum class Blocker : uint8_t { kOther, kMonitorEntry, kMonitorWait };

class Thread {
 public:
  static constexpr size_t kEntryPointCount = 64;

  // Read and written by compiled code.
  uint32_t pending_exception = 0;
  std::atomic<uint32_t> poll_requested = 0;  // Loops call Poll when this is non-zero.
  // Prologues call CheckStack when the stack pointer is below this. It is raised to ask for a poll.
  std::atomic<uintptr_t> stack_limit = 0;
  AllocationBuffer buffer;
  LockEntry* lock_top = nullptr;  // Past the newest entry. lock_top[-1] is always readable.
  LockEntry* lock_end = nullptr;
  uint32_t java_thread = 0;     // What Thread.currentThread() returns.
  uint32_t carrier_thread = 0;  // The platform thread's java.lang.Thread.
  uint32_t scoped_value_cache = 0;
  uint32_t hash_state = 0;
  uint8_t* cage = nullptr;
  const void* bridge = nullptr;                     // Where the stub at kBridgeEntry jumps.
  const void* entry_points[kEntryPointCount] = {};  // A copy of IsolateHooks::entry_points.

  // The stack, newest first (see frames.h).
  Activation* activation = nullptr;
  InterpreterFrame* frame = nullptr;
  Slot* interpreter_stack = nullptr;
  Slot* interpreter_stack_limit = nullptr;

  // Keeps objects alive and in place while only malloc memory or foreign code refers to them.
  std::vector<HeapObject*> pins;
  void* jni_environment = nullptr;       // The JNI layer's, which frees it in IsolateExtension::OnThreadExit.
  Continuation* continuation = nullptr;  // The one that this Thread belongs to, if any.
  uintptr_t os_thread = 0;               // A pthread_t.
  uint32_t native_frames =
      0;  // Foreign calls and class initialisers under way, which tie a continuation to its carrier.
  bool is_daemon = false;
  bool is_out_of_memory = false;  // While it makes an OutOfMemoryError.

  // Makes the calling operating-system thread a thread of the isolate, in the managed state and with no
  // java.lang.Thread yet.
  static Thread& Attach(Isolate& isolate, bool daemon);
  // The same in two steps, for a thread that another one starts: it exists, unmanaged, before it has a stack.
  // `java_stack_bytes` is as -Xss gives it, or zero for the default.
  static Result<Thread*> Create(Isolate& isolate, bool daemon, size_t java_stack_bytes);
  size_t native_stack_bytes() const;
  void Bind();
  // Ends and deletes it. A java.lang.Thread must have been given up first (see java_thread.h).
  void Detach();
  // Null if the calling thread is not attached.
  static Thread* Current();

  Isolate& isolate() const { return isolate_; }

  template <typename T = Object>
  T* Decode(uint32_t bits) const {
    return Decompress<T>(cage, bits);
  }

  bool has_exception() const { return pending_exception != 0; }
  Object* exception() const { return Decode(pending_exception); }
  Object* TakeException() { return Decode(std::exchange(pending_exception, 0)); }
  Thrown Throw(Object* exception) {
    pending_exception = Compress(exception);
    return {};
  }
  // `type` names a boot class (see throwables.h).
  Thrown Throw(const char* type);
  Thrown ThrowWithCause(const char* type, std::string_view message, Object* cause);
  template <typename... Args>
  Thrown Throw(const char* type, fmt::format_string<Args...> format, Args&&... args) {
    return ThrowWithCause(type, fmt::format(format, std::forward<Args>(args)...), nullptr);
  }

  // Waits here if another thread wants to stop the world.
  void Poll() {
    if (poll_requested.load(std::memory_order_relaxed) != 0) [[unlikely]] {
      PollSlow();
    }
  }
  // Polls, then throws StackOverflowError and returns false if the native stack is nearly used up.
  [[nodiscard]] bool CheckStack() {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >= stack_limit.load(std::memory_order_relaxed) ||
           CheckStackSlow();
  }
  Thrown ThrowStackOverflow();
  // How far past its limit a stack may go: a little, inside a @ReservedStackAccess method, so that an overflow
  // does not leave a lock half taken.
  size_t StackAllowance();

  // Runs code that may block or take long. Collections go on meanwhile, so it may use only pinned objects'
  // primitive contents, and metadata.
  void RunUnmanaged(FunctionRef<void()> work);
  // From unmanaged code, such as a JNI function: runs `work` in the managed state.
  void RunManaged(FunctionRef<void()> work);
  // For a thread that returns to foreign code with no managed frame left, and its next call of RunManaged.
  void LeaveForForeignCode();
  bool is_managed() const { return managed_.load(std::memory_order_relaxed); }

  // Blocks, unmanaged, until Wake or for `nanos` (forever if negative). A Wake that came earlier counts, and
  // it may return early, so callers loop on their own condition.
  void Sleep(int64_t nanos, Blocker blocker = Blocker::kOther);
  void Wake();
  std::atomic<bool> park_permit = false;

  LockEntry* lock_bottom() const { return const_cast<LockEntry*>(locks_.data()) + 1; }
  void GrowLockStack();
  // The object that it is blocked on or waits for, for thread dumps.
  Object* blocked_on = nullptr;

  // For the collector, while the thread is stopped.
  void VisitRoots(RootVisitor& visitor);

 private:
  friend class Continuation;
  friend class ThreadList;
  enum WakeState : uint8_t { kRunning, kWoken, kSleeping, kUnmounted };

  static Thread* CreateForContinuation(Isolate& isolate, Continuation* owner, std::span<uint8_t> native_stack,
                                       std::span<uint8_t> java_stack);
  static void SetCurrent(Thread* thread);
  // False if a Wake came first.
  bool BeginSleep(WakeState how);
  explicit Thread(Isolate& isolate);
  ~Thread();

  void PollSlow();
  bool CheckStackSlow();
  void EnterManaged();
  void LeaveManaged();
  void RequestPoll();
  void ClearPoll();
  void RunBelowSavedRegisters(FunctionRef<void()> work);
  void VisitInterpreterFrames(RootVisitor& visitor) const;

  Isolate& isolate_;
  std::atomic<bool> managed_ = false;
  std::atomic<uint32_t> wake_ = 0;
  std::atomic<uintptr_t> real_stack_limit_ = 0;
  const void* stack_base_ = nullptr;
  const void* saved_stack_pointer_ = nullptr;  // Below everything live, while not managed.
  size_t interpreter_stack_bytes_ = 0;
  bool is_overflowing_ = false;
  std::vector<LockEntry> locks_;
};

// Keeps what is pinned through it alive and in place until it ends.
class PinScope {
 public:
  explicit PinScope(Thread& thread) : thread_(thread), size_(thread.pins.size()) {}
  ~PinScope() { thread_.pins.resize(size_); }
  PinScope(const PinScope&) = delete;
  PinScope& operator=(const PinScope&) = delete;

  template <typename T>
  T* Pin(T* object) {
    thread_.pins.push_back(object);
    return object;
  }

 private:
  Thread& thread_;
  size_t size_;
};

// A lock that may be held across safepoints: waiting for it does not hold up a collection.
class VmMutex {
 public:
  void Lock(Thread& thread);
  // For a thread that is not attached, or not managed.
  void LockUnmanaged();
  void Unlock();

 private:
  std::atomic<uint32_t> state_ = 0;
};

class VmLock {
 public:
  VmLock(Thread& thread, VmMutex& mutex) : mutex_(mutex) { mutex.Lock(thread); }
  ~VmLock() { mutex_.Unlock(); }
  VmLock(const VmLock&) = delete;
  VmLock& operator=(const VmLock&) = delete;

 private:
  VmMutex& mutex_;
};

}  // namespace coldbrew
