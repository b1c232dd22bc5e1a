// Operating-system threads, with the control over stacks that std::thread lacks.
#pragma once
#include <cstddef>
#include <cstdint>

#include "base/error.h"

namespace coldbrew {

struct StackBounds {
  uintptr_t low;
  uintptr_t high;
};

StackBounds CurrentStackBounds();

// The thread is detached.
Result<> StartOsThread(size_t stack_bytes, void* (*run)(void*), void* argument);

int64_t WallClockMillis();

}  // namespace coldbrew
