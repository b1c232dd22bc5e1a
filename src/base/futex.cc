#include "base/futex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>

namespace coldbrew {

void FutexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t nanos) {
  constexpr int64_t kNanosPerSecond = 1'000'000'000;
  timespec timeout{nanos / kNanosPerSecond, nanos % kNanosPerSecond};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, nanos < 0 ? nullptr : &timeout);
}

void FutexWakeOne(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }
void FutexWakeAll(std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX); }

}  // namespace coldbrew
