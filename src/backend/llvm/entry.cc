// The plug-in's one export, and the pool of compilers behind it.
#include <llvm/Config/llvm-config.h>

#include <mutex>

#include "backend/llvm/compiler.h"
#include "backend/plugin.h"

namespace coldbrew::backend::optimizing {
namespace {

class CompilerPool {
 public:
  std::unique_ptr<Compiler> Take(lir::Target target) {
    const std::lock_guard lock(mutex_);
    for (std::unique_ptr<Compiler>& compiler : idle_) {
      if (compiler->target().level != target.level) continue;
      std::swap(compiler, idle_.back());
      std::unique_ptr<Compiler> taken = std::move(idle_.back());
      idle_.pop_back();
      return taken;
    }
    return std::make_unique<Compiler>(target);
  }

  void Return(std::unique_ptr<Compiler> compiler) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(compiler));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<Compiler>> idle_;
};

Result<lir::CompiledUnit> Compile(const lir::Function& function, lir::Target target) {
  // Never destroyed: a compiler thread may still be at work when the process exits.
  static CompilerPool& pool = *new CompilerPool;
  std::unique_ptr<Compiler> compiler = pool.Take(target);
  Result<lir::CompiledUnit> unit = compiler->Compile(function);
  if (!compiler->is_worn()) pool.Return(std::move(compiler));
  return unit;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const Plugin coldbrew_llvm_plugin = {
    Plugin::kInterfaceVersion, "LLVM " LLVM_VERSION_STRING " " CB_SOURCE_DIGEST, Compile};

}  // namespace coldbrew::backend::optimizing
