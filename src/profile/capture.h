// Turns what a running VM has counted into a Profile.
#pragma once
#include <span>

#include "profile/profile.h"

namespace coldbrew {

// Those that no profiled method involves are already in the profile that the image was built from.
enum class ImageClasses : uint8_t { kAll, kUsed };

// `methods` are those that ran, in order. The classes are all that their loaders know. Not a safepoint.
Profile CaptureProfile(Thread& thread, std::span<Method* const> methods, ImageClasses image_classes);

}  // namespace coldbrew
