// Removes the phis that merge only one value.
#include "compiler/passes/passes.h"

namespace coldbrew::hir {
namespace {

Node* OnlyInput(Node* phi) {
  Node* only = nullptr;
  for (Node* input : phi->inputs) {
    input = input->Resolved();
    if (input == phi || input == only) continue;
    if (only != nullptr) return nullptr;
    only = input;
  }
  return only;
}

}  // namespace

void SimplifyPhis(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement == nullptr) changed |= (phi->replacement = OnlyInput(phi)) != nullptr;
      }
    }
  }
  graph.ApplyReplacements();
}

}  // namespace coldbrew::hir
