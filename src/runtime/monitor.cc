#include "runtime/monitor.h"

#include <algorithm>
#include <mutex>

#include "base/system.h"
#include "runtime/java_thread.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constexpr int kSpinCount = 100;

// Lives on the stack of the thread that waits.
struct Waiter {
  enum class State : uint8_t { kWaiting, kEntering, kReleased };

  Thread* thread;
  Object* object;
  std::atomic<State> state;
  Waiter* next = nullptr;
};

// Its mutex is never held across a safepoint.
struct Bucket {
  std::mutex mutex;
  Waiter* head = nullptr;
  Waiter* tail = nullptr;

  void Append(Waiter& waiter) { (tail == nullptr ? head : tail->next) = &waiter, tail = &waiter; }

  void Remove(Waiter& waiter) {
    Waiter* before = nullptr;
    for (Waiter* at = head; at != &waiter; at = at->next) before = at;
    (before == nullptr ? head : before->next) = waiter.next;
    if (tail == &waiter) tail = before;
  }

  static Waiter* Find(Waiter* from, const Object* object, Waiter::State state) {
    while (from != nullptr && (from->object != object || from->state != state)) from = from->next;
    return from;
  }
};

Bucket& BucketOf(const Object* object) {
  static constinit Bucket buckets[256];
  return buckets[(Compress(object) * 0x9E3779B1U) >> 24];
}

std::atomic_ref<uint32_t> StatusOf(Object* object) { return std::atomic_ref(object->status); }

bool TryLock(Object* object) {
  uint32_t status = StatusOf(object).load(std::memory_order_relaxed);
  return (status & kLockedBit) == 0 && StatusOf(object).compare_exchange_strong(status, status | kLockedBit);
}

void AwaitRelease(Thread& thread, Waiter& waiter) {
  while (waiter.state != Waiter::State::kReleased) thread.Sleep(-1, Blocker::kMonitorEntry);
  // The thread that released it may still be using it.
  std::scoped_lock lock(BucketOf(waiter.object).mutex);
}

bool QueueIfLocked(Waiter& waiter) {
  Bucket& bucket = BucketOf(waiter.object);
  std::scoped_lock lock(bucket.mutex);
  uint32_t status = StatusOf(waiter.object);
  if ((status & kLockedBit) == 0) return false;
  if (!StatusOf(waiter.object).compare_exchange_strong(status, status | kContendedBit)) return false;
  bucket.Append(waiter);
  return true;
}

void Acquire(Thread& thread, Object* object) {
  for (int spin = 0; spin < kSpinCount; ++spin) {
    if (TryLock(object)) return;
    __builtin_ia32_pause();
  }
  thread.blocked_on = object;
  SetThreadStatus(thread, ThreadStatus::kBlocked);
  while (!TryLock(object)) {
    Waiter waiter{&thread, object, Waiter::State::kEntering};
    if (QueueIfLocked(waiter)) AwaitRelease(thread, waiter);
  }
  SetThreadStatus(thread, ThreadStatus::kRunnable);
  thread.blocked_on = nullptr;
}

void Release(Object* object) {
  uint32_t status = StatusOf(object).load(std::memory_order_relaxed);
  if ((status & kContendedBit) == 0 && StatusOf(object).compare_exchange_strong(status, status & ~kLockedBit)) return;
  Bucket& bucket = BucketOf(object);
  std::scoped_lock lock(bucket.mutex);
  Waiter* first = Bucket::Find(bucket.head, object, Waiter::State::kEntering);
  bool has_more = first != nullptr && Bucket::Find(first->next, object, Waiter::State::kEntering) != nullptr;
  StatusOf(object).fetch_and(~(kLockedBit | (has_more ? 0 : kContendedBit)));
  if (first == nullptr) return;
  bucket.Remove(*first);
  first->state = Waiter::State::kReleased;
  first->thread->Wake();
}

// The newest entry for the object, or null.
LockEntry* FindEntry(const Thread& thread, const Object* object) {
  for (LockEntry* entry = thread.lock_top; entry-- != thread.lock_bottom();) {
    if (static_cast<uint32_t>(*entry) == Compress(object)) return entry;
  }
  return nullptr;
}

