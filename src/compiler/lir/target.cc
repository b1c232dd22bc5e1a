#include "compiler/lir/target.h"

namespace coldbrew::lir {

Target Target::Host() {
  __builtin_cpu_init();
  return {.level = __builtin_cpu_supports("x86-64-v3") ? CpuLevel::kV3 : CpuLevel::kV2};
}

}  // namespace coldbrew::lir
