#include "backend/llvm/kept_references.h"

#include <algorithm>

namespace coldbrew::backend::optimizing {

using namespace lir;

std::vector<KeptReference> FindKeptReferences(const Function& function) {
  // A stretch of a block, from its start up to `end`, at whose end `reference` is still needed.
  struct Stretch {
    Value reference;
    BlockId block;
    uint32_t end;
  };
  std::vector<Stretch> uses;
  for (uint32_t id = 0; id < function.blocks.size(); ++id) {
    for (uint32_t at = function.blocks[id].begin; at < function.blocks[id].end; ++at) {
      if (!HasAddress(function.instructions[at].op)) continue;
      const auto operands = function.operands(function.instructions[at]);
      if (operands[1] != Value::kNone && operands[2] != Value::kNone) uses.push_back({operands[1], BlockId{id}, at});
    }
  }
  std::sort(uses.begin(), uses.end(), [](const Stretch& a, const Stretch& b) { return a.reference < b.reference; });

  std::vector<KeptReference> kept;
  std::vector<Stretch> covered(function.blocks.size(), {Value::kNone, BlockId::kNone, 0});
  std::vector<Stretch> pending;
  for (const Stretch& use : uses) {
    const Op op = function[use.reference].op;
    // What a symbol names does not move or die.
    if (op != Op::kConstant && op != Op::kSymbol) pending.push_back(use);
    while (!pending.empty()) {
      const Stretch stretch = pending.back();
      pending.pop_back();
      const Block& block = function[stretch.block];
      Stretch& done = covered[Index(stretch.block)];
      const bool is_new = done.reference != stretch.reference;
      const bool defines = Index(stretch.reference) >= block.begin && Index(stretch.reference) < block.end;
      if (is_new) done = {stretch.reference, stretch.block, defines ? Index(stretch.reference) + 1 : block.begin};
      for (; done.end < stretch.end; ++done.end) {
        const Instruction& instruction = function.instructions[done.end];
        if (instruction.op == Op::kCall && instruction.effects == Effects::kAny)
          kept.push_back({Value{done.end}, stretch.reference});
      }
      if (!is_new || defines) continue;
      for (BlockId from : function.predecessors(block))
        pending.push_back({stretch.reference, from, function[from].end});
    }
  }
  std::sort(kept.begin(), kept.end());
  return kept;
}

}  // namespace coldbrew::backend::optimizing
