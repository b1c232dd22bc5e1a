// Names compiled code for Linux's perf, in /tmp/perf-PID.map.
#pragma once
#include "jit/code_map.h"

namespace coldbrew {

void AddToPerfMap(const CodeMap* map, std::string_view tier);
// perf looks names up only for code that no file backs, so this replaces the image's code by a copy first.
void AddImageToPerfMap(const CodeMap* map);

}  // namespace coldbrew
