// LIR to LLVM IR.
#pragma once
#include "compiler/lir/lir.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace coldbrew::backend::optimizing {

llvm::Function& Translate(const lir::Function& function, llvm::Module& module);

}  // namespace coldbrew::backend::optimizing
