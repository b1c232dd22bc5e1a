#include "compiler/lir/flow_simplifier.h"

#include <algorithm>

namespace coldbrew::lir {

void FlowSimplifier::Run() {
  const uint32_t count = builder_.blocks_.size();
  if (!builder_.phi_inputs_.empty()) {
    CountUses();
    for (uint32_t i = 0; i < count; ++i) ThreadBranchOnPhi(BlockId{i});
  }
  for (uint32_t i = 0; i < builder_.blocks_.size(); ++i) SkipEmptyBlocks(BlockId{i});
}

void FlowSimplifier::CountUses() {
  use_counts_.resize(builder_.instructions_.size());
  for (Value operand : builder_.operands_) {
    if (operand != Value::kNone) ++use_counts_[Index(operand)];
  }
  for (const Builder::PhiInput& input : builder_.phi_inputs_) ++use_counts_[Index(input.input)];
}

void FlowSimplifier::CopyPhiInputs(BlockId successor, BlockId from, BlockId to) {
  for (Value phi = builder_.blocks_[Index(successor)].first_phi; phi != Value::kNone;
       phi = builder_.next_[Index(phi)]) {
    const Value input = builder_.InputFrom(phi, from);
    if (input != Value::kNone) builder_.AddPhiInput(phi, to, input);
  }
}

// Type checks and inlined predicates end in a block that only tests a phi. Its predecessors can decide for themselves.
void FlowSimplifier::ThreadBranchOnPhi(BlockId id) {
  const Builder::OpenBlock block = builder_.blocks_[Index(id)];
  const Value phi = block.first_phi;
  if (phi == Value::kNone || builder_.next_[Index(phi)] != Value::kNone || use_counts_[Index(phi)] != 1) return;
  if (block.cold || block.first != block.last || block.terminator == Value::kNone) return;
  if (builder_.instructions_[Index(block.terminator)].op != Op::kBranch) return;

  Condition condition = Condition::kNotEqual;
  Value right = builder_.I32(0);
  const Value test = builder_.OperandOf(block.terminator, 0);
  if (test != (block.first == Value::kNone ? phi : block.first)) return;
  if (test != phi) {
    const Instruction& compare = builder_.instructions_[Index(test)];
    if (compare.op != Op::kCompare || use_counts_[Index(test)] != 1 || builder_.OperandOf(test, 0) != phi) return;
    condition = compare.condition;
    right = builder_.OperandOf(test, 1);
  }
  const Edge yes = builder_.EdgesOf(id)[0];
  const Edge no = builder_.EdgesOf(id)[1];
  if (!builder_.ConstantBits(right) || yes.target == id || no.target == id) return;

  for (uint32_t i = builder_.instructions_[Index(phi)].first_operand; i != Builder::kNoInput;
       i = builder_.phi_inputs_[i].next) {
    const BlockId from = builder_.phi_inputs_[i].from;
    const Value input = builder_.InputFrom(phi, from);
    const std::span<Edge> edges = builder_.EdgesOf(from);
    if (std::none_of(edges.begin(), edges.end(), [&](const Edge& edge) { return edge.target == id; })) continue;
    BlockId deciding = from;
    if (edges.size() == 1) {
      builder_.blocks_[Index(from)].terminator = Value::kNone;
    } else {
      deciding = builder_.NewBlock();
      for (Edge& edge : edges) {
        if (edge.target == id) edge.target = deciding;
      }
    }
    builder_.SetBlock(deciding);
    builder_.Branch(builder_.Compare(condition, input, right), yes.target, no.target, yes.weight, no.weight);
    CopyPhiInputs(yes.target, id, deciding);
    CopyPhiInputs(no.target, id, deciding);
    use_counts_.resize(builder_.instructions_.size(), 1);
  }
}

void FlowSimplifier::SkipEmptyBlocks(BlockId id) {
  constexpr int kMaximumHops = 8;  // Empty blocks may form a cycle.
  const std::span<Edge> edges = builder_.EdgesOf(id);
  bool one_target = true;
  for (Edge& edge : edges) {
    for (int hops = 0; hops < kMaximumHops; ++hops) {
      const Builder::OpenBlock& block = builder_.blocks_[Index(edge.target)];
      if (block.first != Value::kNone || block.first_phi != Value::kNone || block.edge_count != 1) break;
      const BlockId beyond = builder_.edges_[block.first_edge].target;
      const Builder::OpenBlock& next = builder_.blocks_[Index(beyond)];
      if (next.first_phi != Value::kNone || (block.cold && !next.cold)) break;
      edge.target = beyond;
    }
    one_target &= edge.target == edges[0].target;
  }
  Builder::OpenBlock& block = builder_.blocks_[Index(id)];
  if (one_target && !edges.empty()) {
    builder_.instructions_[Index(block.terminator)] = {.op = Op::kJump};
    block.edge_count = 1;
  }
}

}  // namespace coldbrew::lir
