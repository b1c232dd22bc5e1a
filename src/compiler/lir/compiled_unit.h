// The machine code of one LIR function, from either back end, before it has an address.
#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "compiler/lir/lir.h"

namespace coldbrew::lir {

// A 32-bit field of the code that depends on where things lie.
struct Relocation {
  enum class Kind : uint32_t {
    kSymbolValue,     // The symbol `target`, plus the addend.
    kSymbolRelative,  // The same, less the field's own cage offset.
    kUnitRelative,    // The cage offset of the unit's byte `target`, plus the addend, less the field's own.
  };
  Kind kind;
  uint32_t offset;
  uint32_t target;
  int32_t addend;
  friend bool operator==(const Relocation&, const Relocation&) = default;
};

struct CallSite {
  uint32_t return_offset;
  uint32_t site;
  friend bool operator==(const CallSite&, const CallSite&) = default;
};

struct CompiledUnit {
  // The hot part, which begins with the entry point, then the cold part. Constants and jump tables are included.
  std::vector<uint8_t> code;
  uint32_t hot_size = 0;
  uint32_t alignment = 16;  // Of the hot part. The cold part needs none.
  std::vector<Relocation> relocations;
  std::vector<CallSite> call_sites;  // In ascending order. One site may occur several times.

  uint32_t cold_size() const { return static_cast<uint32_t>(code.size()) - hot_size; }
  friend bool operator==(const CompiledUnit&, const CompiledUnit&) = default;
};

// Where the two parts of a unit go: the cage offsets at which they will run, and the memory to write them to.
struct Placement {
  uint32_t hot_offset;
  uint8_t* hot_bytes;
  uint32_t cold_offset;
  uint8_t* cold_bytes;

  static Placement Contiguous(const CompiledUnit& unit, uint32_t offset, uint8_t* bytes) {
    return {offset, bytes, offset + unit.hot_size, bytes + unit.hot_size};
  }
  // The cage offset of a byte of the unit. No part ends with a call, so this serves for return offsets too.
  uint32_t CageOffset(const CompiledUnit& unit, uint32_t offset) const {
    return offset < unit.hot_size ? hot_offset + offset : cold_offset + (offset - unit.hot_size);
  }
};

// Copies the unit's code to its place and fills in its relocations.
void Place(const CompiledUnit& unit, const Placement& placement, FunctionRef<uint32_t(Symbol)> resolve);

}  // namespace coldbrew::lir
