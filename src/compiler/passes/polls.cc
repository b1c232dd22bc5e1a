// Removes the safepoint polls of innermost loops that count with an int. They end in bounded time, and a poll would
// keep them from being vectorised.
#include <algorithm>

#include "compiler/passes/passes.h"

namespace coldbrew::hir {
namespace {

bool CountsToAnEnd(const Node* phi) {
  auto all_step = [&](int sign) {
    return std::all_of(phi->inputs.begin() + 1, phi->inputs.end(),
                       [&](const Node* next) { return SafeStepOf(next) * sign > 0 && next->inputs[0] == phi; });
  };
  return all_step(1) || all_step(-1);
}

bool IsInnermost(const Graph& graph, const Block* header) {
  std::vector<bool> seen(graph.blocks.size());
  seen[header->id] = true;
  for (std::vector<const Block*> pending(header->predecessors.begin() + 1, header->predecessors.end());
       !pending.empty();) {
    const Block* block = pending.back();
    pending.pop_back();
    if (seen[block->id]) continue;
    seen[block->id] = true;
    if (block->is_loop_header && block->predecessors.size() > 1) return false;
    pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
  }
  return true;
}

}  // namespace

void EliminatePolls(Graph& graph) {
  for (const Block* header : graph.blocks) {
    if (!header->is_loop_header || std::ranges::none_of(header->phis, CountsToAnEnd) || !IsInnermost(graph, header))
      continue;
    for (Block* latch : std::span(header->predecessors).subspan(1)) {
      std::erase_if(latch->nodes, [](const Node* node) { return node->op == Op::kPoll; });
    }
  }
}

}  // namespace coldbrew::hir
