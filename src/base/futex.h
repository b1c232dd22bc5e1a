// Blocking on a word of memory. Unlike std::atomic::wait, it takes a timeout and never spins.
#pragma once
#include <atomic>
#include <cstdint>

namespace coldbrew {

// Returns at once unless `word` is `expected`, and may return early. Negative `nanos` mean no limit.
void FutexWait(std::atomic<uint32_t>& word, uint32_t expected, int64_t nanos = -1);
void FutexWakeOne(std::atomic<uint32_t>& word);
void FutexWakeAll(std::atomic<uint32_t>& word);

}  // namespace coldbrew
