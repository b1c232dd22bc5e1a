// Turns a builder's linked lists into a flat Function, leaving out whatever is unreachable, repeated or unused.
#include <algorithm>
#include <cstring>

#include "base/check.h"
#include "compiler/lir/block_order.h"
#include "compiler/lir/builder.h"
#include "compiler/lir/flow_simplifier.h"

namespace coldbrew::lir {

class Finisher {
 public:
  explicit Finisher(Builder& builder) : builder_(builder), replacements_(builder.instructions_.size(), Value::kNone) {}

  Function Run() {
    FindReachableBlocks();
    MergeChains();
    BuildGraph();
    GatherPhiOperands();
    RemoveTrivialPhis();
    order_ = OrderBlocks(graph_);
    NumberValues();
    MarkUsedValues();
    return Flatten();
  }

 private:
  using OpenBlock = Builder::OpenBlock;

  Instruction& At(Value value) { return builder_.instructions_[Index(value)]; }
  OpenBlock& Open(BlockId block) { return builder_.blocks_[Index(block)]; }
  Value Next(Value value) const { return builder_.next_[Index(value)]; }
  bool IsReplaced(Value value) const { return replacements_[Index(value)] != Value::kNone; }
  std::span<Value> OperandsOf(Value value) {
    return {builder_.operands_.data() + At(value).first_operand, At(value).operand_count};
  }
  Value Resolve(Value value) const {
    while (value != Value::kNone && IsReplaced(value)) value = replacements_[Index(value)];
    return value;
  }

  // Visits the phis, the body and the terminator of a block of `graph_`.
  template <typename Visitor>
  void ForEachInstruction(BlockId id, Visitor visit) {
    const OpenBlock& block = Open(sources_[Index(id)]);
    for (Value phi = block.first_phi; phi != Value::kNone; phi = Next(phi)) visit(phi);
    for (Value value = block.first; value != Value::kNone; value = Next(value)) visit(value);
    visit(block.terminator);
  }

  // Leaves `sources_` in reverse postorder.
  void FindReachableBlocks() {
    struct Visit {
      BlockId block;
      uint32_t edges_left;
    };
    incoming_edges_.resize(builder_.blocks_.size());
    sources_.reserve(builder_.blocks_.size());
    std::vector<Visit> path;
    path.reserve(builder_.blocks_.size());
    path.push_back({BlockId::kEntry, Open(BlockId::kEntry).edge_count});
    while (!path.empty()) {
      Visit& top = path.back();
      if (top.edges_left == 0) {
        if (Open(top.block).terminator == Value::kNone) Fatal("LIR block {} has no terminator", Index(top.block));
        sources_.push_back(top.block);
        path.pop_back();
        continue;
      }
      const BlockId target = builder_.EdgesOf(top.block)[--top.edges_left].target;
      CB_CHECK(target != BlockId::kEntry);
      if (incoming_edges_[Index(target)]++ == 0) path.push_back({target, Open(target).edge_count});
    }
    std::reverse(sources_.begin(), sources_.end());
  }

  void MergeChains() {
    tails_.resize(builder_.blocks_.size());
    size_t kept = 0;
    for (const BlockId id : sources_) {
      OpenBlock& block = Open(id);
      if (block.terminator == Value::kNone) continue;
      BlockId tail = id;
      while (block.edge_count == 1) {
        const BlockId next_id = builder_.edges_[block.first_edge].target;
        OpenBlock& next = Open(next_id);
        if (incoming_edges_[Index(next_id)] != 1 || (next.cold && !block.cold && id == BlockId::kEntry)) break;
        for (Value phi = next.first_phi; phi != Value::kNone; phi = Next(phi)) {
          replacements_[Index(phi)] = builder_.InputFrom(phi, tail);
          if (!IsReplaced(phi)) Fatal("LIR phi {} has no input from block {}", Index(phi), Index(tail));
        }
        if (next.first != Value::kNone) {
          (block.last == Value::kNone ? block.first : builder_.next_[Index(block.last)]) = next.first;
          block.last = next.last;
        }
        block.terminator = next.terminator;
        block.first_edge = next.first_edge;
        block.edge_count = next.edge_count;
        block.cold |= next.cold;
        next.terminator = Value::kNone;
        tail = next_id;
      }
      tails_[Index(id)] = tail;
      sources_[kept++] = id;
    }
    sources_.resize(kept);
  }

