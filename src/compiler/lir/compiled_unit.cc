#include "compiler/lir/compiled_unit.h"

#include <algorithm>

#include "base/bits.h"

namespace coldbrew::lir {

void Place(const CompiledUnit& unit, const Placement& placement, FunctionRef<uint32_t(Symbol)> resolve) {
  std::copy_n(unit.code.data(), unit.hot_size, placement.hot_bytes);
  std::copy_n(unit.code.data() + unit.hot_size, unit.cold_size(), placement.cold_bytes);
  for (const Relocation& relocation : unit.relocations) {
    uint32_t value = relocation.kind == Relocation::Kind::kUnitRelative ? placement.CageOffset(unit, relocation.target)
                                                                        : resolve(Symbol{relocation.target});
    value += relocation.addend;
    if (relocation.kind != Relocation::Kind::kSymbolValue) value -= placement.CageOffset(unit, relocation.offset);
    uint8_t* field = relocation.offset < unit.hot_size ? placement.hot_bytes + relocation.offset
                                                       : placement.cold_bytes + (relocation.offset - unit.hot_size);
    StoreUnaligned(field, value);
  }
}

}  // namespace coldbrew::lir
