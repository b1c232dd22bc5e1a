// Reads big-endian numbers from untrusted bytes. Past the end it gives zeros and remembers the overrun, so a parser
// can check once after several reads.
#pragma once
#include <cstdint>

#include "base/bits.h"

namespace coldbrew {

class ByteReader {
 public:
  explicit ByteReader(ByteSpan bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint8_t U8() { return Advance(1) ? next_[-1] : 0; }
  uint16_t U16() { return Advance(2) ? LoadBigEndian16(next_ - 2) : 0; }
  uint32_t U32() { return Advance(4) ? LoadBigEndian32(next_ - 4) : 0; }
  ByteSpan Bytes(size_t count) { return Advance(count) ? ByteSpan(next_ - count, count) : ByteSpan(); }
  void Skip(size_t count) { Advance(count); }

  const uint8_t* position() const { return next_; }
  bool overran() const { return overran_; }
  bool consumed_exactly() const { return !overran_ && next_ == end_; }

 private:
  bool Advance(size_t count) {
    if (count > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      overran_ = true;
      next_ = end_;
      return false;
    }
    next_ += count;
    return true;
  }

  const uint8_t* next_;
  const uint8_t* end_;
  bool overran_ = false;
};

}  // namespace coldbrew
