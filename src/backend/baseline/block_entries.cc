// The part of the register allocator that decides where a block expects its values, and gets them there.
#include <algorithm>

#include "backend/baseline/register_allocator.h"

namespace coldbrew::backend::baseline {

void RegisterAllocator::PlanEdge(BlockId target, std::vector<Move>& moves) {
  const Block& block = function_[target];
  const bool has_phis = function_.instructions[block.begin].op == Op::kPhi;
  const uint32_t operand_number = has_phis ? PhiOperandNumber(function_, block_, block) : 0;
  Place* entry = entries_.data() + liveness_.first_live_in(target);
  if (!has_entry_[Index(target)]) {
    has_entry_[Index(target)] = true;
    if (!has_phis && !block.loop_header) {
      for (Value value : liveness_.LiveIn(target)) *entry++ = states_[Index(value)].place;
      return;
    }
    ChooseEntry(target, operand_number);
  }
  for (Value value : liveness_.LiveIn(target)) {
    if (Index(value) >= block.begin && Index(value) < block.end) {
      value = function_.operands(function_[value])[operand_number];
    }
    const Place wanted = *entry++;
    const Place now = states_[Index(value)].place;
    if (wanted.reg != kNoReg && wanted.reg != now.reg) moves.push_back({wanted.reg, now.best(), value});
    if (wanted.slot != kNoSlot && wanted.slot != now.slot)
      moves.push_back({SpotOfSlot(wanted.slot), now.best(), value});
  }
}

void RegisterAllocator::ChooseEntry(BlockId target, uint32_t operand_number) {
  const Block& block = function_[target];
  Place* entry = entries_.data() + liveness_.first_live_in(target);
  arrivals_.clear();
  for (Value value : liveness_.LiveIn(target)) {
    const bool is_phi = Index(value) >= block.begin && Index(value) < block.end;
    const Value source = is_phi ? function_.operands(function_[value])[operand_number] : value;
    arrivals_.push_back({value, states_[Index(source)].place, entry++, is_phi});
  }
  if (block.loop_header && !block.cold) {
    ChooseLoopEntry(target);
  } else {
    ChooseMergeEntry(block);
  }
  for (const Arrival& arrival : arrivals_) {
    if (arrival.is_phi) states_[Index(arrival.value)].home = *arrival.entry;
  }
}

// Values stay where they are, and a phi takes over its input's register if that is not needed for the input itself.
void RegisterAllocator::ChooseMergeEntry(const Block& block) {
  RegSet taken = 0;
  auto keep_register = [&](const Arrival& arrival) {
    if (!(taken & SetOf(arrival.now.reg))) arrival.entry->reg = arrival.now.reg;
    taken |= SetOf(arrival.now.reg);
  };
  for (const Arrival& arrival : arrivals_) {
    if (!arrival.is_phi) keep_register(arrival);
  }
  for (const Arrival& arrival : arrivals_) {
    if (arrival.is_phi) keep_register(arrival);
  }
  for (const Arrival& arrival : arrivals_) {
    if (!arrival.is_phi || arrival.entry->reg != kNoReg) continue;
    const RegSet available = Allowed(function_[arrival.value].type, block.cold) & ~taken;
    if (available != 0) arrival.entry->reg = Prefer(arrival.value, available, 0);
    taken |= SetOf(arrival.entry->reg);
  }
  GiveSlots(0);
}

// Stored values keep their slots. New slots go to values without a register, and to non-phis in `needing_backup`.
void RegisterAllocator::GiveSlots(RegSet needing_backup) {
  entry_slots_.Clear();
  for (const bool phis : {false, true}) {
    for (const Arrival& arrival : arrivals_) {
      if (arrival.is_phi != phis || arrival.now.slot == kNoSlot || entry_slots_.Contains(arrival.now.slot)) continue;
      if (phis && arrival.entry->reg != kNoReg) continue;
      arrival.entry->slot = arrival.now.slot;
      entry_slots_.Add(arrival.now.slot);
    }
  }
  for (const Arrival& arrival : arrivals_) {
    if (arrival.entry->slot != kNoSlot) continue;
    if (arrival.entry->reg == kNoReg || (!arrival.is_phi && (needing_backup & SetOf(arrival.entry->reg)))) {
      arrival.entry->slot = ChooseSlot(arrival.value, entry_slots_);
    }
  }
}

RegisterAllocator::Loop RegisterAllocator::LoopOf(BlockId id) const {
  const Block& header = function_[id];
  uint32_t end = Index(id) + 1;
  for (; end < function_.blocks.size(); ++end) {
    const Block& block = function_.blocks[end];
    if (block.cold || block.loop_depth - block.loop_header < header.loop_depth) break;
  }
  return {header.begin, function_.blocks[end - 1].end};
}

// How many registers the loop needs at most for the values that it defines, beside its header's phis.
int RegisterAllocator::CountTemporaries(const Loop& loop, Type type) const {
  uint32_t first = loop.begin;
  while (function_.instructions[first].op == Op::kPhi) ++first;
  auto counts = [&](Value value) {
    return Index(value) >= first && IsFloat(function_[value].type) == IsFloat(type) &&
           liveness_.last_hot_use(value) > Index(value);
  };
  int live = 0;
  int most = 1;
  for (uint32_t at = first; at < loop.end; ++at) {
    for (Value value : liveness_.UsedAt(at)) live -= counts(value) && liveness_.last_hot_use(value) == at;
    // The next value of a header's phi mostly takes that phi's register.
    const Value phi = selection_[Value{at}].phi_user;
    const bool replaces_phi = Index(phi) >= loop.begin && Index(phi) < first;
    live += counts(Value{at});
    if (!replaces_phi) most = std::max(most, live);
  }
  return most;
}

// Sets the registers that each arrival of this type's class may have throughout the loop. Arrivals are sorted by
// weight.
void RegisterAllocator::RationRegisters(const Loop& loop, Type type, float call_frequency) {
  const RegSet registers = RegistersFor(type);
  const int count = __builtin_popcount(registers);
  int left = count - std::min(CountTemporaries(loop, type), count / 2);
  int callee_saved_left = call_frequency > 0 ? __builtin_popcount(registers & kCalleeSaved) : 0;
  for (Arrival& arrival : arrivals_) {
    if (RegistersFor(function_[arrival.value].type) != registers || left == 0) continue;
    const bool idles_for_free = arrival.now.reg != kNoReg && left > 1 && (call_frequency == 0 || callee_saved_left > 0);
    const bool outlives_call =
        !arrival.is_phi || liveness_.NextHotCall(loop.begin) < liveness_.last_hot_use(arrival.value);
    if (arrival.weight == 0 && !idles_for_free) continue;
    if (callee_saved_left > 0 && outlives_call) {
      arrival.allowed = kCalleeSaved;
      --callee_saved_left;
    } else if (arrival.is_phi || arrival.weight >= call_frequency) {
      arrival.allowed = call_frequency > 0 ? registers & ~kCalleeSaved : registers;
    } else {
      continue;
    }
    --left;
  }
}

// What the loop uses most gets a register before the loop starts, and the rest is stored there rather than inside it.
void RegisterAllocator::ChooseLoopEntry(BlockId header) {
  const Loop loop = LoopOf(header);
  float call_frequency = 0;
  for (uint32_t at = liveness_.NextHotCall(loop.begin - 1); at < loop.end; at = liveness_.NextHotCall(at)) {
    call_frequency += liveness_.BlockAt(at).frequency;
  }
  bool has_floats = false;
  for (Arrival& arrival : arrivals_) {
    has_floats |= IsFloat(function_[arrival.value].type);
    if (arrival.is_phi) arrival.weight = function_[header].frequency;
    for (uint32_t use : liveness_.UsesFrom(arrival.value, loop.begin)) {
      if (use >= loop.end) break;
      arrival.weight += liveness_.BlockAt(use).frequency;
    }
  }
  std::sort(arrivals_.begin(), arrivals_.end(), [](const Arrival& a, const Arrival& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.value < b.value;
  });
  RationRegisters(loop, Type::kI64, call_frequency);
  if (has_floats) RationRegisters(loop, Type::kF64, call_frequency);

  RegSet taken = 0;
  for (const Arrival& arrival : arrivals_) {
    if (!(arrival.allowed & ~taken & SetOf(arrival.now.reg))) continue;
    arrival.entry->reg = arrival.now.reg;
    taken |= SetOf(arrival.now.reg);
  }
  RegSet needing_backup = call_frequency > 0 ? ~kCalleeSaved : 0;
  for (const Arrival& arrival : arrivals_) {
    const RegSet available = arrival.allowed & ~taken;
    if (arrival.entry->reg == kNoReg && available != 0) arrival.entry->reg = Prefer(Value::kNone, available, 0);
    taken |= SetOf(arrival.entry->reg);
    // Registers are short, so those that hold invariants may be taken from them in every round.
    if (arrival.entry->reg == kNoReg && arrival.weight > 0 && call_frequency == 0) {
      needing_backup |= RegistersFor(function_[arrival.value].type);
    }
  }
  GiveSlots(needing_backup);
}

}  // namespace coldbrew::backend::baseline
