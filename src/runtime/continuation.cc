#include "runtime/continuation.h"

#include <mutex>

#include "base/check.h"
#include "base/futex.h"
#include "base/virtual_memory.h"
#include "runtime/isolate.h"
#include "runtime/java_thread.h"
#include "runtime/known.h"
#include "runtime/thread_list.h"
#include "runtime/throwables.h"

// Saves the callee-saved registers on this stack, stores its pointer in `*from`, and does the reverse with `to`.
extern "C" void coldbrew_switch_stack(void** from, void* to);
// Where a new stack begins. It calls r12 with rbx as the argument.
extern "C" void coldbrew_stack_start();

namespace coldbrew {
namespace {

constexpr const char* kContinuation = "jdk/internal/vm/Continuation";
constexpr const char* kVirtualThread = "java/lang/VirtualThread";
constinit KnownField<int64_t> kStack{kContinuation, "stack"};
constinit KnownMethod kEnter{kContinuation, "enter"};
constinit KnownField<int32_t> kState{kVirtualThread, "state"};
constinit KnownField<int64_t> kTimeout{kVirtualThread, "timeout"};
constinit KnownField<bool> kNotified{kVirtualThread, "notified"};
constinit KnownField<bool> kIsListed{kVirtualThread, "onWaitingList"};
constinit KnownField<Object*> kNext{kVirtualThread, "next"};

// Values of VirtualThread.state.
constexpr int32_t kRunning = 2;
constexpr int32_t kBlocking = 12;
constexpr int32_t kBlocked = 13;
constexpr int32_t kWaiting = 15;
constexpr int32_t kWait = 16;
constexpr int32_t kTimedWaiting = 17;
constexpr int32_t kTimedWait = 18;

// The native stack grows down and the interpreter's up from inside one page, which is all that a shallow thread needs.
// There are no guard pages, since a process may have only some 65,000 mappings.
constexpr size_t kNativeBytes = 640 * kKiB + 2560;
constexpr size_t kStackBytes = kMiB;
constexpr size_t kStacksPerSlab = 64;
constexpr size_t kWarmStacks = 256;

// What coldbrew_switch_stack pops.
struct SavedRegisters {
  void* r15;
  void* r14;
  void* r13;
  void* r12;
  void* rbx;
  void* rbp;
  void* return_address;
};

}  // namespace

class Continuations final : public IsolateExtension {
 public:
  explicit Continuations(Isolate& /*isolate*/) {}
  ~Continuations() override {
    for (uint8_t* slab : slabs_) Unmap(slab, kStacksPerSlab * kStackBytes);
  }

  // A collection makes old whatever a stack points at, so a stack that has not run since holds nothing young.
  void VisitRoots(RootVisitor& visitor) override {
    visitor.Ambiguous(woken.data(), woken.data() + woken.size());
    for (Continuation* each : all_) {
      bool is_needed = std::exchange(each->may_see_young_objects_, each->is_mounted_) || visitor.is_full();
      if (is_needed && !each->is_mounted_) each->thread_->VisitRoots(visitor);
    }
  }

  bool Add(Continuation& continuation) {
    std::scoped_lock lock(mutex);
    if (free_stacks_.empty()) {
      auto slab = Reserve(kStacksPerSlab * kStackBytes);
      if (!slab) return false;
      AvoidHugePages(*slab, kStacksPerSlab * kStackBytes);
      slabs_.push_back(*slab);
      for (size_t i = 0; i < kStacksPerSlab; ++i) free_stacks_.push_back(*slab + i * kStackBytes);
    }
    continuation.memory_ = free_stacks_.back();
    free_stacks_.pop_back();
    continuation.index_ = static_cast<uint32_t>(all_.size());
    all_.push_back(&continuation);
    return true;
  }

  void Remove(Continuation& continuation) {
    std::scoped_lock lock(mutex);
    all_[continuation.index_] = all_.back();
    all_.back()->index_ = continuation.index_;
    all_.pop_back();
    // Stacks are reused from the end, so the pages of the one that drops out of that warm part go back.
    free_stacks_.push_back(continuation.memory_);
    cold_stacks_ = std::min(cold_stacks_, free_stacks_.size() - 1);
    if (free_stacks_.size() - cold_stacks_ > kWarmStacks) Discard(free_stacks_[cold_stacks_++], kStackBytes);
  }

  std::mutex mutex;             // Never held across a safepoint.
  std::vector<uint32_t> woken;  // Virtual threads.
  std::atomic<uint32_t> wake_count = 0;

