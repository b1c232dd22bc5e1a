// Turns what a running VM has counted into a Profile.
#pragma once
#include <span>

#include "profile/profile.h"

namespace coldbrew {

// `methods` are those that ran, in order. The classes are all that their loaders know. Not a safepoint.
Profile CaptureProfile(Thread& thread, std::span<Method* const> methods);

}  // namespace coldbrew
