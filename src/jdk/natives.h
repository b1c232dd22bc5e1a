// The methods of the JDK that the VM implements itself.
#pragma once
#include <span>

namespace coldbrew {

struct NativeClass;

std::span<const NativeClass* const> AllNatives();

}  // namespace coldbrew
