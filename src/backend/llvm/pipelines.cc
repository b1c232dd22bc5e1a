#include "backend/llvm/pipelines.h"

namespace coldbrew::backend::optimizing {
namespace {

#define CB_COMBINE "instcombine<max-iterations=1;no-verify-fixpoint>"
#define CB_CLEAN_UP "early-cse<memssa>," CB_COMBINE ",simplifycfg"
#define CB_HOIST "loop-mssa(loop-rotate,licm<allowspeculation>,simple-loop-unswitch<trivial>),simplifycfg"

// None of these may bring in a call to the C library, as loop-idiom and memcpyopt would.
constexpr char kStraight[] = CB_CLEAN_UP;
constexpr char kLoops[] = CB_CLEAN_UP "," CB_HOIST;
constexpr char kTightLoops[] =
    CB_CLEAN_UP "," CB_HOIST "," CB_COMBINE ",loop-mssa(simple-loop-unswitch<nontrivial>),simplifycfg,irce," CB_COMBINE
                ",simplifycfg,loop(indvars,loop-deletion,loop-unroll-full),gvn,correlated-propagation,dse,"
                "loop-mssa(licm<allowspeculation>)," CB_COMBINE
                ",simplifycfg,loop(loop-rotate),loop-vectorize,loop-unroll<O2>," CB_COMBINE
                ",loop-mssa(licm<allowspeculation>),simplifycfg";

// Whether the loop that begins at `header` has neither inner loops nor calls in its hot blocks.
bool IsTightLoop(const lir::Function& function, size_t header) {
  for (size_t id = header; id < function.blocks.size(); ++id) {
    const lir::Block& block = function.blocks[id];
    if (block.cold || (id != header && block.loop_depth - block.loop_header < function.blocks[header].loop_depth))
      break;
    if (id != header && block.loop_header) return false;
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const lir::Instruction& instruction = function.instructions[at];
      if (instruction.op == lir::Op::kCall && instruction.effects != lir::Effects::kPure) return false;
    }
  }
  return true;
}

}  // namespace

const char* PipelineFor(const lir::Function& function) {
  const char* pipeline = kStraight;
  for (size_t id = 0; id < function.blocks.size() && !function.blocks[id].cold; ++id) {
    if (!function.blocks[id].loop_header) continue;
    if (IsTightLoop(function, id)) return kTightLoops;
    pipeline = kLoops;
  }
  return pipeline;
}

}  // namespace coldbrew::backend::optimizing
