// Baseline code for floating point. It is SSE at every level, which is as compact as AVX for scalars.
#include "backend/baseline/code_generator.h"
#include "base/check.h"

namespace coldbrew::backend::baseline {
namespace {

// Rounding modes, with the precision exception suppressed.
constexpr int kRoundToEven = 8;
constexpr int kRoundDown = 9;
constexpr int kRoundUp = 10;

asmjit::InstId For(Type type, asmjit::InstId single, asmjit::InstId twice) { return Is64Bit(type) ? twice : single; }

}  // namespace

void CodeGenerator::EmitFloat(const Instruction& instruction) {
  const Type type = instruction.type;
  const Value left = Input(instruction, 0);
  switch (instruction.op) {
    case Op::kAdd: return EmitTwoAddress(For(type, Inst::kIdAddss, Inst::kIdAddsd), instruction);
    case Op::kSub: return EmitTwoAddress(For(type, Inst::kIdSubss, Inst::kIdSubsd), instruction);
    case Op::kMul: return EmitTwoAddress(For(type, Inst::kIdMulss, Inst::kIdMulsd), instruction);
    case Op::kDiv: return EmitTwoAddress(For(type, Inst::kIdDivss, Inst::kIdDivsd), instruction);
    case Op::kMin:
    case Op::kMax: return EmitFloatMinMax(instruction);
    case Op::kNegate:
    case Op::kAbs: {
      const int64_t sign = Is64Bit(type) ? INT64_MIN : INT32_MIN;
      const bool negates = instruction.op == Op::kNegate;
      const Operand mask = Sized(kFloatScratch, type);
      Emit(For(type, Inst::kIdMovss, Inst::kIdMovsd), mask, code_.Literal(negates ? sign : ~sign, type));
      return Emit(negates ? Inst::kIdXorps : Inst::kIdAndps, ResultFrom(left), mask);
    }
    case Op::kIntToFloat: {
      const Operand source = InRegisterOrMemory(left);
      const Operand result = Result(instruction);
      Emit(Inst::kIdXorps, result, result);  // Breaks the dependence on the register's old contents.
      return Emit(For(type, Inst::kIdCvtsi2ss, Inst::kIdCvtsi2sd), result, source);
    }
    case Op::kFusedMultiplyAdd: {
      CB_CHECK(target_.has_fma());
      const Operand first = InRegister(left);
      const Operand second = InRegisterOrMemory(Input(instruction, 1));
      return Emit(For(type, Inst::kIdVfmadd231ss, Inst::kIdVfmadd231sd), ResultFrom(Input(instruction, 2)), first,
                  second);
    }
    default: break;
  }
  // These write only part of their target, so working in place avoids a false dependence.
  const Operand result = ResultFrom(left);
  const asmjit::InstId round = For(type, Inst::kIdRoundss, Inst::kIdRoundsd);
  switch (instruction.op) {
    case Op::kSqrt: return Emit(For(type, Inst::kIdSqrtss, Inst::kIdSqrtsd), result, result);
    case Op::kFloatToFloat: return Emit(For(type, Inst::kIdCvtsd2ss, Inst::kIdCvtss2sd), result, result);
    case Op::kFloor: return Emit(round, result, result, Immediate(kRoundDown));
    case Op::kCeil: return Emit(round, result, result, Immediate(kRoundUp));
    case Op::kRoundToEven: return Emit(round, result, result, Immediate(kRoundToEven));
    default: Fatal("LIR operation {} does not apply to floats", static_cast<int>(instruction.op));
  }
}

Flags CodeGenerator::EmitFloatCompare(Condition condition, Value left, Value right) {
  const Type type = TypeOf(left);
  if (condition <= Condition::kNotEqual) {
    // Through a mask, since ucomisd would need two flags for this.
    const Operand other = InRegisterOrMemory(right);
    CopyTo(kFloatScratch, left);
    Emit(For(type, Inst::kIdCmpss, Inst::kIdCmpsd), Sized(kFloatScratch, type), other, Immediate(0));
    Emit(Inst::kIdMovd, x86::gpd(kScratch), Sized(kFloatScratch, type));
    Emit(Inst::kIdTest, x86::gpd(kScratch), x86::gpd(kScratch));
    return condition == Condition::kEqual ? Flags::kNE : Flags::kE;
  }
  // NaN compares as "below and equal", so only four of the conditions can be read from the flags.
  if (condition == Condition::kLess || condition == Condition::kLessEqual || condition == Condition::kAbove ||
      condition == Condition::kAboveEqual) {
    std::swap(left, right);
    condition = Swapped(condition);
  }
  const Operand first = InRegister(left);
  Emit(For(type, Inst::kIdUcomiss, Inst::kIdUcomisd), first, InRegisterOrMemory(right));
  switch (condition) {
    case Condition::kGreater: return Flags::kA;
    case Condition::kGreaterEqual: return Flags::kAE;
    case Condition::kBelow: return Flags::kB;
    default: return Flags::kBE;
  }
}

void CodeGenerator::EmitFloatMinMax(const Instruction& instruction) {
  const Type type = instruction.type;
  const bool is_min = instruction.op == Op::kMin;
  const Operand right = InRegister(Input(instruction, 1));
  const Operand result = ResultFrom(Input(instruction, 0));
  const Label tied = code_.NewLabel();
  const Label unordered = code_.NewLabel();
  const Label done = code_.NewLabel();
  Emit(For(type, Inst::kIdUcomiss, Inst::kIdUcomisd), result, right);
  code_.JumpIf(Flags::kE, tied);
  Emit(is_min ? For(type, Inst::kIdMinss, Inst::kIdMinsd) : For(type, Inst::kIdMaxss, Inst::kIdMaxsd), result, right);
  code_.Bind(done);

  const Section section = code_.SwitchTo(StubSection());
  code_.Bind(tied);
  code_.JumpIf(Flags::kP, unordered);
  Emit(is_min ? Inst::kIdOrps : Inst::kIdAndps, result, right);  // Settles the sign of a zero.
  code_.Jump(done);
  code_.Bind(unordered);
  Emit(For(type, Inst::kIdAddss, Inst::kIdAddsd), result, right);
  code_.Jump(done);
  code_.SwitchTo(section);
}

void CodeGenerator::EmitFloatToInt(const Instruction& instruction) {
  const Type from = TypeOf(Input(instruction, 0));
  const Operand source = InRegister(Input(instruction, 0));
  const Operand result = Result(instruction);
  const Label suspect = code_.NewLabel();
  const Label not_a_number = code_.NewLabel();
  const Label done = code_.NewLabel();
  // The processor answers MIN for all that is out of range, and only MIN - 1 overflows.
  Emit(For(from, Inst::kIdCvttss2si, Inst::kIdCvttsd2si), result, source);
  Emit(Inst::kIdCmp, result, Immediate(1));
  code_.JumpIf(Flags::kO, suspect);
  code_.Bind(done);

  const Section section = code_.SwitchTo(StubSection());
  const Operand zero = Sized(kFloatScratch, from);
  code_.Bind(suspect);
  Emit(Inst::kIdXorps, zero, zero);
  Emit(For(from, Inst::kIdUcomiss, Inst::kIdUcomisd), source, zero);
  code_.JumpIf(Flags::kP, not_a_number);
  code_.JumpIf(Flags::kB, done);
  Emit(Inst::kIdNot, result);
  code_.Jump(done);
  code_.Bind(not_a_number);
  Emit(Inst::kIdXor, result, result);
  code_.Jump(done);
  code_.SwitchTo(section);
}

}  // namespace coldbrew::backend::baseline
