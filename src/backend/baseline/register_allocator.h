// A linear scan that allocates while the code is emitted, in the manner of second-chance binpacking.
//
// A value's place depends on the path: it may be in a register, in a slot, or both, and it is stored only on the paths
// that need its register. The first edge into a block fixes where the block expects its values, and the other edges
// move them there. Cold blocks come last, so they adapt to hot code and never the reverse.
#pragma once
#include <vector>

#include "backend/baseline/liveness.h"
#include "backend/baseline/mover.h"

namespace coldbrew::backend::baseline {

class SlotSet {
 public:
  bool Contains(uint32_t slot) const { return slot / 64 < words_.size() && (words_[slot / 64] >> (slot % 64) & 1); }
  void Add(uint32_t slot) {
    if (slot / 64 >= words_.size()) words_.resize(slot / 64 + 1);
    words_[slot / 64] |= uint64_t{1} << (slot % 64);
  }
  void Remove(uint32_t slot) { words_[slot / 64] &= ~(uint64_t{1} << (slot % 64)); }
  void Clear() { words_.clear(); }

 private:
  std::vector<uint64_t> words_;
};

class RegisterAllocator {
 public:
  RegisterAllocator(const Function& function, const Selection& selection, Frame& frame, Mover& mover);

  void BeginBlock(BlockId id);
  // Registers handed out between these two stay untouched until the end.
  void BeginInstruction(Value value) { position_ = Index(value); }
  void EndInstruction();

  // The register or else the slot that holds `value` now; kNowhere unless it is located.
  Spot Find(Value value) const { return selection_.IsLocated(value) ? states_[Index(value)].place.best() : kNowhere; }
  // Whether `value` is in a register that this instruction may overwrite.
  bool DiesInRegister(Value value) const { return IsRegister(Find(value)) && !LivesOn(value); }

  // A register that holds `value`, for reading.
  Reg Use(Value value);
  // The same, or its slot if loading it would not pay.
  Spot UseInPlace(Value value);
  Reg Temporary(Type type);
  // Empties registers for this instruction. Must come before any use.
  void Reserve(RegSet registers);

  // A register for the instruction's result, which may be that of a dying operand.
  Reg Define();
  // A register for the result that starts out holding `source`, and is no other operand's.
  Reg DefineAsCopyOf(Value source);
  // The result is in `reg`, which was reserved or clobbered.
  void DefineIn(Reg reg) { Assign(Value{position_}, reg); }

  // Adds the moves that save what outlives the call, and forgets the registers that it clobbers.
  void PlanCall(std::vector<Move>& moves);
  // Adds the moves that take the current state to the one that `target` expects. Changes nothing in the current state.
  void PlanEdge(BlockId target, std::vector<Move>& moves);

  RegSet used_callee_saved() const { return ever_used_ & kCalleeSaved; }

 private:
  static constexpr uint32_t kNoSlot = 0xffffff;

  struct Place {
    uint32_t reg : 8 = kNoReg;
    uint32_t slot : 24 = kNoSlot;

    Spot best() const { return reg != kNoReg ? Spot{reg} : slot != kNoSlot ? SpotOfSlot(slot) : kNowhere; }
    friend bool operator==(const Place&, const Place&) = default;
  };
  struct ValueState {
    Place place;  // Meaningful only while the value is live.
    // The slot that it last had, and its register as a phi or across a call. Choosing these again saves moves on edges.
    Place home;
    uint32_t last_use = 0;  // In the current block, or the block's end if it lives on.
  };
  struct Loop {
    uint32_t begin;
    uint32_t end;
  };
  // A value that is live into the block whose entry state is being chosen.
  struct Arrival {
    Value value;
    Place now;
    Place* entry;
    bool is_phi;
    float weight = 0;
    RegSet allowed = 0;
  };

  bool LivesOn(Value value) const { return states_[Index(value)].last_use > position_; }
  RegSet Allowed(Type type, bool cold) const {
    return RegistersFor(type) & (cold ? ~kCalleeSaved | ever_used_ : ~RegSet{0});
  }
  RegSet Free(Type type) const { return Allowed(type, cold_) & ~occupied_ & ~locked_; }

  void PlaceParameters();
  void Assign(Value value, Reg reg);
  void Occupy(Value value, Reg reg);
  void Vacate(Reg reg);
  void Release(Value value);
  Reg Prefer(Value value, RegSet available, RegSet cheap) const;
  Reg Take(Value value, Type type, RegSet reusable);
  uint32_t DistanceToNextUse(Value value) const;
  void Spill(Reg reg);
  uint32_t ChooseSlot(Value value, SlotSet& busy);

  // In block_entries.cc.
  Loop LoopOf(BlockId header) const;
  void ChooseEntry(BlockId target, uint32_t operand_number);
  void ChooseMergeEntry(const Block& block);
  void ChooseLoopEntry(BlockId header);
  void RationRegisters(const Loop& loop, Type type, float call_frequency);
  void GiveSlots(RegSet needing_backup);
  int CountTemporaries(const Loop& loop, Type type) const;

  const Function& function_;
  const Selection& selection_;
  const Liveness liveness_;
  Frame& frame_;
  Mover& mover_;

  std::vector<ValueState> states_;
  std::vector<Place> entries_;  // Parallel to the liveness's live-in values.
  std::vector<uint8_t> has_entry_;
  std::vector<Value> slot_tenants_;
  std::vector<Loop> loops_;  // Those around the current block, innermost last.
  std::vector<Arrival> arrivals_;
  SlotSet busy_slots_;
  SlotSet entry_slots_;
  Value occupants_[kRegisterCount];
  RegSet occupied_ = 0;
  RegSet locked_ = 0;
  RegSet ever_used_ = 0;
  BlockId block_ = BlockId::kEntry;
  bool cold_ = false;
  uint32_t position_ = 0;
};

}  // namespace coldbrew::backend::baseline
