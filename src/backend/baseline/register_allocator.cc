#include "backend/baseline/register_allocator.h"

#include "base/check.h"

namespace coldbrew::backend::baseline {
namespace {

// Distances to a next use that is past the innermost loop, reached only around an outer loop, or cold.
constexpr uint32_t kBeyondLoop = 1 << 20;
constexpr uint32_t kAroundOuterLoop = 1 << 22;
constexpr uint32_t kOnlyCold = 1 << 24;

}  // namespace

RegisterAllocator::RegisterAllocator(const Function& function, const Selection& selection, Frame& frame, Mover& mover)
    : function_(function),
      selection_(selection),
      liveness_(function, selection),
      frame_(frame),
      mover_(mover),
      states_(function.instructions.size()),
      entries_(liveness_.live_in_total()),
      has_entry_(function.blocks.size()) {}

void RegisterAllocator::PlaceParameters() {
  ArgumentRegisters registers;
  for (uint32_t i = 0; i < function_.parameter_types.size(); ++i) {
    const Reg reg = registers.Next(function_.parameter_types[i]);
    if (reg != kNoReg) {
      Occupy(Value{i}, reg);
    } else {
      states_[i].place.slot = states_[i].home.slot = frame_.slot_count++;
      busy_slots_.Add(frame_.parameter_slots++);
      slot_tenants_.push_back(Value{i});
    }
    if (selection_[Value{i}].use_count == 0) Release(Value{i});
  }
}

void RegisterAllocator::BeginBlock(BlockId id) {
  const Block& block = function_[id];
  block_ = id;
  cold_ = block.cold;
  position_ = block.begin;
  occupied_ = locked_ = 0;
  busy_slots_.Clear();
  if (id == BlockId::kEntry) PlaceParameters();
  const Place* entry = entries_.data() + liveness_.first_live_in(id);
  for (Value value : liveness_.LiveIn(id)) {
    const Place place = states_[Index(value)].place = *entry++;
    if (place.slot != kNoSlot) busy_slots_.Add(place.slot);
    if (place.reg == kNoReg) continue;
    occupants_[place.reg] = value;
    occupied_ |= RegSet{1} << place.reg;
  }
  ever_used_ |= occupied_;

  for (uint32_t at = block.begin; at < block.end; ++at) {
    for (Value value : liveness_.UsedAt(at)) states_[Index(value)].last_use = at;
  }
  for (const Edge& edge : function_.edges(block)) {
    const Block& next = function_[edge.target];
    for (Value value : liveness_.LiveIn(edge.target)) {
      if (Index(value) - next.begin >= next.end - next.begin) states_[Index(value)].last_use = block.end;
    }
  }

  while (!loops_.empty() && loops_.back().end <= block.begin) loops_.pop_back();
  if (block.loop_header && !block.cold) loops_.push_back(LoopOf(id));
}

void RegisterAllocator::EndInstruction() {
  for (Value value : liveness_.UsedAt(position_)) {
    if (!LivesOn(value)) Release(value);
  }
  if (selection_[Value{position_}].use_count == 0) Release(Value{position_});
  locked_ = 0;
}

void RegisterAllocator::Release(Value value) {
  Place& place = states_[Index(value)].place;
  occupied_ &= ~SetOf(place.reg);
  if (place.slot != kNoSlot) busy_slots_.Remove(place.slot);
  place = {};
}

void RegisterAllocator::Occupy(Value value, Reg reg) {
  states_[Index(value)].place.reg = reg;
  occupants_[reg] = value;
  occupied_ |= SetOf(reg);
  ever_used_ |= SetOf(reg);
}

void RegisterAllocator::Vacate(Reg reg) {
  states_[Index(occupants_[reg])].place.reg = kNoReg;
  occupied_ &= ~SetOf(reg);
}

void RegisterAllocator::Assign(Value value, Reg reg) {
  if (occupied_ & SetOf(reg)) Vacate(reg);
  Occupy(value, reg);
  locked_ |= SetOf(reg);
}

uint32_t RegisterAllocator::DistanceToNextUse(Value value) const {
  const auto later = liveness_.UsesFrom(value, position_);
  const uint32_t next = later.empty() ? kNever : later[0];
  if (cold_) return next == kNever ? kOnlyCold : next - position_;
  if (!loops_.empty() && next >= loops_.back().end) {
    const Loop& loop = loops_.back();
    const auto around = liveness_.UsesFrom(value, loop.begin);
    if (Index(value) < loop.begin && !around.empty() && around[0] < position_) {
      return loop.end - position_ + around[0] - loop.begin;
    }
    if (next < liveness_.hot_end()) return kBeyondLoop + next - position_;
    return liveness_.last_hot_use(value) >= loops_.front().begin ? kAroundOuterLoop : kOnlyCold;
  }
  return next < liveness_.hot_end() ? next - position_ : kOnlyCold;
}

uint32_t RegisterAllocator::ChooseSlot(Value value, SlotSet& busy) {
  auto is_available = [&](uint32_t slot) { return slot != kNoSlot && !busy.Contains(slot); };
  uint32_t slot = states_[Index(value)].home.slot;
  const Value phi = selection_[value].phi_user;
  if (!is_available(slot) && phi != Value::kNone) slot = states_[Index(phi)].home.slot;
  if (!is_available(slot)) {
    // A slot whose last tenant is still live is kept for it, since another path may have it there.
    slot = 0;
    while (slot < frame_.slot_count && (busy.Contains(slot) || LivesOn(slot_tenants_[slot]))) ++slot;
    if (slot == frame_.slot_count) slot_tenants_.resize(++frame_.slot_count);
  }
  busy.Add(slot);
  slot_tenants_[slot] = value;
  states_[Index(value)].home.slot = slot;
  return slot;
}

void RegisterAllocator::Spill(Reg reg) {
  const Value value = occupants_[reg];
  Place& place = states_[Index(value)].place;
  if (place.slot == kNoSlot) {
    place.slot = ChooseSlot(value, busy_slots_);
    mover_.Emit({SpotOfSlot(place.slot), reg, value});
  }
  Vacate(reg);
}

// `cheap` is what to take if `value` has no wish of its own.
Reg RegisterAllocator::Prefer(Value value, RegSet available, RegSet cheap) const {
  if (value != Value::kNone) {
    constexpr int kPhiChainLimit = 3;
    Reg wanted = selection_[value].wanted_register;
    Value phi = selection_[value].phi_user;
    for (int i = 0; i < kPhiChainLimit && phi != Value::kNone; ++i, phi = selection_[phi].phi_user) {
      if (available & SetOf(states_[Index(phi)].home.reg)) return states_[Index(phi)].home.reg;
      if (wanted == kNoReg) wanted = selection_[phi].wanted_register;
    }
    if (available & SetOf(states_[Index(value)].home.reg)) return states_[Index(value)].home.reg;
    const bool outlives_call = liveness_.NextHotCall(position_) < liveness_.last_hot_use(value);
    if (outlives_call && (available & kCalleeSaved)) return FirstOf(available & kCalleeSaved);
    if (available & SetOf(wanted)) return wanted;
  }
  if (available & cheap) return FirstOf(available & cheap);
  return FirstOf(available & ~kCalleeSaved ? available & ~kCalleeSaved : available);
}

Reg RegisterAllocator::Take(Value value, Type type, RegSet reusable) {
  if (const RegSet available = Free(type) | reusable) return Prefer(value, available, reusable & ~kCalleeSaved);
  Reg victim = kNoReg;
  uint32_t farthest = 0;
  for (RegSet rest = RegistersFor(type) & occupied_ & ~locked_; rest != 0; rest &= rest - 1) {
    const Value occupant = occupants_[FirstOf(rest)];
    // A value that is stored already is cheaper to give up.
    const uint32_t distance = DistanceToNextUse(occupant) << (states_[Index(occupant)].place.slot != kNoSlot);
    if (distance < farthest) continue;
    farthest = distance;
    victim = FirstOf(rest);
  }
  CB_CHECK(victim != kNoReg);
  Spill(victim);
  return victim;
}

Reg RegisterAllocator::Temporary(Type type) {
  const Reg reg = Take(Value::kNone, type, 0);
  locked_ |= SetOf(reg);
  ever_used_ |= SetOf(reg);
  return reg;
}

Reg RegisterAllocator::Use(Value value) {
  const Spot spot = Find(value);
  if (IsRegister(spot)) {
    locked_ |= SetOf(spot);
    return spot;
  }
  const Instruction& instruction = function_[value];
  if (instruction.op == Op::kThread) return kThreadRegister;
  if (instruction.op == Op::kCage) return kCageRegister;
  const Reg reg = spot == kNowhere ? Temporary(instruction.type) : Take(value, instruction.type, 0);
  mover_.Emit({reg, spot, value});
  if (spot != kNowhere) Assign(value, reg);
  return reg;
}

Spot RegisterAllocator::UseInPlace(Value value) {
  const Spot spot = Find(value);
  if (IsRegister(spot) || spot == kNowhere) return Use(value);
  const auto later = liveness_.UsesFrom(value, position_ + 1);
  const bool used_again_soon = !later.empty() && later[0] <= liveness_.NextHotCall(position_) && LivesOn(value);
  return used_again_soon && Free(function_[value].type) != 0 ? Use(value) : spot;
}

void RegisterAllocator::Reserve(RegSet registers) {
  locked_ |= registers;
  for (RegSet rest = registers & occupied_; rest != 0; rest &= rest - 1) {
    const Reg reg = FirstOf(rest);
    const Value value = occupants_[reg];
    const RegSet available = Free(function_[value].type);
    if (available == 0) {
      Spill(reg);
      continue;
    }
    const Reg refuge = Prefer(value, available, 0);
    mover_.Emit({refuge, reg, value});
    Vacate(reg);
    Occupy(value, refuge);
  }
}

Reg RegisterAllocator::Define() {
  const Value value{position_};
  RegSet reusable = 0;
  for (Value operand : liveness_.UsedAt(position_)) {
    if (!LivesOn(operand)) reusable |= SetOf(states_[Index(operand)].place.reg);
  }
  const Reg reg = Take(value, function_[value].type, reusable & RegistersFor(function_[value].type));
  Assign(value, reg);
  return reg;
}

Reg RegisterAllocator::DefineAsCopyOf(Value source) {
  const Value value{position_};
  const Spot spot = Find(source);
  if (IsRegister(spot)) locked_ |= SetOf(spot);
  const Reg reg = DiesInRegister(source) ? spot : Take(value, function_[value].type, 0);
  mover_.Emit({reg, spot, source});
  Assign(value, reg);
  return reg;
}

void RegisterAllocator::PlanCall(std::vector<Move>& moves) {
  RegSet survivors = 0;
  for (RegSet rest = occupied_; rest != 0; rest &= rest - 1) {
    if (LivesOn(occupants_[FirstOf(rest)])) {
      survivors |= SetOf(FirstOf(rest)) & ~kCalleeSaved;
    } else {
      Vacate(FirstOf(rest));
    }
  }
  for (RegSet refuges = Free(Type::kI64) & kCalleeSaved; refuges != 0; refuges &= ~occupied_) {
    Reg chosen = kNoReg;
    uint32_t nearest = cold_ ? kNever : kOnlyCold;
    for (RegSet rest = survivors & kGeneralRegisters; rest != 0; rest &= rest - 1) {
      const Value value = occupants_[FirstOf(rest)];
      if (states_[Index(value)].place.slot != kNoSlot) continue;
      // The use by this call itself does not count.
      ++position_;
      const uint32_t distance = DistanceToNextUse(value);
      --position_;
      if (distance >= nearest) continue;
      nearest = distance;
      chosen = FirstOf(rest);
    }
    if (chosen == kNoReg) break;
    const Value value = occupants_[chosen];
    Place& home = states_[Index(value)].home;
    if (!(refuges & SetOf(home.reg))) home.reg = Prefer(value, refuges, 0);
    moves.push_back({home.reg, chosen, value});
    Vacate(chosen);
    Occupy(value, home.reg);
    survivors &= ~SetOf(chosen);
  }
  for (; survivors != 0; survivors &= survivors - 1) Spill(FirstOf(survivors));
}

}  // namespace coldbrew::backend::baseline
