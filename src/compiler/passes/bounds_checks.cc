// Removes the bounds checks of loop counters. The builder cannot: it meets a loop's body before it knows the step.
#include <algorithm>

#include "compiler/passes/passes.h"

namespace coldbrew::hir {
namespace {

constexpr int kMaxSearchDepth = 4;

// Whether `value` is `counter`, moved only in the direction of `sign`.
bool MovesOneWay(const Node* value, const Node* counter, int sign, int depth) {
  if (value == counter) return true;
  if (depth == kMaxSearchDepth) return false;
  auto follows = [&](const Node* input) { return MovesOneWay(input, counter, sign, depth + 1); };
  if (value->op == Op::kPhi) return std::ranges::all_of(value->inputs, follows);
  return SafeStepOf(value) * sign > 0 && follows(value->inputs[0]);
}

bool IsCounter(const Node* value, int sign) {
  if (value->op != Op::kPhi || !value->block->is_loop_header) return false;
  return std::all_of(value->inputs.begin() + 1, value->inputs.end(),
                     [&](const Node* input) { return MovesOneWay(input, value, sign, 0); });
}

// Whether the branches between the definition of `index` and `block` show that `matches(condition, other)` for some
// comparison "index condition other".
template <typename Matches>
bool IsTested(const Node* index, const Block* block, Matches matches) {
  for (; block != nullptr && block != index->block; block = block->dominator) {
    if (block->predecessors.size() != 1 || block->predecessors[0]->terminator->op != Op::kBranch) continue;
    const Block* from = block->predecessors[0];
    const Node* test = from->terminator->inputs[0];
    if (test->op != Op::kCompare) continue;
    Condition holds = from->edges[0].target == block ? test->condition : lir::Negated(test->condition, Type::kI32);
    if (test->inputs[0] == index && matches(holds, test->inputs[1])) return true;
    if (test->inputs[1] == index && matches(lir::Swapped(holds), test->inputs[0])) return true;
  }
  return false;
}

bool IsBelow(const Node* value, const Node* length) { return SafeStepOf(value) < 0 && value->inputs[0] == length; }

bool IsNotNegative(const Node* value, int depth = 0) {
  if (value->stamp.low >= 0) return true;
  return depth < kMaxSearchDepth && (SafeStepOf(value) > 0 || IsCounter(value, 1)) &&
         IsNotNegative(value->inputs[0], depth + 1);
}

bool IsInBounds(const Node* index, const Node* length, const Block* block) {
  if (IsNotNegative(index)) {
    return IsTested(index, block, [&](Condition condition, const Node* limit) {
      if (condition == Condition::kLess && length->is_constant() && limit->stamp.high <= length->bits) return true;
      if (condition == Condition::kLess && limit == length) return true;
      return (condition == Condition::kLess || condition == Condition::kLessEqual) && IsBelow(limit, length);
    });
  }
  return IsCounter(index, -1) && IsBelow(index->inputs[0], length) &&
         IsTested(index, block, [](Condition condition, const Node* limit) {
           return (condition == Condition::kGreaterEqual || condition == Condition::kGreater) && limit->stamp.low >= 0;
         });
}

}  // namespace

void EliminateBoundsChecks(Graph& graph) {
  for (Block* block : graph.blocks) {
    std::erase_if(block->nodes, [&](const Node* node) {
      return node->op == Op::kBoundsCheck && IsInBounds(node->inputs[0], node->inputs[1], block);
    });
  }
}

}  // namespace coldbrew::hir
