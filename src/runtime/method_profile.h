// What the interpreter has seen a method do. Cells are indexed by bytecode offset, so an instruction owns as
// many as it has bytes and nothing has to be looked up. Updates race, which only blurs the counts.
#pragma once
#include "runtime/class.h"

namespace coldbrew {

struct MethodProfile : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kProfile, 1, 0); }
  static constexpr uint32_t kTypeRows = 2;

  // types[bci + n], n < kTypeRows: a class seen by invokevirtual, invokeinterface, checkcast or instanceof.
  Ref<MetaRefs<Class>> types;
  uint32_t invocations;

  // counts()[bci + n] holds, for the instruction at bci:
  //   a conditional branch: times taken (n = 0) and not taken (n = 1);
  //   goto, and calls without a receiver profile: times run (n = 0);
  //   a switch: times that the target stored at offset bci + n was taken, the default's included;
  //   an instruction with types: times each was seen, then all others (n = kTypeRows). Null is not counted.
  // caught()[bci] is non-zero if an exception reached a handler at bci.
  uint32_t* counts() const { return &at<uint32_t>(sizeof(MethodProfile)); }
  uint8_t* caught() const { return reinterpret_cast<uint8_t*>(counts() + types->size()); }

  void Count(uint32_t cell) const { counts()[cell] += counts()[cell] != UINT32_MAX ? 1 : 0; }

  void CountType(uint32_t bci, uint32_t class_word) const {
    uint32_t row = 0;
    for (; row < kTypeRows; ++row) {
      Ref<Class>& type = (*types.get())[bci + row];
      if (type.bits() == 0) type.set_bits(class_word);
      if (type.bits() == class_word) break;
    }
    Count(bci + row);
  }
};

// Gives the method a profile if it has none. Activations that begin from now on fill it.
MethodProfile* EnsureProfile(Thread& thread, Method* method);

}  // namespace coldbrew
