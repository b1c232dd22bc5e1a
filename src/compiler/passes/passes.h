// The passes that run on a finished graph. Folding, value numbering, load elimination and the removal of checks that a
// dominator proves are done earlier, as the graph is built (see builder/emitter.h).
#pragma once
#include "compiler/hir/graph.h"

namespace coldbrew::hir {

void SimplifyPhis(Graph& graph);
void ReplaceLocalObjects(Graph& graph);
void EliminateBoundsChecks(Graph& graph);
void HoistLengths(Graph& graph);
void EliminatePolls(Graph& graph);
void EliminateDeadCode(Graph& graph);

// The constant that `value` adds to its first input, if it is known not to overflow; otherwise zero.
inline int64_t SafeStepOf(const Node* value) {
  if (value->type != Type::kI32 || !value->IsArithmetic(lir::Op::kAdd) || !value->inputs[1]->is_constant()) return 0;
  return value->stamp == Stamp{} ? 0 : value->inputs[1]->bits;
}

}  // namespace coldbrew::hir
