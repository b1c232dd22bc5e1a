#include "backend/baseline/code_generator.h"

#include "backend/compile.h"
#include "base/bits.h"

namespace coldbrew::backend {

lir::CompiledUnit CompileBaseline(const lir::Function& function, lir::Target target) {
  return baseline::CodeGenerator(function, target).Generate();
}

namespace baseline {

CodeGenerator::CodeGenerator(const Function& function, Target target)
    : function_(function),
      target_(target),
      selection_(function),
      frame_{.buffer_size = selection_.buffer_size()},
      code_(function.blocks.size()),
      mover_(function, frame_, code_),
      allocator_(function, selection_, frame_, mover_) {}

CompiledUnit CodeGenerator::Generate() && {
  for (uint32_t id = 0; id < function_.blocks.size(); ++id) EmitBlock(BlockId{id});
  EmitPrologueAndEpilogue();
  return std::move(code_).Link();
}

// Saved registers lie below the slots, so that a slot's offset is known before it is known which registers are saved.
void CodeGenerator::EmitPrologueAndEpilogue() {
  const RegSet saved = allocator_.used_callee_saved();
  const uint32_t saved_size = __builtin_popcount(saved) * sizeof(uint64_t);
  const bool has_frame = selection_.needs_frame() || frame_.slot_count != 0;
  const uint32_t reserved = AlignUp(frame_.locals_size() + saved_size, kStackAlignment) - saved_size;

  code_.SwitchTo(Section::kPrologue);
  if (has_frame) {
    Emit(Inst::kIdPush, x86::rbp);
    Emit(Inst::kIdMov, x86::rbp, x86::rsp);
    if (reserved == sizeof(uint64_t)) {
      Emit(Inst::kIdPush, x86::rbp);
    } else if (reserved != 0) {
      Emit(Inst::kIdSub, x86::rsp, Immediate(reserved));
    }
  }
  for (Reg reg = 0; reg < kXmm0; ++reg) {
    if (saved & SetOf(reg)) Emit(Inst::kIdPush, x86::gpq(reg));
  }

  code_.SwitchTo(Section::kEpilogue);
  for (Reg reg = kXmm0; reg-- > 0;) {
    if (saved & SetOf(reg)) Emit(Inst::kIdPop, x86::gpq(reg));
  }
  if (has_frame) reserved == 0 ? Emit(Inst::kIdPop, x86::rbp) : Emit(Inst::kIdLeave);
  Emit(Inst::kIdRet);
}

void CodeGenerator::EmitBlock(BlockId id) {
  const Block& block = function_[id];
  if (block.cold && !function_[block_].cold) code_.SwitchTo(Section::kCold);
  block_ = id;
  code_.Bind(Label{Index(id)});
  allocator_.BeginBlock(id);
  if (id == BlockId::kEntry) {
    for (uint32_t i = 0; i < function_.parameter_types.size(); ++i) {
      if (function_.parameter_types[i] != Type::kI32 || !selection_[Value{i}].needs_zero_upper_half) continue;
      if (const Spot spot = allocator_.Find(Value{i}); IsRegister(spot)) ClearUpperHalf(spot);
    }
  }
  for (uint32_t at = block.begin; at < block.end; ++at) {
    const Instruction& instruction = function_.instructions[at];
    if (instruction.op == Op::kPhi || !selection_.IsLocated(Value{at})) continue;
    position_ = Value{at};
    allocator_.BeginInstruction(position_);
    EmitInstruction(instruction);
    if (at + 1 != block.end) allocator_.EndInstruction();
  }
}

void CodeGenerator::EmitInstruction(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::kLoad: return EmitLoad(instruction);
    case Op::kStore: return EmitStore(instruction);
    case Op::kCompareAndSwap:
    case Op::kExchange:
    case Op::kFetchAdd: return EmitAtomic(instruction);
    case Op::kAddressOf: {
      const Operand address = AddressOperand(instruction, Type::kI64);
      return Emit(Inst::kIdLea, Result(instruction), address);
    }
    case Op::kFence:
      if (instruction.order == Order::kVolatile) EmitFullFence();
      return;
    case Op::kKeepAlive: return;
    case Op::kSpinHint: return Emit(Inst::kIdPause);
    case Op::kCompare:
    case Op::kAddOverflows:
    case Op::kSubOverflows:
    case Op::kMulOverflows: return EmitTestValue(instruction);
    case Op::kSelect: return EmitSelect(instruction);
    case Op::kBitcast:
    case Op::kTruncate: return EmitBitcast(instruction);
    case Op::kFloatToInt: return EmitFloatToInt(instruction);
    case Op::kCall: return EmitCall(instruction);
    case Op::kJump: return EmitJump(function_.edges(function_[block_])[0].target);
    case Op::kBranch: return EmitBranch(instruction);
    case Op::kSwitch: return EmitSwitch(instruction);
    case Op::kReturn:
      if (instruction.operand_count != 0) CopyTo(ResultRegister(function_.result_type), Input(instruction, 0));
      return code_.Return();
    case Op::kUnreachable: return Emit(Inst::kIdUd2);
    default: return IsFloat(instruction.type) ? EmitFloat(instruction) : EmitInteger(instruction);
  }
}

Operand CodeGenerator::InRegisterOrMemory(Value value) {
  const Instruction& instruction = function_[value];
  if (selection_.IsFolded(value)) return AddressOperand(instruction, instruction.type);
  if (IsFloat(instruction.type) && IsConstant(value) && instruction.immediate != 0) {
    return code_.Literal(instruction.immediate, instruction.type);
  }
  if (instruction.op == Op::kStackPointer) return x86::rsp;
  return mover_.OperandAt(allocator_.UseInPlace(value), instruction.type);
}

Operand CodeGenerator::InRegisterOrImmediate(Value value) {
  if (Operand immediate; AsImmediate(function_[value], immediate)) return immediate;
  return function_[value].op == Op::kStackPointer ? x86::rsp : InRegister(value);
}

Operand CodeGenerator::InAnyForm(Value value) {
  if (Operand immediate; !IsFloat(TypeOf(value)) && AsImmediate(function_[value], immediate)) return immediate;
  return InRegisterOrMemory(value);
}

// Puts on the left what the result may overwrite, and on the right what can stay in memory.
void CodeGenerator::OrderCommutative(Value& left, Value& right) const {
  if (selection_.IsFolded(right)) return;
  if (selection_.IsFolded(left) || (allocator_.DiesInRegister(right) && !allocator_.DiesInRegister(left))) {
    std::swap(left, right);
  }
}

}  // namespace baseline
}  // namespace coldbrew::backend
