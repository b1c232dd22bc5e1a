// The just-in-time compiler, and the support that all compiled code needs, the image's included.
#pragma once
#include <cstddef>

#include "profile/profile.h"

namespace coldbrew {

class Isolate;

// Sets IsolateHooks::tiering and ::entry_points. Call it at every start, whatever the options, before any thread
// attaches. It starts no thread and maps nothing.
void InstallTiering(Isolate& isolate);
// Call it once an image is mapped. With -Xint, and in training, it sets the image's code aside.
void AdoptImageCode(Isolate& isolate);

// Has each interpreted method profiled from its first call, as in training, while tiers change as early as ever.
void CollectProfile(Isolate& isolate);
size_t ProfiledMethodCount(Isolate& isolate);
Profile CaptureRunProfile(Thread& thread);

}  // namespace coldbrew
