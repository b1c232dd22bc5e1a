// The just-in-time compiler, and the support that all compiled code needs, the image's included.
#pragma once

namespace coldbrew {

class Isolate;

// Sets IsolateHooks::tiering and ::entry_points. Call it at every start, whatever the options, once the isolate has
// its roots and before any Java code runs. It starts no thread and maps nothing.
void InstallTiering(Isolate& isolate);

}  // namespace coldbrew
