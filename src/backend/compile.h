// Turns LIR functions into machine code, with either back end.
#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/function_ref.h"
#include "compiler/lir/compiled_unit.h"
#include "compiler/lir/lir.h"
#include "compiler/lir/target.h"

namespace coldbrew::backend {

enum class Backend : uint8_t { kBaseline, kLlvm };

// Any thread may call these two.
lir::CompiledUnit CompileBaseline(const lir::Function& function, lir::Target target);
// Loads the LLVM plug-in from `plugin_path` on first use, and fails if it cannot.
Result<lir::CompiledUnit> CompileWithLlvm(const lir::Function& function, lir::Target target,
                                          const std::string& plugin_path);

// lib/libcoldbrew-llvm.so, beside the folder of the running executable.
std::string DefaultPluginPath();

struct CompileJob {
  const lir::Function* function;
  Backend backend;
};

struct CompileOptions {
  lir::Target target;
  std::string plugin_path = DefaultPluginPath();
  std::string cache_directory;  // Where LLVM's units are kept between builds. Empty for nowhere.
  uint32_t thread_count = 0;    // 0 for one on each core.
};

// Gives a unit for each job; the bytes depend on neither the thread count nor the cache. `progress` is called, by one
// thread at a time, with the number of jobs that are done.
Result<std::vector<lir::CompiledUnit>> CompileAll(std::span<const CompileJob> jobs, const CompileOptions& options,
                                                  FunctionRef<void(size_t done)> progress);

}  // namespace coldbrew::backend
