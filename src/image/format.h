// An image on disk: this header, the code, then the heap followed by its bitmap of object starts. Code and heap are
// mapped into the cage as they are; nothing is parsed or relocated.
#pragma once
#include <array>
#include <cstdint>

#include "base/bits.h"

namespace coldbrew {

// The largest page size of any target.
inline constexpr size_t kImageAlignment = 64 * kKiB;

// Differs between any two builds whose images could be incompatible.
uint64_t BuildId();

struct ImageHeader {
  static constexpr std::array<char, 8> kMagic = {'C', 'B', 'I', 'M', 'A', 'G', 'E', '\n'};
  static constexpr std::array<char, 16> kThisPlatform = {"x86_64-linux"};

  std::array<char, 8> magic = kMagic;
  uint64_t build_id = 0;
  std::array<char, 16> platform = kThisPlatform;
  // JdkHome::Identity of the JDK that it must run on, or zero if that travels with the image.
  uint64_t jdk_identity = 0;
  uint64_t cpu_level = 0;  // The x86-64 microarchitecture level that its code needs.
  uint64_t code_bytes = 0;
  uint64_t heap_bytes = 0;  // Without the bitmap.

  static constexpr uint64_t code_offset() { return kImageAlignment; }
  uint64_t heap_offset() const { return code_offset() + AlignUp(code_bytes, kImageAlignment); }
  uint64_t bitmap_bytes() const { return heap_bytes / 64; }
  uint64_t total_bytes() const { return heap_offset() + AlignUp(heap_bytes + bitmap_bytes(), kImageAlignment); }
};

}  // namespace coldbrew
