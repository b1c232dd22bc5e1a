// What the LLVM plug-in exports. It is the only part of Coldbrew that links LLVM, which is too costly to load always.
#pragma once
#include "base/error.h"
#include "compiler/lir/compiled_unit.h"
#include "compiler/lir/target.h"

namespace coldbrew::backend {

struct Plugin {
  // C++ types cross the boundary, so raise this whenever LIR, CompiledUnit or this struct changes.
  static constexpr uint32_t kInterfaceVersion = 1;
  static constexpr char kSymbolName[] = "coldbrew_llvm_plugin";

  uint32_t interface_version;
  // Changes whenever the same LIR could give other code.
  const char* code_version;
  // Any thread may call it.
  Result<lir::CompiledUnit> (*compile)(const lir::Function& function, lir::Target target);
};

Result<const Plugin*> LoadPlugin(const std::string& path);

}  // namespace coldbrew::backend
