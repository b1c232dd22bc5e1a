#include "backend/baseline/mover.h"

#include <algorithm>

namespace coldbrew::backend::baseline {

bool AsImmediate(const Instruction& value, Operand& immediate) {
  if (value.op == Op::kSymbol) {
    immediate = Immediate(value.symbol);
  } else if (value.op == Op::kConstant && FitsImmediate(value.immediate)) {
    immediate = Immediate(value.immediate);
  } else {
    return false;
  }
  return true;
}

Operand Mover::OperandAt(Spot spot, Type type) const {
  if (IsRegister(spot)) return Sized(spot, type);
  return x86::ptr(x86::rbp, frame_.SlotOffset(spot - kRegisterCount), SizeOf(type));
}

void Mover::Copy(Spot to, Spot from, Type type) {
  const int float_registers = (IsRegister(to) && to >= kXmm0) + (IsRegister(from) && from >= kXmm0);
  const asmjit::InstId id = float_registers == 0   ? Inst::kIdMov
                            : float_registers == 2 ? Inst::kIdMovaps
                            : Is64Bit(type)        ? Inst::kIdMovq
                                                   : Inst::kIdMovd;
  code_.Emit(id, OperandAt(to, type), OperandAt(from, type));
}

void Mover::Make(Reg to, const Instruction& implicit) {
  const Operand target = Sized(to, implicit.type);
  switch (implicit.op) {
    case Op::kThread: return Copy(to, kThreadRegister, Type::kI64);
    case Op::kCage: return Copy(to, kCageRegister, Type::kI64);
    case Op::kStackPointer: return Copy(to, kRsp, Type::kI64);
    case Op::kFramePointer: return Copy(to, kRbp, Type::kI64);
    case Op::kStackBuffer: return code_.Emit(Inst::kIdLea, target, x86::ptr(x86::rbp, frame_.buffer_offset()));
    case Op::kSymbol: return code_.Emit(Inst::kIdMov, target, Immediate(implicit.symbol));
    default: break;
  }
  if (implicit.immediate == 0) {
    code_.Emit(to >= kXmm0 ? Inst::kIdXorps : Inst::kIdXor, Sized(to, Type::kI32), Sized(to, Type::kI32));
  } else if (to >= kXmm0) {
    code_.Emit(Is64Bit(implicit.type) ? Inst::kIdMovq : Inst::kIdMovd, target,
               code_.Literal(implicit.immediate, implicit.type));
  } else {
    code_.Emit(Inst::kIdMov, target, Immediate(implicit.immediate));
  }
}

void Mover::Emit(const Move& move, Reg scratch) {
  if (move.to == move.from) return;
  const Instruction& value = function_[move.value];
  if (IsRegister(move.to)) return move.from == kNowhere ? Make(move.to, value) : Copy(move.to, move.from, value.type);
  if (IsRegister(move.from)) return Copy(move.to, move.from, value.type);
  if (Operand immediate; move.from == kNowhere && AsImmediate(value, immediate)) {
    return code_.Emit(Inst::kIdMov, OperandAt(move.to, value.type), immediate);
  }
  Emit({scratch, move.from, move.value});
  Copy(move.to, scratch, value.type);
}

void Mover::EmitParallel(std::vector<Move>& moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  auto is_read = [&](Spot spot) {
    return std::any_of(moves.begin(), moves.end(), [spot](const Move& move) { return move.from == spot; });
  };
  while (!moves.empty()) {
    bool progressed = false;
    for (size_t i = 0; i < moves.size();) {
      if (is_read(moves[i].to)) {
        ++i;
        continue;
      }
      const bool needs_scratch = !IsRegister(moves[i].to) && !IsRegister(moves[i].from);
      Emit(moves[i], needs_scratch && is_read(kScratch) ? kFloatScratch : kScratch);
      moves[i] = moves.back();
      moves.pop_back();
      progressed = true;
    }
    if (progressed) continue;
    // Only cycles are left. One is opened by setting a value aside, and then unwinds completely.
    Move& opened = moves.back();
    const Reg aside = IsFloat(function_[opened.value].type) ? kFloatScratch : kScratch;
    Emit({aside, opened.from, opened.value});
    opened.from = aside;
  }
}

}  // namespace coldbrew::backend::baseline
