#include "backend/baseline/liveness.h"

#include <algorithm>

namespace coldbrew::backend::baseline {

uint32_t PhiOperandNumber(const Function& function, BlockId from, const Block& to) {
  const auto predecessors = function.predecessors(to);
  return std::find(predecessors.begin(), predecessors.end(), from) - predecessors.begin();
}

Liveness::Liveness(const Function& function, const Selection& selection)
    : function_(function), selection_(selection), positions_(function.instructions.size() + 1) {
  CollectReads();
  IndexUses();
  FindLiveIns();
  uint32_t next_call = kNever;
  for (uint32_t at = hot_end_; at-- > 0;) {
    positions_[at].next_hot_call = next_call;
    if (function.instructions[at].op == Op::kCall) next_call = at;
  }
}

void Liveness::Read(Value value, uint32_t position) {
  if (value == Value::kNone) return;
  if (selection_.IsLocated(value)) {
    Position& facts = positions_[Index(value)];
    if (facts.last_use == position) return;
    facts.last_use = position;
    ++facts.first_use;
    if (position < hot_end_) facts.last_hot_use = position;
    reads_.push_back(value);
  } else if (selection_.IsFolded(value)) {
    for (Value operand : function_.operands(function_[value])) Read(operand, position);
  }
}

// Leaves each value's number of uses in `first_use`.
void Liveness::CollectReads() {
  reads_.reserve(function_.operand_pool.size());
  for (uint32_t id = 0; id < function_.blocks.size(); ++id) {
    const Block& block = function_.blocks[id];
    if (!block.cold) hot_end_ = block.end;
    for (uint32_t at = block.begin; at < block.end; ++at) {
      positions_[at].block = id;
      positions_[at].first_read = reads_.size();
      const Instruction& instruction = function_.instructions[at];
      if (instruction.op == Op::kPhi || !selection_.IsLocated(Value{at})) continue;
      for (Value operand : function_.operands(instruction)) Read(operand, at);
    }
    for (const Edge& edge : function_.edges(block)) {
      const Instruction* phi = &function_.instructions[function_[edge.target].begin];
      if (phi->op != Op::kPhi) continue;
      const uint32_t number = PhiOperandNumber(function_, BlockId{id}, function_[edge.target]);
      for (; phi->op == Op::kPhi; ++phi) Read(function_.operands(*phi)[number], block.end - 1);
    }
  }
  positions_.back().first_read = reads_.size();
}

void Liveness::IndexUses() {
  uint32_t total = 0;
  for (Position& facts : positions_) facts.first_use = total += facts.first_use;
  uses_.resize(total);
  for (uint32_t at = function_.instructions.size(); at-- > 0;) {
    for (Value value : UsedAt(at)) uses_[--positions_[Index(value)].first_use] = at;
  }
}

std::span<const uint32_t> Liveness::UsesFrom(Value value, uint32_t from) const {
  const uint32_t* end = uses_.data() + positions_[Index(value) + 1].first_use;
  return {std::lower_bound(uses_.data() + positions_[Index(value)].first_use, end, from), end};
}

// Walks back from each use to the definition, which costs no more than the size of the answer.
void Liveness::FindLiveIns() {
  struct Found {
    uint32_t block;
    Value value;
  };
  std::vector<Found> found;
  found.reserve(8 * function_.blocks.size());
  std::vector<Value> marked_for(function_.blocks.size(), Value::kNone);
  first_live_in_.resize(function_.blocks.size() + 1);
  for (uint32_t at = 0; at < function_.instructions.size(); ++at) {
    const Value value{at};
    auto add = [&](uint32_t block) {
      if (marked_for[block] == value) return;
      marked_for[block] = value;
      ++first_live_in_[block];
      found.push_back({block, value});
    };
    const uint32_t home = positions_[at].block;
    if (function_[value].op == Op::kPhi) add(home);
    marked_for[home] = value;
    size_t next = found.size();
    for (uint32_t i = positions_[at].first_use; i < positions_[at + 1].first_use; ++i) add(positions_[uses_[i]].block);
    for (; next < found.size(); ++next) {
      for (BlockId from : function_.predecessors(function_.blocks[found[next].block])) add(Index(from));
    }
  }
  uint32_t total = 0;
  for (uint32_t& first : first_live_in_) first = total += first;
  live_in_.resize(total);
  for (size_t i = found.size(); i-- > 0;) live_in_[--first_live_in_[found[i].block]] = found[i].value;
}

}  // namespace coldbrew::backend::baseline
