// Emits the code that copies values between registers and stack slots, and makes implicit values.
#pragma once
#include <vector>

#include "backend/baseline/code_buffer.h"

namespace coldbrew::backend::baseline {

// From high addresses to low: stack parameters, the return address, the caller's rbp, the buffer, spill slots, saved
// registers. Slots are 8 bytes wide, and the first ones are the stack parameters' own.
struct Frame {
  uint32_t parameter_slots = 0;
  uint32_t buffer_size = 0;
  uint32_t slot_count = 0;

  int32_t SlotOffset(uint32_t slot) const {
    return slot < parameter_slots ? 16 + 8 * slot : -(buffer_size + 8 * (slot - parameter_slots + 1));
  }
  int32_t buffer_offset() const { return -buffer_size; }
  uint32_t locals_size() const { return buffer_size + 8 * (slot_count - parameter_slots); }
};

// A register's number, or kRegisterCount plus a slot's.
using Spot = uint32_t;
inline constexpr Spot kNowhere = UINT32_MAX;
constexpr Spot SpotOfSlot(uint32_t slot) { return kRegisterCount + slot; }
constexpr bool IsRegister(Spot spot) { return spot < kRegisterCount; }

struct Move {
  Spot to;
  Spot from;  // kNowhere for an implicit value.
  Value value;
};

class Mover {
 public:
  Mover(const Function& function, const Frame& frame, CodeBuffer& code)
      : function_(function), frame_(frame), code_(code) {}

  // A move into or out of a register touches no other register. Making a zero changes the flags.
  void Emit(const Move& move) { Emit(move, kScratch); }
  // Makes the moves as if all at once, and empties the list.
  void EmitParallel(std::vector<Move>& moves);
  Operand OperandAt(Spot spot, Type type) const;

 private:
  void Emit(const Move& move, Reg scratch);
  void Copy(Spot to, Spot from, Type type);
  void Make(Reg to, const Instruction& implicit);

  const Function& function_;
  const Frame& frame_;
  CodeBuffer& code_;
};

// The immediate operand that stands for `value`, if there is one.
bool AsImmediate(const Instruction& value, Operand& immediate);

}  // namespace coldbrew::backend::baseline
