// Removes the nodes that nothing with an effect depends on.
#include "compiler/passes/passes.h"

namespace coldbrew::hir {
namespace {

bool IsRemovable(const Node* node) {
  if (node->op == Op::kNew) return !node->klass()->has_finalizer;
  if (node->op == Op::kCallRuntime) return KindOf(static_cast<RuntimeEntry>(node->bits)) <= EntryKind::kReader;
  return !node->has_effect();
}

}  // namespace

void EliminateDeadCode(Graph& graph) {
  std::vector<bool> live(graph.node_count());
  std::vector<const Node*> pending;
  auto mark = [&](const Node* node) {
    if (!live[node->id]) pending.push_back(node);
    live[node->id] = true;
  };
  graph.ForEachNode([&](const Node* node) {
    if (!IsRemovable(node)) mark(node);
  });
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Node* input : node->inputs) mark(input);
  }
  auto is_dead = [&](const Node* node) { return !live[node->id]; };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace coldbrew::hir
