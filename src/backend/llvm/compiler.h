// One LLVM pipeline, from LIR to an object file. Setting it up costs more than a small function does, so it is reused.
#pragma once
#include <memory>

#include "base/error.h"
#include "compiler/lir/compiled_unit.h"
#include "compiler/lir/target.h"

namespace coldbrew::backend::optimizing {

class Compiler {
 public:
  explicit Compiler(lir::Target target);
  ~Compiler();

  // One thread at a time.
  Result<lir::CompiledUnit> Compile(const lir::Function& function);
  lir::Target target() const { return target_; }
  // LLVM's context frees no constant and no metadata, so a compiler is retired after a while.
  bool is_worn() const { return instructions_compiled_ > kLifetimeInstructions; }

 private:
  static constexpr size_t kLifetimeInstructions = 200'000;
  struct Pipeline;

  lir::Target target_;
  std::unique_ptr<Pipeline> pipeline_;
  size_t instructions_compiled_ = 0;
};

}  // namespace coldbrew::backend::optimizing
