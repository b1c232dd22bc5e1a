// Delivers the process's signals to jdk.internal.misc.Signal.
#pragma once
#include "runtime/thread.h"

namespace coldbrew {

// For a process that starts from an image: installs the handlers that booting the JDK would have installed.
void RestoreSignalHandlers(Thread& thread);

}  // namespace coldbrew
