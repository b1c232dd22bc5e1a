// Decodes instructions. Only CheckedInstructionLength may be given code that has not been verified.
#pragma once
#include <cstdint>
#include <optional>

#include "base/bits.h"
#include "base/function_ref.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"

namespace coldbrew {

// A tableswitch or a lookupswitch. Targets are absolute bytecode indices.
class SwitchTable {
 public:
  SwitchTable(const uint8_t* bytecode, uint32_t bci)
      : words_(bytecode + AlignUp(bci + 1, 4)), bci_(bci), is_dense_(Opcode{bytecode[bci]} == Opcode::kTableswitch) {}

  bool is_dense() const { return is_dense_; }
  uint32_t default_target() const { return bci_ + word(0); }
  uint32_t case_count() const { return is_dense_ ? static_cast<uint32_t>(word(2)) - word(1) + 1 : word(1); }
  int32_t key(uint32_t position) const {
    return is_dense_ ? static_cast<int32_t>(word(1) + position) : word(2 + 2 * position);
  }
  uint32_t target(uint32_t position) const { return bci_ + word(is_dense_ ? 3 + position : 3 + 2 * position); }
  uint32_t end_bci() const { return AlignUp(bci_ + 1, 4) + 4 * (is_dense_ ? 3 + case_count() : 2 + 2 * case_count()); }

 private:
  int32_t word(size_t position) const { return static_cast<int32_t>(LoadBigEndian32(words_ + 4 * position)); }

  const uint8_t* words_;
  uint32_t bci_;
  bool is_dense_;
};

// What a load, a store, iinc or ret does to a local variable.
struct LocalAccess {
  uint16_t slot;
  BasicType type;  // kInt, kLong, kFloat, kDouble or kReference, which also stands for a return address.
  bool reads;
  bool writes;
};

// for (Instruction at(code.bytecode, 0); at.bci() < code.length; at = at.next())
class Instruction {
 public:
  Instruction(const uint8_t* bytecode, uint32_t bci) : bytecode_(bytecode), bci_(bci) {}

  uint32_t bci() const { return bci_; }
  bool is_wide() const { return Opcode{u8(0)} == Opcode::kWide; }
  // Looks through the wide prefix.
  Opcode opcode() const { return Opcode{u8(is_wide() ? 1 : 0)}; }

  uint32_t length() const {
    uint32_t fixed = kOpcodeLengths[u8(0)];
    if (fixed != 0) return fixed;
    if (is_wide()) return opcode() == Opcode::kIinc ? 6 : 4;
    return switch_table().end_bci() - bci_;
  }
  uint32_t next_bci() const { return bci_ + length(); }
  Instruction next() const { return {bytecode_, next_bci()}; }

  // Operands, by their distance from the instruction's first byte.
  uint8_t u8(uint32_t offset) const { return bytecode_[bci_ + offset]; }
  uint16_t u16(uint32_t offset) const { return LoadBigEndian16(bytecode_ + bci_ + offset); }
  int8_t s8(uint32_t offset) const { return static_cast<int8_t>(u8(offset)); }
  int16_t s16(uint32_t offset) const { return static_cast<int16_t>(u16(offset)); }
  int32_t s32(uint32_t offset) const { return static_cast<int32_t>(LoadBigEndian32(bytecode_ + bci_ + offset)); }

  uint16_t constant_index() const { return opcode() == Opcode::kLdc ? u8(1) : u16(1); }
  // Of the instructions that have an explicit one. local_access also covers forms such as iload_1.
  uint16_t local_index() const { return is_wide() ? u16(2) : u8(1); }
  int32_t increment() const { return is_wide() ? s16(4) : s8(2); }
  std::optional<LocalAccess> local_access() const;

  // The conditional branches, goto and jsr, in their short and long forms.
  bool is_branch() const {
    return IsBetween(opcode(), Opcode::kIfeq, Opcode::kJsr) || IsBetween(opcode(), Opcode::kIfnull, Opcode::kJsrW);
  }
  uint32_t branch_target() const { return bci_ + (opcode() >= Opcode::kGotoW ? s32(1) : s16(1)); }

  bool is_switch() const { return IsBetween(opcode(), Opcode::kTableswitch, Opcode::kLookupswitch); }
  SwitchTable switch_table() const { return {bytecode_, bci_}; }

  bool is_invoke() const { return IsBetween(opcode(), Opcode::kInvokevirtual, Opcode::kInvokedynamic); }
  bool is_return() const { return IsBetween(opcode(), Opcode::kIreturn, Opcode::kReturn); }
  bool is_jsr() const { return opcode() == Opcode::kJsr || opcode() == Opcode::kJsrW; }

  // False for jsr, whose next instruction is reached by a ret.
  bool falls_through() const {
    return !IsBetween(opcode(), Opcode::kGoto, Opcode::kReturn) && opcode() != Opcode::kAthrow &&
           opcode() < Opcode::kGotoW;
  }

  // The targets of a branch or a switch, with repeats, and without the next instruction.
  void ForEachTarget(FunctionRef<void(uint32_t bci)> visit) const;

 private:
  const uint8_t* bytecode_;
  uint32_t bci_;
};

// Empty if the opcode is undefined, a switch's bounds are wrong or the instruction overruns the code.
std::optional<uint32_t> CheckedInstructionLength(ByteSpan bytecode, uint32_t bci);

}  // namespace coldbrew
