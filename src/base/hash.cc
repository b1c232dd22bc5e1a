#include "base/hash.h"

#include <xxhash.h>

namespace coldbrew {

uint64_t Hash(ByteSpan bytes, uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }
uint64_t Hash(std::string_view text, uint64_t seed) { return XXH3_64bits_withSeed(text.data(), text.size(), seed); }

}  // namespace coldbrew
