// Extracts a unit from the ELF object that LLVM writes for one function.
#pragma once
#include "base/bits.h"
#include "base/error.h"
#include "compiler/lir/compiled_unit.h"

namespace coldbrew::backend::optimizing {

// Fails if the code needs anything that a unit cannot have, such as a function of the C library.
Result<lir::CompiledUnit> ReadObject(ByteSpan object);

}  // namespace coldbrew::backend::optimizing
