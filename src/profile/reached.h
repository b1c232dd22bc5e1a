// Which instructions a profile's counts show to have run.
#pragma once
#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "classfile/bytecode.h"

namespace coldbrew {

struct Method;

// The cells that count a switch's targets.
inline uint32_t DefaultCell(Instruction at) { return AlignUp(at.bci() + 1, 4); }
inline uint32_t CaseCell(Instruction at, uint32_t position) {
  return DefaultCell(at) + 4 * (3 + (at.switch_table().is_dense() ? 1 : 2) * position);
}

// By bytecode index. The functions answer for a cell of the counts, and for the start of a handler.
std::vector<bool> ReachedInstructions(const Method* method, FunctionRef<bool(uint32_t cell)> is_counted,
                                      FunctionRef<bool(uint32_t bci)> has_caught);
// From the method's own MethodProfile; all of them if it has none.
std::vector<bool> ReachedInstructions(const Method* method);

}  // namespace coldbrew
