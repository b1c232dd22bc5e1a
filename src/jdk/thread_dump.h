// Looking at all of an isolate's threads.
#pragma once
#include <string>
#include <vector>

#include "runtime/thread.h"

namespace coldbrew {

// The java.lang.Thread of each platform thread that is alive, kept in place by `pins`.
std::vector<Object*> LivePlatformThreads(Thread& thread, PinScope& pins);

// One "\tat ..." line for each frame. `stopped` is the caller's own thread, or stopped.
std::string DescribeStack(Thread& stopped);

// What SIGQUIT prints.
std::string DescribeThreads(Thread& thread);

}  // namespace coldbrew
