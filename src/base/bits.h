// Sizes, alignment and unaligned access.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace coldbrew {

using ByteSpan = std::span<const uint8_t>;

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

// `alignment` is a power of two.
template <typename T>
constexpr T AlignUp(T value, size_t alignment) {
  return static_cast<T>((value + (alignment - 1)) & ~(alignment - 1));
}

template <typename T>
constexpr T AlignDown(T value, size_t alignment) {
  return static_cast<T>(value & ~(alignment - 1));
}

template <typename T>
T LoadUnaligned(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename T>
void StoreUnaligned(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

inline uint16_t LoadBigEndian16(const uint8_t* bytes) { return __builtin_bswap16(LoadUnaligned<uint16_t>(bytes)); }
inline uint32_t LoadBigEndian32(const uint8_t* bytes) { return __builtin_bswap32(LoadUnaligned<uint32_t>(bytes)); }
inline uint64_t LoadBigEndian64(const uint8_t* bytes) { return __builtin_bswap64(LoadUnaligned<uint64_t>(bytes)); }

}  // namespace coldbrew
