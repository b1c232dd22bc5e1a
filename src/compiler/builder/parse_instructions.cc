// The choice of each instruction's meaning, and those that touch only locals and operands.
#include "base/check.h"
#include "classfile/constant_pool.h"
#include "classfile/constant_type.h"
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

using Arithmetic = lir::Op;

// In the order of the opcodes that come in families.
constexpr BasicType kElementTypes[] = {BasicType::kInt,       BasicType::kLong, BasicType::kFloat, BasicType::kDouble,
                                       BasicType::kReference, BasicType::kByte, BasicType::kChar,  BasicType::kShort};

}  // namespace

void Parser::ParseInstruction(Instruction at) {
  const Opcode opcode = at.opcode();
  if (opcode == Opcode::kIinc) {
    return StoreLocal(at.local_index(),
                      emit_.Binary(Arithmetic::kAdd, slots_[at.local_index()], emit_.Int(at.increment())));
  }
  if (std::optional<LocalAccess> local = at.local_access()) {
    return local->writes ? StoreLocal(local->slot, Pop()) : Push(slots_[local->slot]);
  }
  if (IsBetween(opcode, Opcode::kAconstNull, Opcode::kLdc2W)) return ParseConstant(at);
  if (IsBetween(opcode, Opcode::kIaload, Opcode::kSaload))
    return ParseElement(kElementTypes[opcode - Opcode::kIaload], false);
  if (IsBetween(opcode, Opcode::kIastore, Opcode::kSastore))
    return ParseElement(kElementTypes[opcode - Opcode::kIastore], true);
  if (IsBetween(opcode, Opcode::kPop, Opcode::kSwap)) return ParseStackOperation(opcode);
  if (IsBetween(opcode, Opcode::kIadd, Opcode::kLxor)) return ParseArithmetic(opcode);
  if (IsBetween(opcode, Opcode::kI2l, Opcode::kI2s)) return ParseConversion(opcode);
  if (IsBetween(opcode, Opcode::kGetstatic, Opcode::kPutfield)) return ParseField(at);
  if (at.is_branch()) return ParseBranch(at);
  if (at.is_switch()) return ParseSwitch(at);
  if (at.is_invoke()) return ParseInvoke(at);
  if (at.is_return()) return Return(opcode == Opcode::kReturn ? nullptr : Pop());
  switch (opcode) {
    case Opcode::kNop: return;
    case Opcode::kLcmp:
    case Opcode::kFcmpl:
    case Opcode::kFcmpg:
    case Opcode::kDcmpl:
    case Opcode::kDcmpg: {
      constexpr int kUnordered[] = {0, -1, 1, -1, 1};
      Node* right = Pop();
      return Push(emit_.ThreeWay(Pop(), right, kUnordered[opcode - Opcode::kLcmp]));
    }
    case Opcode::kNew:
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
    case Opcode::kMultianewarray: return ParseAllocation(at);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof: return ParseTypeTest(at);
    case Opcode::kArraylength: CheckNull(Peek()); return Push(emit_.ArrayLength(Pop()));
    case Opcode::kAthrow:
      CheckNull(Peek());
      emit_.Append(Op::kSetException, Type::kVoid, {Pop()});
      return Raise();
    case Opcode::kMonitorenter:
      CheckNull(Peek());
      emit_.Append(Op::kLock, Type::kVoid, {Pop()})->position = position();
      return emit_.ForgetMutableMemory();
    case Opcode::kMonitorexit: CheckNull(Peek()); return Unlock(Pop());
    default: Fatal("{}: cannot compile {}", method_->FullName(), OpcodeName(opcode));
  }
}

