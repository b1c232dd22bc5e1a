// The machine that code is compiled for, and the calling convention that all compiled code and stubs share.
#pragma once
#include <cstdint>

namespace coldbrew::lir {

// The x86-64 psABI's levels.
enum class CpuLevel : uint8_t { kV2 = 2, kV3 = 3, kV4 = 4 };

struct Target {
  CpuLevel level = CpuLevel::kV3;

  // This machine's level, up to the default.
  static Target Host();
  bool has_fma() const { return level >= CpuLevel::kV3; }
  bool has_avx() const { return level >= CpuLevel::kV3; }
  bool has_bit_manipulation() const { return level >= CpuLevel::kV3; }
};

namespace x86_64 {

// In the order of their encodings.
enum Register : uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15
};

inline constexpr Register kCageRegister = kR14;
inline constexpr Register kThreadRegister = kR15;
inline constexpr Register kHiddenArgumentRegister = kR10;
inline constexpr Register kResultRegister = kRax;
// Further arguments go in 8-byte stack slots, which the caller pops.
inline constexpr Register kArgumentRegisters[] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9};
inline constexpr uint32_t kFloatArgumentRegisterCount = 8;
// Beside rbp, the frame pointer.
inline constexpr Register kCalleeSavedRegisters[] = {kRbx, kR12, kR13};
inline constexpr uint32_t kStackAlignment = 16;

}  // namespace x86_64
}  // namespace coldbrew::lir
