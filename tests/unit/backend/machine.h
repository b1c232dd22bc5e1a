// Runs compiled units in a small cage, and holds them to the calling convention.
#pragma once
#include "compiler/lir/compiled_unit.h"
#include "program.h"

namespace coldbrew::backend::test {

// Uses only the program's signature, symbols and call sites. The unit's two parts are placed far apart.
Outcome Execute(const Program& program, const CompiledUnit& unit, const Input& input);

}  // namespace coldbrew::backend::test
