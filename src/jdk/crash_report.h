// What the process prints when it dies of a fault or a failed internal check.
#pragma once

namespace coldbrew {

void InstallCrashReporter();

}  // namespace coldbrew
