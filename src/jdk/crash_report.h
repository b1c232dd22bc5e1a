// What the process prints when it dies of a fault or a failed internal check.
#pragma once
#include <cstdint>

namespace coldbrew {

void InstallCrashReporter();
// Which build of Coldbrew the report names.
void SetReportedBuildId(uint64_t id);

}  // namespace coldbrew
