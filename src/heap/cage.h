// The address range that holds everything of one isolate. It is aligned to its size, so any address
// inside it yields the base, and a reference is a distance from that base: images map anywhere unpatched.
#pragma once
#include <cstdint>

#include "base/bits.h"

namespace coldbrew {

inline constexpr uint64_t kCageSize = 32 * kGiB;
inline constexpr int kRefShift = 3;
inline constexpr size_t kObjectAlignment = size_t{1} << kRefShift;

// Offsets from the base. All but the Java heap lies within reach of a 32-bit displacement.
inline constexpr uint32_t kImageCodeStart = 64 * kKiB;
inline constexpr uint32_t kJitCodeStart = 256 * kMiB;
inline constexpr uint32_t kCodeEnd = 512 * kMiB;
inline constexpr uint32_t kImageHeapStart = kCodeEnd;  // Metadata follows the image's heap.
inline constexpr uint64_t kMetadataEnd = 2 * kGiB;
inline constexpr uint64_t kJavaHeapStart = 4 * kGiB;

// A store of a reference dirties the card of the slot written.
inline constexpr int kCardShift = 9;
inline constexpr size_t kCardSize = size_t{1} << kCardShift;
inline constexpr int32_t kCardTableOffset = -static_cast<int32_t>(kCageSize >> kCardShift);
inline constexpr uint8_t kDirtyCard = 1;

inline uint8_t* CageOf(const void* inside) {
  return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(inside) & ~(kCageSize - 1));
}

inline uint64_t CageOffset(const void* inside) { return reinterpret_cast<uintptr_t>(inside) & (kCageSize - 1); }

// Null compresses to zero.
inline uint32_t Compress(const void* object) {
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(object) >> kRefShift);
}

template <typename T>
T* DecompressNonNull(const uint8_t* cage, uint32_t bits) {
  return reinterpret_cast<T*>(const_cast<uint8_t*>(cage) + (uint64_t{bits} << kRefShift));
}

template <typename T>
T* Decompress(const uint8_t* cage, uint32_t bits) {
  return bits == 0 ? nullptr : DecompressNonNull<T>(cage, bits);
}

inline void DirtyCard(const void* slot) {
  (CageOf(slot) + kCardTableOffset)[CageOffset(slot) >> kCardShift] = kDirtyCard;
}

inline void DirtyCards(const void* start, size_t bytes) {
  if (bytes == 0) return;
  uint64_t first = CageOffset(start) >> kCardShift;
  uint64_t last = (CageOffset(start) + bytes - 1) >> kCardShift;
  std::memset(CageOf(start) + kCardTableOffset + first, kDirtyCard, last - first + 1);
}

// A reference as the cage stores it. It exists only there; elsewhere use a plain pointer. A pointer on a
// stack or in a register pins its object, but one in malloc memory keeps nothing alive (see Thread::pins).
template <typename T>
class Ref {
 public:
  Ref() = delete;
  Ref(const Ref&) = delete;

  T* get() const { return Decompress<T>(CageOf(this), bits()); }
  T* operator->() const { return DecompressNonNull<T>(CageOf(this), bits()); }
  operator T*() const { return get(); }  // NOLINT(google-explicit-constructor)
  uint32_t bits() const { return bits_; }

  Ref& operator=(const T* value) {
    set_bits(Compress(value));
    return *this;
  }
  Ref& operator=(const Ref& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    set_bits(other.bits());
    return *this;
  }
  void set_bits(uint32_t bits) {
    __atomic_store_n(&bits_, bits, __ATOMIC_RELEASE);
    DirtyCard(this);
  }

  // Returns the value found, which is `expected` if the exchange happened.
  T* CompareAndExchange(const T* expected, const T* desired) {
    uint32_t found = Compress(expected);
    if (__atomic_compare_exchange_n(&bits_, &found, Compress(desired), false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {
      DirtyCard(this);
    }
    return Decompress<T>(CageOf(this), found);
  }

 private:
  uint32_t bits_;
};

}  // namespace coldbrew
