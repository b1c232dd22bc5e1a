// Which local variables may still be read. The collector uses it to ignore stale references in interpreter frames,
// and the compiler to keep side exits small.
#pragma once
#include <cstdint>
#include <vector>

#include "classfile/code.h"

namespace coldbrew {

// A view into a Liveness. Both slots of a long or a double are live together.
class LiveLocals {
 public:
  explicit LiveLocals(const uint64_t* words) : words_(words) {}
  bool contains(uint32_t slot) const { return ((words_[slot / 64] >> (slot % 64)) & 1) != 0; }

 private:
  const uint64_t* words_;
};

// Errs towards live: any instruction may throw to the handlers that cover it, and a ret may return to any jsr.
// It knows nothing of a synchronized method's receiver.
class Liveness {
 public:
  explicit Liveness(Code code);

  // On entry to the instruction that starts at `bci`.
  LiveLocals At(uint32_t bci) const { return LiveLocals(&sets_[size_t{set_at_[bci]} * words_per_set_]); }
  bool IsLive(uint32_t bci, uint32_t slot) const { return At(bci).contains(slot); }

 private:
  uint32_t words_per_set_;
  std::vector<uint16_t> set_at_;  // By bytecode index.
  std::vector<uint64_t> sets_;
};

}  // namespace coldbrew