void Parser::ParseConstant(Instruction at) {
  const Opcode opcode = at.opcode();
  if (opcode == Opcode::kAconstNull) return Push(emit_.Null());
  if (opcode <= Opcode::kIconst5) return Push(emit_.Int(opcode - Opcode::kIconst0));
  if (opcode <= Opcode::kLconst1) return Push(emit_.Long(opcode - Opcode::kLconst0));
  if (opcode <= Opcode::kFconst2) {
    return Push(emit_.Constant(Type::kF32, std::bit_cast<int32_t>(static_cast<float>(opcode - Opcode::kFconst0))));
  }
  if (opcode <= Opcode::kDconst1) {
    return Push(emit_.Constant(Type::kF64, std::bit_cast<int64_t>(static_cast<double>(opcode - Opcode::kDconst0))));
  }
  if (opcode <= Opcode::kSipush) return Push(emit_.Int(opcode == Opcode::kBipush ? at.s8(1) : at.s16(1)));

  BasicType type = TypeOfConstant(method_->holder->constants(), at.constant_index());
  if (std::optional<RawValue> value = runtime_.ResolvedConstant(method_, at.constant_index())) {
    return Push(emit_.FromRaw(type, *value));
  }
  if (options_.speculation == Speculation::kFull || TypeOf(type) != Type::kRef) return ExitUnlinked();
  Node* arguments[] = {emit_.Object(method_->holder), emit_.Int(at.constant_index())};
  Push(CallRuntime(RuntimeEntry::kLoadDynamicConstant, Type::kRef, arguments));
}

void Parser::ParseStackOperation(Opcode opcode) {
  if (opcode <= Opcode::kPop2) return slots_.resize(slots_.size() - (opcode == Opcode::kPop ? 1 : 2));
  if (opcode == Opcode::kSwap) return std::swap(slots_.end()[-1], slots_.end()[-2]);
  int count = (opcode - Opcode::kDup) / 3 + 1;
  int skipped = (opcode - Opcode::kDup) % 3;
  std::vector<Node*> copied(slots_.end() - count, slots_.end());
  slots_.insert(slots_.end() - count - skipped, copied.begin(), copied.end());
}

void Parser::ParseArithmetic(Opcode opcode) {
  constexpr Arithmetic kOnNumbers[] = {Arithmetic::kAdd, Arithmetic::kSub, Arithmetic::kMul,
                                       Arithmetic::kDiv, Arithmetic::kRem, Arithmetic::kNegate};
  constexpr Arithmetic kOnIntegers[] = {
      Arithmetic::kShiftLeft, Arithmetic::kShiftRight, Arithmetic::kUnsignedShiftRight,
      Arithmetic::kAnd,       Arithmetic::kOr,         Arithmetic::kXor};
  Arithmetic op =
      opcode < Opcode::kIshl ? kOnNumbers[(opcode - Opcode::kIadd) / 4] : kOnIntegers[(opcode - Opcode::kIshl) / 2];
  if (op == Arithmetic::kNegate) return Push(emit_.Unary(op, Pop()));
  Node* right = Pop();
  Node* left = Pop();
  if (op == Arithmetic::kRem && IsFloat(left->type)) {
    Node* arguments[] = {left, right};
    RuntimeEntry entry = left->type == Type::kF32 ? RuntimeEntry::kFloatRemainder : RuntimeEntry::kDoubleRemainder;
    return Push(CallRuntime(entry, left->type, arguments));
  }
  if ((op == Arithmetic::kDiv || op == Arithmetic::kRem) && !IsFloat(left->type)) {
    if (!emit_.Compare(Condition::kEqual, right, emit_.Constant(right->type, 0))->IsInteger(0)) {
      Check({.op = Op::kZeroCheck, .first = right});
    }
  }
  Push(emit_.Binary(op, left, right));
}

void Parser::ParseConversion(Opcode opcode) {
  if (opcode >= Opcode::kI2b) return Push(emit_.Narrow(Pop(), kElementTypes[opcode - Opcode::kI2b + 5]));
  // Each of the four types converts to the other three, in order.
  int from = (opcode - Opcode::kI2l) / 3;
  int other = (opcode - Opcode::kI2l) % 3;
  Type to = TypeOf(kElementTypes[other < from ? other : other + 1]);
  Node* value = Pop();
  Arithmetic op = to == Type::kI64 ? Arithmetic::kSignExtend : Arithmetic::kTruncate;
  if (IsFloat(value->type)) {
    op = IsFloat(to) ? Arithmetic::kFloatToFloat : Arithmetic::kFloatToInt;
  } else if (IsFloat(to)) {
    op = Arithmetic::kIntToFloat;
  }
  Push(emit_.Convert(op, to, value));
}

}  // namespace coldbrew::hir
