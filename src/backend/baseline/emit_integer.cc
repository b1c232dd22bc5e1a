// Baseline code for integer arithmetic. Every 32-bit result leaves the upper half of its register zero.
#include <bit>

#include "backend/baseline/code_generator.h"
#include "base/check.h"

namespace coldbrew::backend::baseline {
namespace {

constexpr uint32_t BitsOf(Type type) { return 8 * SizeOf(type); }

}  // namespace

asmjit::InstId IntegerInstruction(Op op) {
  switch (op) {
    case Op::kAdd: return Inst::kIdAdd;
    case Op::kSub: return Inst::kIdSub;
    case Op::kMul: return Inst::kIdImul;
    case Op::kAnd: return Inst::kIdAnd;
    case Op::kOr: return Inst::kIdOr;
    case Op::kXor: return Inst::kIdXor;
    case Op::kShiftLeft: return Inst::kIdShl;
    case Op::kShiftRight: return Inst::kIdSar;
    case Op::kUnsignedShiftRight: return Inst::kIdShr;
    case Op::kRotateLeft: return Inst::kIdRol;
    case Op::kRotateRight: return Inst::kIdRor;
    default: Fatal("LIR operation {} has no two-address form", static_cast<int>(op));
  }
}

void CodeGenerator::EmitInteger(const Instruction& instruction) {
  const Value left = Input(instruction, 0);
  switch (instruction.op) {
    case Op::kAdd: return EmitAdd(instruction);
    case Op::kMul: return EmitMultiply(instruction);
    case Op::kAnd: {
      const Instruction& mask = function_[Input(instruction, 1)];
      if (mask.op == Op::kConstant && !selection_.IsFolded(left) &&
          (mask.immediate == 0xff || mask.immediate == 0xffff)) {
        return EmitExtension(Inst::kIdMovzx, instruction, mask.immediate == 0xff ? 1 : 2);
      }
      [[fallthrough]];
    }
    case Op::kSub:
    case Op::kOr:
    case Op::kXor: return EmitTwoAddress(IntegerInstruction(instruction.op), instruction);
    case Op::kMulHigh:
    case Op::kUnsignedMulHigh: return EmitMultiplyHigh(instruction);
    case Op::kDiv:
    case Op::kRem:
    case Op::kUnsignedDiv:
    case Op::kUnsignedRem: return EmitDivide(instruction);
    case Op::kMin:
    case Op::kMax: {
      const Operand right = InRegisterOrMemory(Input(instruction, 1));
      const Operand result = ResultFrom(left);
      Emit(Inst::kIdCmp, result, right);
      return Emit(instruction.op == Op::kMin ? Inst::kIdCmovg : Inst::kIdCmovl, result, right);
    }
    case Op::kNegate: return Emit(Inst::kIdNeg, ResultFrom(left));
    case Op::kAbs: {
      const Operand result = ResultFrom(left);
      const Operand negated = Sized(kScratch, instruction.type);
      Emit(Inst::kIdMov, negated, result);
      Emit(Inst::kIdNeg, negated);
      return Emit(Inst::kIdCmovns, result, negated);
    }
    case Op::kCountLeadingZeros:
    case Op::kCountTrailingZeros: return EmitCountZeros(instruction);
    case Op::kCountOnes: {
      const Operand source = InRegisterOrMemory(left);
      return Emit(Inst::kIdPopcnt, Result(instruction), source);
    }
    case Op::kByteSwap: return Emit(Inst::kIdBswap, ResultFrom(left));
    case Op::kSignExtend8: return EmitExtension(Inst::kIdMovsx, instruction, 1);
    case Op::kSignExtend16: return EmitExtension(Inst::kIdMovsx, instruction, 2);
    case Op::kSignExtend: {
      const Operand source = InRegisterOrMemory(left);
      return Emit(Inst::kIdMovsxd, Result(instruction), source);
    }
    case Op::kZeroExtend: {
      const Operand source = InRegisterOrMemory(left);
      const Operand result = Sized(allocator_.Define(), Type::kI32);
      if (result.machine != source.machine) Emit(Inst::kIdMov, result, source);
      return;
    }
    default: return EmitShift(instruction);
  }
}

void CodeGenerator::EmitTwoAddress(asmjit::InstId id, const Instruction& instruction) {
  Value left = Input(instruction, 0);
  Value right = Input(instruction, 1);
  if (IsCommutative(instruction.op)) OrderCommutative(left, right);
  const Operand source = InAnyForm(right);
  Emit(id, ResultFrom(left), source);
}

void CodeGenerator::EmitAdd(const Instruction& instruction) {
  const Value left = Input(instruction, 0);
  const Value right = Input(instruction, 1);
  const int64_t constant = function_[right].immediate;
  const bool adds_constant = IsConstant(right) && FitsImmediate(constant);
  if (!IsRegister(allocator_.Find(left)) || !(adds_constant || IsRegister(allocator_.Find(right)))) {
    return EmitTwoAddress(Inst::kIdAdd, instruction);
  }
  Reg first = allocator_.Use(left);
  Reg second = adds_constant ? kNoReg : allocator_.Use(right);
  const Reg reg = allocator_.Define();
  const Operand result = Sized(reg, instruction.type);
  if (reg == second) std::swap(first, second);
  if (reg != first) {
    Emit(Inst::kIdLea, result,
         adds_constant ? x86::ptr(x86::gpq(first), static_cast<int32_t>(constant))
                       : x86::ptr(x86::gpq(first), x86::gpq(second)));
  } else if (adds_constant && (constant == 1 || constant == -1)) {
    Emit(constant == 1 ? Inst::kIdInc : Inst::kIdDec, result);
  } else {
    Emit(Inst::kIdAdd, result, adds_constant ? Immediate(constant) : Sized(second, instruction.type));
  }
}

void CodeGenerator::EmitMultiply(const Instruction& instruction) {
  Value left = Input(instruction, 0);
  Value right = Input(instruction, 1);
  Operand factor;
  if (AsImmediate(function_[left], factor)) std::swap(left, right);
  if (!AsImmediate(function_[right], factor)) return EmitTwoAddress(Inst::kIdImul, instruction);
  const Operand source = InRegisterOrMemory(left);
  Emit(Inst::kIdImul, Result(instruction), source, factor);
}

void CodeGenerator::EmitMultiplyHigh(const Instruction& instruction) {
  allocator_.Reserve(SetOf(kRax) | SetOf(kRdx));
  CopyTo(kRax, Input(instruction, 0));
  Emit(instruction.op == Op::kMulHigh ? Inst::kIdImul : Inst::kIdMul, InRegisterOrMemory(Input(instruction, 1)));
  allocator_.DefineIn(kRdx);
}

void CodeGenerator::EmitDivide(const Instruction& instruction) {
  const bool is_signed = instruction.op == Op::kDiv || instruction.op == Op::kRem;
  const bool wants_quotient = instruction.op == Op::kDiv || instruction.op == Op::kUnsignedDiv;
  const Instruction& right = function_[Input(instruction, 1)];
  if (is_signed && right.op == Op::kConstant && (right.immediate < -1 || right.immediate > 1)) {
    return EmitDivideByConstant(instruction, right.immediate);
  }
  allocator_.Reserve(SetOf(kRax) | SetOf(kRdx));
  CopyTo(kRax, Input(instruction, 0));
  const Operand divisor = InRegisterOrMemory(Input(instruction, 1));
  allocator_.DefineIn(wants_quotient ? kRax : kRdx);
  if (!is_signed) {
    Emit(Inst::kIdXor, x86::edx, x86::edx);
    return Emit(Inst::kIdDiv, divisor);
  }
  // The processor traps on MIN / -1.
  const Label by_minus_one = code_.NewLabel();
  const Label done = code_.NewLabel();
  Emit(Inst::kIdCmp, divisor, Immediate(-1));
  code_.JumpIf(Flags::kE, by_minus_one);
  Emit(Is64Bit(instruction.type) ? Inst::kIdCqo : Inst::kIdCdq);
  Emit(Inst::kIdIdiv, divisor);
  code_.Bind(done);
  const Section section = code_.SwitchTo(StubSection());
  code_.Bind(by_minus_one);
  wants_quotient ? Emit(Inst::kIdNeg, Sized(kRax, instruction.type)) : Emit(Inst::kIdXor, x86::edx, x86::edx);
  code_.Jump(done);
  code_.SwitchTo(section);
}

// Leaves dividend / divisor in the scratch register, by Granlund and Montgomery's method. The divisor is at least 2.
void CodeGenerator::EmitQuotient(Value value, uint64_t divisor) {
  const Type type = TypeOf(value);
  const uint32_t bits = BitsOf(type);
  const uint32_t log = std::bit_width(divisor - 1);
  const Operand quotient = Sized(kScratch, type);
  if (std::has_single_bit(divisor)) {
    const Operand dividend = InRegister(value);
    Emit(Inst::kIdMov, quotient, dividend);
    if (log > 1) Emit(Inst::kIdSar, quotient, Immediate(bits - 1));
    Emit(Inst::kIdShr, quotient, Immediate(bits - log));
    Emit(Inst::kIdAdd, quotient, dividend);
    return Emit(Inst::kIdSar, quotient, Immediate(log));
  }
  const int64_t multiplier = (static_cast<unsigned __int128>(1) << (bits - 1 + log)) / divisor + 1;
  if (Is64Bit(type)) allocator_.Reserve(SetOf(kRax) | SetOf(kRdx));
  const Reg dividend = allocator_.Use(value);
  const Reg temporary = Is64Bit(type) ? Reg{kRax} : allocator_.Temporary(type);
  Emit(Inst::kIdMov, x86::gpq(temporary), Immediate(multiplier));
  if (Is64Bit(type)) {
    Emit(Inst::kIdImul, x86::gpq(dividend));
    Emit(Inst::kIdLea, quotient, x86::ptr(x86::rdx, x86::gpq(dividend)));
    Emit(Inst::kIdSar, quotient, Immediate(log - 1));
  } else {
    Emit(Inst::kIdMovsxd, x86::gpq(kScratch), x86::gpd(dividend));
    Emit(Inst::kIdImul, x86::gpq(kScratch), x86::gpq(temporary));
    Emit(Inst::kIdSar, x86::gpq(kScratch), Immediate(bits - 1 + log));
  }
  Emit(Inst::kIdMov, Sized(temporary, type), Sized(dividend, type));
  Emit(Inst::kIdSar, Sized(temporary, type), Immediate(bits - 1));
  Emit(Inst::kIdSub, quotient, Sized(temporary, type));
}

void CodeGenerator::EmitDivideByConstant(const Instruction& instruction, int64_t divisor) {
  const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  const Operand quotient = Sized(kScratch, instruction.type);
  EmitQuotient(Input(instruction, 0), magnitude);
  if (instruction.op == Op::kDiv) {
    if (divisor < 0) Emit(Inst::kIdNeg, quotient);
    return Emit(Inst::kIdMov, Result(instruction), quotient);
  }
  if (std::has_single_bit(magnitude)) {
    Emit(Inst::kIdShl, quotient, Immediate(std::countr_zero(magnitude)));
  } else if (FitsImmediate(magnitude)) {
    Emit(Inst::kIdImul, quotient, quotient, Immediate(magnitude));
  } else {
    Emit(Inst::kIdImul, quotient, code_.Literal(magnitude, Type::kI64));
  }
  Emit(Inst::kIdSub, ResultFrom(Input(instruction, 0)), quotient);
}

void CodeGenerator::EmitShift(const Instruction& instruction) {
  const asmjit::InstId id = IntegerInstruction(instruction.op);
  const Value left = Input(instruction, 0);
  const Value count = Input(instruction, 1);
  if (IsConstant(count)) {
    return Emit(id, ResultFrom(left), Immediate(function_[count].immediate & (BitsOf(instruction.type) - 1)));
  }
  if (target_.has_bit_manipulation() && instruction.op < Op::kRotateLeft) {
    const Operand amount = Sized(allocator_.Use(count), instruction.type);
    const Operand source = InRegisterOrMemory(left);
    return Emit(id == Inst::kIdShl   ? Inst::kIdShlx
                : id == Inst::kIdSar ? Inst::kIdSarx
                                     : Inst::kIdShrx,
                Result(instruction), source, amount);
  }
  allocator_.Reserve(SetOf(kRcx));
  CopyTo(kRcx, count);
  Emit(id, ResultFrom(left), x86::cl);
}

void CodeGenerator::EmitCountZeros(const Instruction& instruction) {
  const bool leading = instruction.op == Op::kCountLeadingZeros;
  const Operand source = InRegisterOrMemory(Input(instruction, 0));
  const Operand result = Result(instruction);
  if (target_.has_bit_manipulation()) return Emit(leading ? Inst::kIdLzcnt : Inst::kIdTzcnt, result, source);
  const uint32_t bits = BitsOf(instruction.type);
  const Operand found = Sized(kScratch, instruction.type);
  Emit(leading ? Inst::kIdBsr : Inst::kIdBsf, found, source);
  Emit(Inst::kIdMov, result, Immediate(leading ? 2 * bits - 1 : bits));
  Emit(Inst::kIdCmovne, result, found);
  if (leading) Emit(Inst::kIdXor, result, Immediate(bits - 1));
}

void CodeGenerator::EmitExtension(asmjit::InstId id, const Instruction& instruction, uint32_t size) {
  const Operand source = Narrowed(allocator_.Use(Input(instruction, 0)), size);
  Emit(id, Result(instruction), source);
}

// Also truncates, by reading only as much of the operand as the result holds.
void CodeGenerator::EmitBitcast(const Instruction& instruction) {
  const Value value = Input(instruction, 0);
  const Spot source = allocator_.UseInPlace(value);
  const Reg result = allocator_.Define();
  if (result == source && !IsFloat(instruction.type) && TypeOf(value) != Type::kRef) return ClearUpperHalf(result);
  mover_.Emit({result, source, position_});
}

}  // namespace coldbrew::backend::baseline
