// Starting the class library from nothing.
#pragma once
#include "base/error.h"

namespace coldbrew {

class Thread;

// Takes an isolate with only its first classes loaded through all three phases of the JDK's start. The calling
// thread becomes the main thread.
Result<> BootJdk(Thread& thread);

// What the last phase does about this run's java.io.tmpdir.
void WarnOfMissingTemporaryFolder(Thread& thread);

}  // namespace coldbrew