  void BuildGraph() {
    const uint32_t count = sources_.size();
    std::vector<BlockId> ids(builder_.blocks_.size());
    graph_.blocks.resize(count);
    graph_.edge_pool.reserve(builder_.edges_.size());
    uint32_t incoming_total = 0;
    for (uint32_t i = 0; i < count; ++i) {
      ids[Index(sources_[i])] = BlockId{i};
      graph_.blocks[i].cold = Open(sources_[i]).cold;
      graph_.blocks[i].first_predecessor = incoming_total;
      incoming_total += incoming_edges_[Index(sources_[i])];
    }
    graph_.predecessor_pool.resize(incoming_total);
    for (uint32_t i = 0; i < count; ++i) {
      graph_.blocks[i].first_edge = graph_.edge_pool.size();
      graph_.blocks[i].edge_count = Open(sources_[i]).edge_count;
      for (Edge edge : builder_.EdgesOf(sources_[i])) {
        edge.target = ids[Index(edge.target)];
        graph_.edge_pool.push_back(edge);
        Block& target = graph_.blocks[Index(edge.target)];
        if (target.predecessor_count != 0 && graph_.predecessors(target).back() == BlockId{i}) continue;
        graph_.predecessor_pool[target.first_predecessor + target.predecessor_count++] = BlockId{i};
      }
    }
  }

  void GatherPhiOperands() {
    struct Latest {
      Value phi = Value::kNone;
      Value input = Value::kNone;
    };
    std::vector<Latest> by_block(builder_.blocks_.size());
    for (uint32_t i = 0; i < sources_.size(); ++i) {
      for (Value phi = Open(sources_[i]).first_phi; phi != Value::kNone; phi = Next(phi)) {
        for (uint32_t link = At(phi).first_operand; link != Builder::kNoInput; link = builder_.phi_inputs_[link].next) {
          Latest& latest = by_block[Index(builder_.phi_inputs_[link].from)];
          if (latest.phi != phi) latest = {phi, builder_.phi_inputs_[link].input};
        }
        At(phi).first_operand = builder_.operands_.size();
        At(phi).operand_count = graph_.blocks[i].predecessor_count;
        for (BlockId predecessor : graph_.predecessors(graph_.blocks[i])) {
          const BlockId from = tails_[Index(sources_[Index(predecessor)])];
          if (by_block[Index(from)].phi != phi) Fatal("LIR phi {} has no input from block {}", Index(phi), Index(from));
          builder_.operands_.push_back(by_block[Index(from)].input);
        }
        phis_.push_back(phi);
      }
    }
  }

  void RemoveTrivialPhis() {
    auto replace_if_trivial = [this](Value phi) {
      Value only = Value::kNone;
      for (Value& operand : OperandsOf(phi)) {
        operand = Resolve(operand);
        if (operand == phi || operand == only) continue;
        if (only != Value::kNone) return false;
        only = operand;
      }
      replacements_[Index(phi)] = only;
      return true;
    };
    while (std::erase_if(phis_, replace_if_trivial) != 0) continue;
  }

  // Reuses values only along straight, call-free paths: a longer life costs the baseline more than the work it saves.
  void NumberValues() {
    constexpr size_t kTableSize = 64;
    struct Entry {
      Value value = Value::kNone;
      uint32_t time = 0;
    };
    Entry table[kTableSize];
    uint32_t now = 0;
    uint32_t path_start = 0;
    uint32_t last_write = 0;
    BlockId previous = BlockId::kNone;
    for (const BlockId id : order_) {
      const auto predecessors = graph_.predecessors(graph_[id]);
      if (predecessors.size() != 1 || predecessors[0] != previous) path_start = last_write = ++now;
      previous = id;
      for (Value value = Open(sources_[Index(id)]).first; value != Value::kNone; value = Next(value)) {
        const Instruction& instruction = At(value);
        if (instruction.op == Op::kCall) path_start = ++now;
        if (instruction.op == Op::kCall || HasEffects(instruction)) {
          last_write = ++now;
          continue;
        }
        // Tests are left alone, since each folds into its branch.
        if (IsTest(instruction.op)) continue;
        uint64_t hash = static_cast<uint64_t>(instruction.op) + (instruction.immediate << 8);
        for (Value& operand : OperandsOf(value)) {
          operand = Resolve(operand);
          hash = (hash + Index(operand)) * 0x9e3779b97f4a7c15;
        }
        Entry& entry = table[(hash >> 32) % kTableSize];
        if (entry.time >= (instruction.op == Op::kLoad ? last_write : path_start) && AreAlike(entry.value, value)) {
          replacements_[Index(value)] = entry.value;
        } else {
          entry = {value, now};
        }
      }
    }
  }

