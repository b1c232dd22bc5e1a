#include "runtime/thread.h"

#include <pthread.h>

#include <optional>

#include "base/check.h"
#include "base/futex.h"
#include "base/os_thread.h"
#include "base/system.h"
#include "base/virtual_memory.h"
#include "classfile/liveness.h"
#include "runtime/call_stubs.h"
#include "runtime/continuation.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/thread_list.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit thread_local Thread* current_thread = nullptr;

constexpr size_t kSmallestJavaStack = 128 * kKiB;
// Below the limit lie this much for C code that does not check, and before that room to make the error.
constexpr size_t kNativeHeadroom = 96 * kKiB;
constexpr size_t kOverflowReserve = 64 * kKiB;
constexpr size_t kFirstLockCapacity = 32;

}  // namespace

Thread::Thread(Isolate& isolate) : cage(isolate.heap().cage()), isolate_(isolate), locks_(kFirstLockCapacity) {
  bridge = reinterpret_cast<const void*>(&coldbrew_bridge);
  CB_CHECK(isolate.hooks.entry_points.size() <= kEntryPointCount);
  std::ranges::copy(isolate.hooks.entry_points, entry_points);
  lock_top = lock_bottom();
  lock_end = locks_.data() + locks_.size();
  hash_state = isolate.NextHashSeed();
}

Thread::~Thread() {
  if (interpreter_stack_bytes_ != 0) Unmap(interpreter_stack, interpreter_stack_bytes_);
}

Result<Thread*> Thread::Create(Isolate& isolate, bool daemon, size_t java_stack_bytes) {
  if (java_stack_bytes == 0) java_stack_bytes = isolate.default_stack_bytes();
  // Twice what was asked for, as HotSpot's compiled frames are smaller than interpreted ones.
  size_t usable = AlignUp(2 * std::clamp(java_stack_bytes, kSmallestJavaStack, kGiB), kOverflowReserve);
  auto stack = Reserve(usable + kOverflowReserve);
  if (!stack) return std::unexpected(stack.error());
  auto* thread = new Thread(isolate);
  thread->is_daemon = daemon;
  thread->interpreter_stack_bytes_ = usable + kOverflowReserve;
  thread->interpreter_stack = reinterpret_cast<Slot*>(*stack);
  thread->interpreter_stack_limit = reinterpret_cast<Slot*>(*stack + usable);
  isolate.threads().Add(*thread);
  return thread;
}

Thread* Thread::CreateForContinuation(Isolate& isolate, Continuation* owner, std::span<uint8_t> native_stack,
                                      std::span<uint8_t> java_stack) {
  auto* thread = new Thread(isolate);
  thread->continuation = owner;
  thread->is_daemon = true;
  thread->interpreter_stack = reinterpret_cast<Slot*>(java_stack.data());
  thread->interpreter_stack_limit = reinterpret_cast<Slot*>(java_stack.data() + java_stack.size() - kOverflowReserve);
  thread->saved_stack_pointer_ = thread->stack_base_ = native_stack.data() + native_stack.size();
  thread->real_stack_limit_ = reinterpret_cast<uintptr_t>(native_stack.data()) + kNativeHeadroom + kOverflowReserve;
  thread->ClearPoll();
  return thread;
}

void Thread::SetCurrent(Thread* thread) { current_thread = thread; }

size_t Thread::native_stack_bytes() const { return (2 * interpreter_stack_bytes_) + kNativeHeadroom; }

void Thread::Bind() {
  StackBounds bounds = CurrentStackBounds();
  current_thread = this;
  os_thread = pthread_self();
  EnterManaged();
  stack_base_ = reinterpret_cast<const void*>(bounds.high);
  size_t margin = std::min(kNativeHeadroom + kOverflowReserve, (bounds.high - bounds.low) * 3 / 4);
  real_stack_limit_ = bounds.low + margin;
  CheckStackSlow();
}

Thread& Thread::Attach(Isolate& isolate, bool daemon) {
  auto thread = Create(isolate, daemon, 0);
  if (!thread) Fatal("cannot attach a thread: {}", thread.error().message);
  (*thread)->Bind();
  return **thread;
}

void Thread::Detach() {
  if (current_thread == this) {
    isolate_.ForEachExtension([this](IsolateExtension& extension) { extension.OnThreadExit(*this); });
  }
  isolate_.threads().Remove(*this);
  if (current_thread == this) current_thread = nullptr;
  delete this;
}

Thread* Thread::Current() { return current_thread; }

void Thread::RequestPoll() {
  poll_requested = 1;
  stack_limit = UINTPTR_MAX;
}

void Thread::ClearPoll() {
  poll_requested = 0;
  stack_limit = real_stack_limit_.load();
}

void Thread::LeaveManaged() {
  managed_ = false;
  ThreadList& threads = isolate_.threads();
  if (threads.stopping_ != 0) [[unlikely]] {
    ++threads.arrivals_;
    FutexWakeOne(threads.arrivals_);
  }
}

void Thread::EnterManaged() {
  ThreadList& threads = isolate_.threads();
  for (managed_ = true; threads.stopping_ != 0; managed_ = true) {
    LeaveManaged();
    FutexWait(threads.stopping_, 1);
  }
}

[[gnu::noinline]] void Thread::RunBelowSavedRegisters(FunctionRef<void()> work) {
  saved_stack_pointer_ = __builtin_frame_address(0);
  LeaveManaged();
  work();
  EnterManaged();
}

