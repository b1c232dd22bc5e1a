// A backward data flow over single instructions, repeated until nothing changes. Sets only grow, so it ends.
#include "classfile/liveness.h"

#include <algorithm>

#include "classfile/bytecode.h"

namespace coldbrew {

Liveness::Liveness(Code code) : words_per_set_(code.max_locals() / 64 + 1), set_at_(code.length) {
  std::vector<uint16_t> starts;
  std::vector<uint32_t> return_points;
  for (Instruction at(code.bytecode, 0); at.bci() < code.length; at = at.next()) {
    set_at_[at.bci()] = starts.size();
    starts.push_back(at.bci());
    if (at.is_jsr() && at.next_bci() < code.length) return_points.push_back(at.next_bci());
  }
  sets_.resize(starts.size() * words_per_set_);

  std::vector<uint64_t> live(words_per_set_);
  auto set_of = [&](uint32_t bci) { return &sets_[size_t{set_at_[bci]} * words_per_set_]; };
  bool has_backward_edge = false;
  uint32_t current = 0;
  auto flow_from = [&](uint32_t successor) {
    has_backward_edge |= successor <= current;
    const uint64_t* set = set_of(successor);
    for (uint32_t word = 0; word < words_per_set_; ++word) live[word] |= set[word];
  };
  auto apply = [&](LocalAccess access) {
    for (int slot = access.slot; slot < access.slot + SlotCount(access.type); ++slot) {
      uint64_t bit = uint64_t{1} << (slot % 64);
      live[slot / 64] = access.reads ? live[slot / 64] | bit : live[slot / 64] & ~bit;
    }
  };

  bool changed = false;
  do {
    changed = false;
    for (auto start = starts.rbegin(); start != starts.rend(); ++start) {
      current = *start;
      Instruction at(code.bytecode, current);
      std::fill(live.begin(), live.end(), 0);
      if (at.falls_through() && at.next_bci() < code.length) flow_from(at.next_bci());
      at.ForEachTarget(flow_from);
      if (at.opcode() == Opcode::kRet) std::for_each(return_points.begin(), return_points.end(), flow_from);
      if (std::optional<LocalAccess> access = at.local_access()) apply(*access);
      for (size_t position = 0; position < code.handler_count(); ++position) {
        if (code.handler(position).Covers(current)) flow_from(code.handler(position).handler_bci);
      }
      changed |= !std::equal(live.begin(), live.end(), set_of(current));
      std::copy(live.begin(), live.end(), set_of(current));
    }
  } while (changed && has_backward_edge);
}

}  // namespace coldbrew