  bool AreAlike(Value a, Value b) {
    const auto operands = OperandsOf(a);
    return std::memcmp(&At(a), &At(b), offsetof(Instruction, first_operand)) == 0 &&
           At(a).immediate == At(b).immediate && std::equal(operands.begin(), operands.end(), OperandsOf(b).begin());
  }

  void MarkUsedValues() {
    used_.resize(builder_.instructions_.size());
    std::fill_n(used_.begin(), builder_.parameter_types_.size(), true);
    std::vector<Value> pending;
    pending.reserve(used_.size());
    for (const BlockId id : order_) {
      ForEachInstruction(id, [&](Value value) {
        if (!HasEffects(At(value))) return;
        used_[Index(value)] = true;
        pending.push_back(value);
      });
    }
    while (!pending.empty()) {
      const Value value = pending.back();
      pending.pop_back();
      for (Value& operand : OperandsOf(value)) {
        operand = Resolve(operand);
        if (operand == Value::kNone || used_[Index(operand)]) continue;
        used_[Index(operand)] = true;
        pending.push_back(operand);
      }
    }
  }

  Function Flatten() {
    Function function{.result_type = builder_.result_type_, .parameter_types = std::move(builder_.parameter_types_)};
    function.instructions.reserve(std::count(used_.begin(), used_.end(), true));
    function.operand_pool.reserve(builder_.operands_.size());
    function.blocks.reserve(order_.size());
    function.edge_pool.reserve(graph_.edge_pool.size());
    function.predecessor_pool.reserve(graph_.predecessor_pool.size());

    std::vector<Value> new_values(used_.size(), Value::kNone);
    auto copy = [&](Value value) {
      if (!used_[Index(value)]) return;
      new_values[Index(value)] = static_cast<Value>(function.instructions.size());
      function.instructions.emplace_back(At(value)).first_operand = function.operand_pool.size();
      for (Value operand : OperandsOf(value)) function.operand_pool.push_back(operand);
    };
    for (uint32_t i = 0; i < used_.size(); ++i) {
      if (IsLeaf(At(Value{i}).op)) copy(Value{i});
    }
    std::vector<BlockId> new_ids(order_.size());
    for (uint32_t i = 0; i < order_.size(); ++i) new_ids[Index(order_[i])] = BlockId{i};
    for (const BlockId id : order_) {
      Block& block = function.blocks.emplace_back(graph_[id]);
      block.begin = function.instructions.size();
      ForEachInstruction(id, copy);
      block.end = function.instructions.size();
      block.first_edge = function.edge_pool.size();
      for (const Edge& edge : graph_.edges(graph_[id])) {
        function.edge_pool.push_back({new_ids[Index(edge.target)], edge.weight, edge.key});
      }
      block.first_predecessor = function.predecessor_pool.size();
      for (BlockId from : graph_.predecessors(graph_[id])) function.predecessor_pool.push_back(new_ids[Index(from)]);
    }
    for (Value& operand : function.operand_pool) {
      if (operand == Value::kNone) continue;
      if (new_values[Index(operand)] == Value::kNone) Fatal("LIR value {} is used but never defined", Index(operand));
      operand = new_values[Index(operand)];
    }
    return function;
  }

  Builder& builder_;
  std::vector<Value> replacements_;
  std::vector<uint32_t> incoming_edges_;  // By the builder's block.
  std::vector<BlockId> tails_;            // The last block merged into each, which is the one that phis name.
  std::vector<BlockId> sources_;          // The builder's block for each block of `graph_`.
  Function graph_;
  std::vector<BlockId> order_;
  std::vector<Value> phis_;
  std::vector<uint8_t> used_;
};

Function Builder::Finish() && {
  FlowSimplifier(*this).Run();
  return Finisher(*this).Run();
}

}  // namespace coldbrew::lir