[[gnu::noinline, clang::disable_tail_calls]] void Thread::RunUnmanaged(FunctionRef<void()> work) {
  // Spills the callee-saved registers into this frame, where the collector will see them.
  __builtin_unwind_init();
  RunBelowSavedRegisters(work);
}

void Thread::RunManaged(FunctionRef<void()> work) {
  const void* outer = saved_stack_pointer_;
  EnterManaged();
  work();
  saved_stack_pointer_ = outer;
  LeaveManaged();
}

void Thread::LeaveForForeignCode() {
  saved_stack_pointer_ = stack_base_;
  LeaveManaged();
}

void Thread::PollSlow() {
  RunUnmanaged([] {});
}

bool Thread::CheckStackSlow() {
  // The limit is put back first, so that a request that comes meanwhile is not lost.
  stack_limit = real_stack_limit_.load();
  if (poll_requested != 0) PollSlow();
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (here >= real_stack_limit_ || here + StackAllowance() >= real_stack_limit_) return true;
  return ThrowStackOverflow();
}

size_t Thread::StackAllowance() {
  constexpr int kDeepestLockCode = 24;
  bool is_reserved = false;
  int depth = 0;
  WalkStack(*this, [&](const JavaFrame& running) {
    is_reserved = running.method->has_reserved_stack;
    return !is_reserved && ++depth < kDeepestLockCode;
  });
  return is_reserved && !is_overflowing_ ? kOverflowReserve / 4 : 0;
}

Thrown Thread::ThrowStackOverflow() {
  if (std::exchange(is_overflowing_, true)) Fatal("the stack has no room left to make a StackOverflowError");
  auto move_limits = [this](ptrdiff_t bytes) {
    real_stack_limit_ -= bytes;
    interpreter_stack_limit += bytes / static_cast<ptrdiff_t>(sizeof(Slot));
    stack_limit = UINTPTR_MAX;  // The next check takes up the new limit.
  };
  move_limits(kOverflowReserve);
  Throw(kStackOverflowError);
  move_limits(-static_cast<ptrdiff_t>(kOverflowReserve));
  is_overflowing_ = false;
  return {};
}

bool Thread::BeginSleep(WakeState how) {
  uint32_t state = kRunning;
  return wake_.compare_exchange_strong(state, how);
}

void Thread::Sleep(int64_t nanos, Blocker blocker) {
  bool has_slept =
      continuation != nullptr && blocker != Blocker::kOther && continuation->TrySleepUnmounted(nanos, blocker);
  if (!has_slept && BeginSleep(kSleeping)) RunUnmanaged([&] { FutexWait(wake_, kSleeping, nanos); });
  wake_.exchange(kRunning);
}

void Thread::Wake() {
  uint32_t state = wake_.exchange(kWoken);
  if (state == kSleeping) FutexWakeOne(wake_);
  if (state == kUnmounted) continuation->ScheduleWake();
}

void Thread::GrowLockStack() {
  ptrdiff_t used = lock_top - locks_.data();
  locks_.resize(2 * locks_.size());
  lock_top = locks_.data() + used;
  lock_end = locks_.data() + locks_.size();
}

void Thread::VisitInterpreterFrames(RootVisitor& visitor) const {
  std::optional<Liveness> liveness;
  const Method* analysed = nullptr;
  for (InterpreterFrame* at = frame; at != nullptr; at = at->caller) {
    visitor.Ambiguous(at->operands(), at->sp);
    if (!visitor.is_full()) {
      visitor.Ambiguous(at->locals, at->locals + at->method->max_locals);
      continue;
    }
    // A program that drops a reference and asks for a collection expects the object to go.
    if (std::exchange(analysed, at->method) != at->method) liveness.emplace(at->method->code());
    LiveLocals live = liveness->At(at->bci());
    for (uint32_t slot = 0; slot < at->method->max_locals; ++slot) {
      if (slot < at->method->argument_slots || live.contains(slot)) {
        visitor.Ambiguous(at->locals + slot, at->locals + slot + 1);
      }
    }
  }
}

void Thread::VisitRoots(RootVisitor& visitor) {
  visitor.Ambiguous(saved_stack_pointer_, stack_base_);
  visitor.Ambiguous(&pending_exception, &pending_exception + 1);
  visitor.Ambiguous(&java_thread, &hash_state);
  visitor.Ambiguous(lock_bottom(), lock_top);
  visitor.Ambiguous(pins.data(), pins.data() + pins.size());
  VisitInterpreterFrames(visitor);
  if (!visitor.is_full()) return;
  // Running code keeps its class loaded.
  WalkStack(*this, [&](const JavaFrame& running) {
    uint32_t method = Compress(running.method);
    visitor.Ambiguous(&method, &method + 1);
    return true;
  });
}

void VmMutex::Lock(Thread& thread) {
  if (uint32_t free = 0; state_.compare_exchange_strong(free, 1)) return;
  thread.RunUnmanaged([this] { LockUnmanaged(); });
}

void VmMutex::LockUnmanaged() {
  while (state_.exchange(2) != 0) FutexWait(state_, 2);
}

void VmMutex::Unlock() {
  if (state_.exchange(0) == 2) FutexWakeOne(state_);
}

}  // namespace coldbrew