LockEntry* RequireOwner(Thread& thread, const Object* object) {
  LockEntry* entry = FindEntry(thread, object);
  if (entry == nullptr) return thread.Throw(kIllegalMonitorStateException, "current thread is not owner");
  return entry;
}

// A notified thread need not run until the lock is free, so it only moves to the queue for the lock.
void Notify(Thread& thread, Object* object, bool all) {
  if (RequireOwner(thread, object) == nullptr) return;
  Bucket& bucket = BucketOf(object);
  std::scoped_lock lock(bucket.mutex);
  for (Waiter* waiter = Bucket::Find(bucket.head, object, Waiter::State::kWaiting); waiter != nullptr;
       waiter = all ? Bucket::Find(waiter->next, object, Waiter::State::kWaiting) : nullptr) {
    SetThreadStatus(*waiter->thread, ThreadStatus::kBlocked);
    waiter->state = Waiter::State::kEntering;
    StatusOf(object).fetch_or(kContendedBit);
  }
}

// False if it was notified first.
bool StopWaiting(Waiter& waiter) {
  Bucket& bucket = BucketOf(waiter.object);
  std::scoped_lock lock(bucket.mutex);
  if (waiter.state != Waiter::State::kWaiting) return false;
  bucket.Remove(waiter);
  return true;
}

}  // namespace

bool HoldsLock(const Thread& thread, const Object* object) { return FindEntry(thread, object) != nullptr; }

void MonitorEnter(Thread& thread, Object* object) {
  if (thread.lock_top == thread.lock_end) thread.GrowLockStack();
  LockEntry entry = Compress(object);
  if (!TryLock(object)) {
    if (HoldsLock(thread, object)) {
      entry |= kReentered;
    } else {
      Acquire(thread, object);
    }
  }
  *thread.lock_top++ = entry;
}

void MonitorExit(Thread& thread, Object* object) {
  LockEntry* entry = RequireOwner(thread, object);
  if (entry == nullptr) return;
  bool is_outermost = (*entry & kReentered) == 0;
  thread.lock_top = std::copy(entry + 1, thread.lock_top, entry);
  if (is_outermost) Release(object);
}

void MonitorWait(Thread& thread, Object* object, int64_t millis) {
  if (millis < 0) return thread.Throw(kIllegalArgumentException, "timeout value is negative"), void();
  if (RequireOwner(thread, object) == nullptr) return;
  if (TakeInterrupt(thread)) return thread.Throw(kInterruptedException), void();

  SetThreadStatus(thread, millis == 0 ? ThreadStatus::kWaiting : ThreadStatus::kTimedWaiting);
  thread.blocked_on = object;
  Waiter waiter{&thread, object, Waiter::State::kWaiting};
  {
    std::scoped_lock lock(BucketOf(object).mutex);
    BucketOf(object).Append(waiter);
  }
  Release(object);
  Deadline deadline = millis == 0 ? Deadline::Never() : Deadline::InMillis(millis);
  while (waiter.state == Waiter::State::kWaiting && !IsInterrupted(thread) &&
         deadline.Sleep(thread, Blocker::kMonitorWait)) {
  }
  bool was_notified = !StopWaiting(waiter);
  if (was_notified) AwaitRelease(thread, waiter);
  Acquire(thread, object);
  SetThreadStatus(thread, ThreadStatus::kRunnable);
  thread.blocked_on = nullptr;
  if (!was_notified && TakeInterrupt(thread)) thread.Throw(kInterruptedException);
}

void MonitorNotify(Thread& thread, Object* object) { Notify(thread, object, false); }
void MonitorNotifyAll(Thread& thread, Object* object) { Notify(thread, object, true); }

int32_t IdentityHash(Thread& thread, Object* object) {
  uint32_t status = StatusOf(object).load(std::memory_order_relaxed);
  while (status >> kHashShift == 0) {
    uint32_t& random = thread.hash_state;
    random ^= random << 13;
    random ^= random >> 17;
    random ^= random << 5;
    uint32_t hashed = status | (random << kHashShift);
    if (StatusOf(object).compare_exchange_strong(status, hashed)) status = hashed;
  }
  return static_cast<int32_t>(status >> kHashShift);
}

}  // namespace coldbrew
