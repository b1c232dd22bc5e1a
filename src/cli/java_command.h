// What `coldbrew run` and a built executable have in common.
#pragma once
#include "base/error.h"
#include "launch/start.h"
#include "options/launch_options.h"

namespace coldbrew {

// Prints the error, and gives the exit status for it.
inline int ReportError(const Error& error) {
  Log("coldbrew: {}", error.message);
  return 1;
}

// Ends the process if the program starts. Otherwise gives the exit status.
int RunJavaCommand(const LaunchOptions& options, const StartSources& sources);

}  // namespace coldbrew
