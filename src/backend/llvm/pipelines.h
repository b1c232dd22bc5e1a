// Which of LLVM's passes run. Java-level work is done before LIR, and a large program has
// thousands of hot methods, so a pass is here only if it earns its time.
#pragma once

#include "compiler/lir/lir.h"

namespace coldbrew::backend::optimizing {

// In LLVM's pipeline syntax. The result is one of a few constant strings.
const char* PipelineFor(const lir::Function& function);

}  // namespace coldbrew::backend::optimizing
