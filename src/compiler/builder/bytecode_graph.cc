#include "compiler/builder/bytecode_graph.h"

#include <algorithm>
#include <iterator>

namespace coldbrew::hir {

bool HasSubroutines(const Method* method) {
  // Later versions forbid them.
  constexpr uint16_t kLastVersionWithSubroutines = 50;
  if (method->holder->major_version > kLastVersionWithSubroutines) return false;
  for (Instruction at(method->bytecode(), 0); at.bci() < method->code_length; at = at.next()) {
    if (at.is_jsr()) return true;
  }
  return false;
}

BytecodeGraph::BytecodeGraph(const Method* method, uint32_t entry_bci) : code_(method->code()), liveness_(code_) {
  FindBlocks(entry_bci);
  AddDispatches();
  OrderBlocks(BlockAt(entry_bci));
  FindLoops(method->max_locals);
  FindThrowingBlocks();
}

void BytecodeGraph::FindBlocks(uint32_t entry_bci) {
  std::vector<bool> starts(code_.length + 1);
  starts[0] = starts[entry_bci] = true;
  for (Instruction at(code_.bytecode, 0); at.bci() < code_.length; at = at.next()) {
    at.ForEachTarget([&](uint32_t target) { starts[target] = true; });
    if (at.is_branch() || !at.falls_through()) starts[at.next_bci()] = true;
  }
  for (size_t i = 0; i < code_.handler_count(); ++i) {
    ExceptionHandler handler = code_.handler(i);
    starts[handler.start_bci] = starts[handler.end_bci] = starts[handler.handler_bci] = true;
  }
  block_at_.resize(code_.length);
  for (uint32_t bci = 0; bci < code_.length; ++bci) {
    if (starts[bci]) blocks_.push_back({.start = bci});
    blocks_.back().end = bci + 1;
    block_at_[bci] = static_cast<uint32_t>(blocks_.size() - 1);
  }
  for (Instruction at(code_.bytecode, 0); at.bci() < code_.length; at = at.next()) {
    BytecodeBlock& block = blocks_[BlockAt(at.bci())];
    if (at.next_bci() != block.end) continue;
    at.ForEachTarget([&](uint32_t target) { block.successors.push_back(BlockAt(target)); });
    if (at.falls_through() && block.end < code_.length) block.successors.push_back(BlockAt(block.end));
    block.always_throws = at.opcode() == Opcode::kAthrow;
  }
}

void BytecodeGraph::AddDispatches() {
  auto is_same = [](const ExceptionHandler& left, const ExceptionHandler& right) {
    return left.handler_bci == right.handler_bci && left.catch_type_index == right.catch_type_index;
  };
  const size_t first_dispatch = blocks_.size();
  for (size_t index = 0; index < first_dispatch; ++index) {
    BytecodeBlock dispatch = {.start = blocks_[index].start};
    for (size_t i = 0; i < code_.handler_count(); ++i) {
      ExceptionHandler handler = code_.handler(i);
      if (!handler.Covers(dispatch.start)) continue;
      dispatch.handlers.push_back(handler);
      dispatch.successors.push_back(BlockAt(handler.handler_bci));
      if (handler.catch_type_index == 0) break;
    }
    if (!dispatch.is_dispatch()) continue;
    // A handler that covers itself gets a dispatch of its own, so that the try block stays out of that loop.
    bool covers_itself = std::ranges::count(dispatch.successors, index) != 0;
    size_t found = covers_itself ? blocks_.size() : first_dispatch;
    while (found < blocks_.size() && !std::ranges::equal(blocks_[found].handlers, dispatch.handlers, is_same)) ++found;
    if (found == blocks_.size()) blocks_.push_back(std::move(dispatch));
    blocks_[index].dispatch = static_cast<uint32_t>(found);
    blocks_[index].successors.push_back(static_cast<uint32_t>(found));
  }
}

void BytecodeGraph::OrderBlocks(uint32_t entry) {
  std::vector<bool> seen(blocks_.size());
  std::vector<std::pair<uint32_t, size_t>> stack = {{entry, 0}};
  seen[entry] = true;
  while (!stack.empty()) {
    auto& [index, next] = stack.back();
    if (next == blocks_[index].successors.size()) {
      order_.push_back(index);
      stack.pop_back();
    } else if (uint32_t successor = blocks_[index].successors[next++]; !seen[successor]) {
      seen[successor] = true;
      stack.emplace_back(successor, 0);
    }
  }
  std::ranges::reverse(order_);
}

void BytecodeGraph::FindLoops(uint32_t max_locals) {
  std::vector<uint32_t> rank(blocks_.size());
  std::vector<std::vector<uint32_t>> predecessors(blocks_.size());
  for (uint32_t i = 0; i < order_.size(); ++i) {
    rank[order_[i]] = i;
    for (uint32_t successor : blocks_[order_[i]].successors) predecessors[successor].push_back(order_[i]);
  }
  for (uint32_t index : order_) {
    std::vector<uint32_t> pending;
    std::ranges::copy_if(predecessors[index], std::back_inserter(pending),
                         [&](uint32_t from) { return rank[from] >= rank[index]; });
    if (pending.empty()) continue;
    BytecodeBlock& header = blocks_[index];
    header.is_loop_header = true;
    header.assigned.resize(max_locals);
    std::vector<bool> inside(blocks_.size());
    for (pending.push_back(index); !pending.empty();) {
      uint32_t member = pending.back();
      pending.pop_back();
      if (inside[member]) continue;
      inside[member] = true;
      if (rank[member] < rank[index]) {
        header.is_irreducible = true;
        continue;
      }
      BytecodeBlock& block = blocks_[member];
      block.is_in_loop = true;
      for (Instruction at(code_.bytecode, block.start); at.bci() < block.end; at = at.next()) {
        if (auto access = at.local_access(); access && access->writes) header.assigned[access->slot] = true;
      }
      if (member != index) std::ranges::copy(predecessors[member], std::back_inserter(pending));
    }
    if (header.is_irreducible) header.assigned.assign(max_locals, true);
  }
}

void BytecodeGraph::FindThrowingBlocks() {
  for (size_t i = order_.size(); i-- > 0;) {
    BytecodeBlock& block = blocks_[order_[i]];
    size_t normal_count = block.successors.size() - (block.dispatch == BytecodeBlock::kNone ? 0 : 1);
    if (block.is_dispatch() || normal_count == 0) continue;
    block.always_throws = std::ranges::all_of(std::span(block.successors).first(normal_count),
                                              [&](uint32_t successor) { return blocks_[successor].always_throws; });
  }
}

bool BytecodeGraph::IsLive(const BytecodeBlock& block, uint32_t slot) const {
  if (!block.is_dispatch()) return liveness_.IsLive(block.start, slot);
  return std::ranges::any_of(
      block.handlers, [&](const ExceptionHandler& handler) { return liveness_.IsLive(handler.handler_bci, slot); });
}

BasicType BytecodeGraph::TypeOfLocal(uint32_t bci, uint32_t slot) const {
  std::vector<bool> seen(blocks_.size());
  for (std::vector<uint32_t> pending = {BlockAt(bci)}; !pending.empty();) {
    uint32_t index = pending.back();
    pending.pop_back();
    const BytecodeBlock& block = blocks_[index];
    if (seen[index] || !IsLive(block, slot)) continue;
    seen[index] = true;
    bool is_overwritten = false;
    for (Instruction at(code_.bytecode, block.start); at.bci() < block.end && !is_overwritten; at = at.next()) {
      std::optional<LocalAccess> access = at.local_access();
      if (!access || slot < access->slot || slot >= access->slot + static_cast<uint32_t>(SlotCount(access->type)))
        continue;
      if (access->reads) return access->slot == slot ? access->type : BasicType::kVoid;
      is_overwritten = true;
    }
    if (!is_overwritten) {
      std::ranges::copy(block.successors, std::back_inserter(pending));
    } else if (block.dispatch != BytecodeBlock::kNone) {
      pending.push_back(block.dispatch);
    }
  }
  return BasicType::kVoid;
}

}  // namespace coldbrew::hir
