// What `coldbrew run` does with the cache. No trouble with the cache ever fails a program or shows in its output.
#pragma once
#include <string>

#include "launch/start.h"

namespace coldbrew {

// Puts the program's own image first if it has a valid one, and has the run save its profile. `optimizer` is the
// command to start in the background once enough runs have.
void UseCache(const LaunchOptions& options, StartSources& sources, std::string optimizer);

}  // namespace coldbrew
