// The functions behind compiler/runtime_entries.h.
#pragma once
#include <span>

namespace coldbrew {

std::span<const void* const> RuntimeEntryPoints();

}  // namespace coldbrew