 private:
  std::vector<Continuation*> all_;
  std::vector<uint8_t*> slabs_;
  std::vector<uint8_t*> free_stacks_;
  size_t cold_stacks_ = 0;
};

Continuation* Continuation::Of(Thread& thread, Object* object) {
  return reinterpret_cast<Continuation*>(kStack.Of(thread, object));
}

Continuation* Continuation::Create(Thread& carrier, Object* object, bool is_virtual_thread) {
  int64_t& link = kStack.Of(carrier, object);
  auto* self = new Continuation;
  if (!carrier.isolate().Extension<Continuations>().Add(*self)) {
    delete self;
    return carrier.Throw(kOutOfMemoryError, "no address space is left for the stack of a virtual thread");
  }
  self->object_ = object;
  self->is_virtual_thread_ = is_virtual_thread;
  uint8_t* middle = self->memory_ + kNativeBytes;
  self->thread_ = Thread::CreateForContinuation(carrier.isolate(), self, {self->memory_, middle},
                                                {middle, self->memory_ + kStackBytes});
  auto* registers = reinterpret_cast<SavedRegisters*>(middle) - 1;
  *registers = {.r12 = reinterpret_cast<void*>(&Start),
                .rbx = self,
                .return_address = reinterpret_cast<void*>(&coldbrew_stack_start)};
  self->own_stack_pointer_ = registers;
  link = reinterpret_cast<int64_t>(self);
  return self;
}

void Continuation::Start(Continuation* self) {
  Thread& thread = *self->thread_;
  thread.RunManaged([&] {
    kEnter.Call(thread, self->object_, false);
    thread.isolate().ForEachExtension([&](IsolateExtension& extension) { extension.OnThreadExit(thread); });
    self->is_done_ = true;
  });
  coldbrew_switch_stack(&self->own_stack_pointer_, self->carrier_stack_pointer_);
  Abort("a finished continuation was resumed");
}

// Both run with the carrier managed, so no collection sees the Thread half moved.
void Continuation::Mount(Thread& carrier) {
  carrier.isolate().threads().Add(*thread_);
  is_mounted_ = may_see_young_objects_ = true;
  thread_->buffer = std::exchange(carrier.buffer, {});
  thread_->java_thread = carrier.java_thread;
  thread_->carrier_thread = carrier.carrier_thread;
  thread_->scoped_value_cache = carrier.scoped_value_cache;
  thread_->os_thread = carrier.os_thread;
  RedirectWakes(*thread_);
}

void Continuation::Unmount(Thread& carrier) {
  RedirectWakes(carrier);
  SetThreadStatus(carrier, ThreadStatus::kRunnable);
  carrier.buffer = std::exchange(thread_->buffer, {});
  carrier.scoped_value_cache = std::exchange(thread_->scoped_value_cache, 0);
  thread_->carrier_thread = 0;
  carrier.isolate().threads().Remove(*thread_);
  is_mounted_ = false;
  if (thread_->park_permit.exchange(false)) carrier.park_permit = true;
}

void Continuation::Run(Thread& carrier, Object* object, bool is_virtual_thread) {
  Continuation* self = Of(carrier, object);
  if (self == nullptr) self = Create(carrier, object, is_virtual_thread);
  if (self == nullptr) return;
  self->Mount(carrier);
  carrier.RunUnmanaged([&] {
    Thread::SetCurrent(self->thread_);
    coldbrew_switch_stack(&self->carrier_stack_pointer_, self->own_stack_pointer_);
    Thread::SetCurrent(&carrier);
  });
  self->Unmount(carrier);
  if (!self->is_done_) return;
  kStack.Of(carrier, object) = 0;
  carrier.pending_exception = self->thread_->pending_exception;
  carrier.isolate().Extension<Continuations>().Remove(*self);
  delete self->thread_;
  delete self;
}

void Continuation::Yield() {
  thread_->RunUnmanaged([this] { coldbrew_switch_stack(&own_stack_pointer_, carrier_stack_pointer_); });
}

bool Continuation::TrySleepUnmounted(int64_t nanos, Blocker blocker) {
  Thread& thread = *thread_;
  if (!is_virtual_thread_ || critical_sections != 0 || thread.native_frames != 0) return false;
  Object* virtual_thread = thread.Decode(thread.java_thread);
  std::atomic_ref state(kState.Of(thread, virtual_thread));
  if (state != kRunning) return false;
  std::atomic_ref(kNotified.Of(thread, virtual_thread)) = false;
  if (!thread.BeginSleep(Thread::kUnmounted)) return true;
  constexpr int64_t kNanosPerMilli = 1'000'000;
  kTimeout.Of(thread, virtual_thread) = nanos / kNanosPerMilli + 1;
  state = blocker == Blocker::kMonitorEntry ? kBlocking : nanos < 0 ? kWaiting : kTimedWaiting;
  Yield();
  return true;
}

void Continuation::ScheduleWake() {
  auto& continuations = thread_->isolate().Extension<Continuations>();
  std::scoped_lock lock(continuations.mutex);
  continuations.woken.push_back(thread_->java_thread);
  ++continuations.wake_count;
  if (continuations.woken.size() == 1) FutexWakeOne(continuations.wake_count);
}

Object* Continuation::TakeWoken(Thread& thread) {
  auto& continuations = thread.isolate().Extension<Continuations>();
  Object* first = nullptr;
  while (true) {
    uint32_t seen = continuations.wake_count;
    std::unique_lock lock(continuations.mutex);
    for (uint32_t reference : continuations.woken) {
      Object* woken = thread.Decode(reference);
      // VirtualThread.unblock() resumes only a blocked thread. One that is still unmounting finds the flag.
      std::atomic_ref(kNotified.Of(thread, woken)) = true;
      for (int32_t waiting : {kWait, kTimedWait}) {
        std::atomic_ref(kState.Of(thread, woken)).compare_exchange_strong(waiting, kBlocked);
      }
      if (std::exchange(kIsListed.Of(thread, woken), true)) continue;
      kNext.Of(thread, woken) = std::exchange(first, woken);
    }
    continuations.woken.clear();
    lock.unlock();
    if (first != nullptr) return first;
    thread.RunUnmanaged([&] { FutexWait(continuations.wake_count, seen); });
  }
}

}  // namespace coldbrew
