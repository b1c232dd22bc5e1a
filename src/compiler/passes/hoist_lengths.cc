// Moves the length of an array out of the loops that do not change which array it is, so that a back end sees a fixed
// bound. This is the one node that may run ahead of its checks, and it is marked so that it is lowered to bear that.
#include <algorithm>

#include "compiler/passes/passes.h"

namespace coldbrew::hir {
namespace {

// The nearest header above `block` whose loop holds it, if that loop is entered from one place.
const Block* LoopOf(const Block* block) {
  for (const Block* header = block; header != nullptr; header = header->dominator) {
    if (!header->is_loop_header) continue;
    bool repeats = std::any_of(header->predecessors.begin() + 1, header->predecessors.end(),
                               [&](const Block* latch) { return block->Dominates(latch); });
    return repeats && header->dominator == header->predecessors[0] ? header : nullptr;
  }
  return nullptr;
}

}  // namespace

void HoistLengths(Graph& graph) {
  for (Block* block : graph.blocks) {
    std::erase_if(block->nodes, [&](Node* node) {
      const Block* header = node->op == Op::kArrayLength && !block->cold ? LoopOf(block) : nullptr;
      if (header == nullptr) return false;
      const Node* array = node->inputs[0];
      if (!array->is_leaf() && !array->block->Dominates(header->dominator)) return false;
      node->bits = array->stamp.non_null ? 0 : 1;
      node->block = header->dominator;
      node->block->nodes.push_back(node);
      return true;
    });
  }
}

}  // namespace coldbrew::hir
