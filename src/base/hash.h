// Content hashes. They are the same in every process, so they may be stored in images and profiles.
#pragma once
#include <cstdint>
#include <string_view>

#include "base/bits.h"

namespace coldbrew {

uint64_t Hash(ByteSpan bytes, uint64_t seed = 0);
uint64_t Hash(std::string_view text, uint64_t seed = 0);

}  // namespace coldbrew
