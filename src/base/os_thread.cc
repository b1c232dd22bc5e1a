#include "base/os_thread.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "base/bits.h"

extern "C" void* __libc_stack_end;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace coldbrew {

StackBounds CurrentStackBounds() {
  // For the first thread, pthread_getattr_np would parse /proc/self/maps.
  if (gettid() == getpid()) {
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    auto high = reinterpret_cast<uintptr_t>(__libc_stack_end);
    // Arguments and environment, above `high`, may take a quarter of the limit.
    return {high - (std::min<size_t>(limit.rlim_cur, 8 * kMiB) * 3 / 4), high};
  }
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  void* low = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(low), reinterpret_cast<uintptr_t>(low) + size};
}

Result<> StartOsThread(size_t stack_bytes, void* (*run)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, AlignUp(stack_bytes, 64 * kKiB));
  pthread_t thread{};
  int error = pthread_create(&thread, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  if (error != 0) return Fail("{}", std::strerror(error));
  return {};
}

int64_t WallClockMillis() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return (now.tv_sec * 1000) + (now.tv_nsec / 1'000'000);
}

}  // namespace coldbrew
