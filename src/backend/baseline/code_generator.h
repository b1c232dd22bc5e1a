// The baseline back end: one pass over a LIR function that selects, allocates and emits x86-64 code.
#pragma once
#include "backend/baseline/register_allocator.h"

namespace coldbrew::backend::baseline {

class CodeGenerator {
 public:
  CodeGenerator(const Function& function, Target target);
  CompiledUnit Generate() &&;

 private:
  // code_generator.cc: the frame, and operands.
  void EmitBlock(BlockId id);
  void EmitInstruction(const Instruction& instruction);
  void EmitPrologueAndEpilogue();
  void ClearUpperHalf(Reg reg) { Emit(Inst::kIdMov, Sized(reg, Type::kI32), Sized(reg, Type::kI32)); }
  void Emit(asmjit::InstId id, const Operand& a = {}, const Operand& b = {}, const Operand& c = {}) {
    code_.Emit(id, a, b, c);
  }
  Value Input(const Instruction& instruction, uint32_t number) const {
    return function_.operand_pool[instruction.first_operand + number];
  }
  Type TypeOf(Value value) const { return function_[value].type; }
  bool IsConstant(Value value) const { return function_[value].op == Op::kConstant; }
  Operand InRegister(Value value) { return Sized(allocator_.Use(value), TypeOf(value)); }
  Operand InRegisterOrMemory(Value value);
  Operand InRegisterOrImmediate(Value value);
  Operand InAnyForm(Value value);
  Operand Result(const Instruction& instruction) { return Sized(allocator_.Define(), instruction.type); }
  Operand ResultFrom(Value source) { return Sized(allocator_.DefineAsCopyOf(source), TypeOf(source)); }
  void CopyTo(Reg reg, Value value) { mover_.Emit({reg, allocator_.Find(value), value}); }
  void OrderCommutative(Value& left, Value& right) const;
  Section StubSection() const { return function_[block_].cold ? Section::kColdStubs : Section::kHotStubs; }

  // emit_control.cc
  Flags EmitCondition(Value condition);
  Flags EmitTest(const Instruction& test);
  Flags EmitZeroTest(Value value, Condition condition);
  Flags EmitIntegerCompare(Condition condition, Value left, Value right);
  void EmitTestValue(const Instruction& test);
  void EmitSelect(const Instruction& select);
  void EmitCall(const Instruction& call);
  uint32_t PushArguments(std::span<const Value> arguments);
  void EmitJump(BlockId target);
  void EmitBranch(const Instruction& branch);
  Label LabelForEdge(BlockId target, std::vector<Move>& moves);
  void EmitSwitch(const Instruction& instruction);
  void EmitCases(Reg key, Reg temporary, std::span<const Edge> cases, Label otherwise);
  void EmitJumpTable(Reg key, Reg temporary, std::span<const Edge> cases, Label otherwise);

  // emit_integer.cc
  void EmitInteger(const Instruction& instruction);
  void EmitTwoAddress(asmjit::InstId id, const Instruction& instruction);
  void EmitAdd(const Instruction& instruction);
  void EmitMultiply(const Instruction& instruction);
  void EmitMultiplyHigh(const Instruction& instruction);
  void EmitDivide(const Instruction& instruction);
  void EmitDivideByConstant(const Instruction& instruction, int64_t divisor);
  void EmitQuotient(Value dividend, uint64_t divisor);
  void EmitShift(const Instruction& instruction);
  void EmitCountZeros(const Instruction& instruction);
  void EmitExtension(asmjit::InstId id, const Instruction& instruction, uint32_t size);
  void EmitBitcast(const Instruction& instruction);

  // emit_float.cc
  void EmitFloat(const Instruction& instruction);
  Flags EmitFloatCompare(Condition condition, Value left, Value right);
  void EmitFloatMinMax(const Instruction& instruction);
  void EmitFloatToInt(const Instruction& instruction);

  // emit_memory.cc
  // May use the scratch register.
  Operand AddressOperand(const Instruction& access, Type type);
  void EmitLoad(const Instruction& load);
  void EmitStore(const Instruction& store);
  void EmitAtomic(const Instruction& instruction);
  void EmitFullFence();

  const Function& function_;
  const Target target_;
  const Selection selection_;
  Frame frame_;
  CodeBuffer code_;
  Mover mover_;
  RegisterAllocator allocator_;
  BlockId block_ = BlockId::kEntry;
  Value position_{};
  std::vector<Move> moves_[2];      // Reused, and empty between instructions.
  std::vector<Label> case_labels_;  // By block, during a switch.
};

// The instruction for a two-address integer operation.
asmjit::InstId IntegerInstruction(Op op);
// The low `size` bytes of a general register.
Operand Narrowed(Reg reg, uint32_t size);

}  // namespace coldbrew::backend::baseline
