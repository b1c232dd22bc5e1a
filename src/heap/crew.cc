#include "heap/crew.h"

#include <thread>

#include "base/bits.h"
#include "base/futex.h"
#include "base/os_thread.h"

namespace coldbrew {
namespace {

constexpr size_t kHelperStack = 256 * kKiB;

// Waits are far shorter than a sleep and a wake, unless the other thread has lost its processor.
template <typename Condition>
void SpinUntil(Condition&& holds) {
  constexpr int kSpinsBeforeYielding = 200;
  for (int spins = 0; !holds(); ++spins)
    spins < kSpinsBeforeYielding ? __builtin_ia32_pause() : std::this_thread::yield();
}

}  // namespace

Crew::~Crew() {
  is_closing_ = true;
  ++generation_;
  FutexWakeAll(generation_);
  SpinUntil([this] { return helpers_ == 0; });
}

void Crew::Serve() {
  for (uint32_t seen = generation_; !is_closing_; FutexWait(generation_, seen), seen = generation_) {
    std::unique_lock lock(mutex_);
    if (busy_ == 0 || joined_ == size_) continue;
    ++busy_;
    ++inside_;
    uint32_t member = joined_++;
    lock.unlock();
    (*task_)(member);
    --inside_;
  }
  --helpers_;
}

void Crew::Run(bool wants_help, FunctionRef<void(uint32_t)> task) {
  {
    std::scoped_lock lock(mutex_);
    task_ = &task;
    joined_ = wants_help ? 1 : size_;
    busy_ = 1;
    hungry_ = false;
  }
  if (wants_help && size_ > 1) {
    auto serve = [](void* crew) -> void* { return static_cast<Crew*>(crew)->Serve(), nullptr; };
    while (helpers_ + 1 < size_ && StartOsThread(kHelperStack, serve, this)) ++helpers_;
    ++generation_;
    FutexWakeAll(generation_);
  }
  task(0);
  SpinUntil([this] { return inside_ == 0; });
}

void Crew::Share(WorkList& work) {
  auto middle = work.begin() + static_cast<ptrdiff_t>(work.size() / 2);
  std::scoped_lock lock(mutex_);
  shared_.emplace_back(work.begin(), middle);
  work.erase(work.begin(), middle);
  hungry_ = false;
}

bool Crew::Take(WorkList& work) {
  std::unique_lock lock(mutex_);
  --busy_;
  while (shared_.empty()) {
    if (busy_ == 0) return false;
    hungry_ = true;
    lock.unlock();
    SpinUntil([this] { return !hungry_ || busy_ == 0; });
    lock.lock();
  }
  ++busy_;
  work.assign(shared_.back().begin(), shared_.back().end());
  shared_.pop_back();
  return true;
}

}  // namespace coldbrew
