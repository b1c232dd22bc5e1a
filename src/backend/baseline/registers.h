// The baseline back end's numbering of registers: the general ones by encoding, then the XMM ones.
#pragma once
#include <cstdint>

#include "compiler/lir/lir.h"
#include "compiler/lir/target.h"

namespace coldbrew::backend::baseline {

using namespace lir;
using namespace lir::x86_64;

using Reg = uint8_t;
using RegSet = uint32_t;

inline constexpr Reg kXmm0 = 16;
inline constexpr Reg kRegisterCount = 32;
inline constexpr Reg kNoReg = 0xff;
// Never allocated, so any one instruction's code may use them.
inline constexpr Reg kScratch = kR11;
inline constexpr Reg kFloatScratch = kXmm0 + 15;

constexpr RegSet SetOf(Reg reg) { return reg == kNoReg ? 0 : RegSet{1} << reg; }
constexpr Reg FirstOf(RegSet set) { return __builtin_ctz(set); }

inline constexpr RegSet kCalleeSaved = [] {
  RegSet set = 0;
  for (Reg reg : kCalleeSavedRegisters) set |= SetOf(reg);
  return set;
}();
inline constexpr RegSet kGeneralRegisters =
    0xffff & ~(SetOf(kRsp) | SetOf(kRbp) | SetOf(kScratch) | SetOf(kCageRegister) | SetOf(kThreadRegister));
inline constexpr RegSet kFloatRegisters = 0xffff0000 & ~SetOf(kFloatScratch);

constexpr RegSet RegistersFor(Type type) { return IsFloat(type) ? kFloatRegisters : kGeneralRegisters; }
constexpr Reg ResultRegister(Type type) { return IsFloat(type) ? kXmm0 : Reg{kResultRegister}; }

// Hands out argument registers from left to right.
class ArgumentRegisters {
 public:
  // kNoReg for an argument that goes on the stack.
  Reg Next(Type type) {
    if (IsFloat(type)) return floats_ < kFloatArgumentRegisterCount ? kXmm0 + floats_++ : kNoReg;
    return integers_ < std::size(kArgumentRegisters) ? Reg{kArgumentRegisters[integers_++]} : kNoReg;
  }

 private:
  uint32_t integers_ = 0;
  uint32_t floats_ = 0;
};

}  // namespace coldbrew::backend::baseline
