// The class file versions at which the rules change.
#pragma once
#include <cstdint>

namespace coldbrew {

inline constexpr uint16_t kJava4Version = 48;
inline constexpr uint16_t kJava5Version = 49;
inline constexpr uint16_t kJava6Version = 50;
inline constexpr uint16_t kJava7Version = 51;
inline constexpr uint16_t kJava8Version = 52;
inline constexpr uint16_t kJava9Version = 53;
inline constexpr uint16_t kJava11Version = 55;
inline constexpr uint16_t kJava12Version = 56;
inline constexpr uint16_t kJava16Version = 60;
inline constexpr uint16_t kJava17Version = 61;

}  // namespace coldbrew
