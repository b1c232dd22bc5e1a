#include "backend/baseline/selection.h"

#include <algorithm>

#include "base/bits.h"

namespace coldbrew::backend::baseline {
namespace {

constexpr Instruction kZero = {.op = Op::kConstant};

// Whether an equality or bit test against `constant` gives the same answer on the narrow bits as on their extension.
bool SuitsNarrowTest(const Instruction& constant, Width width) {
  const int64_t limit = width == Width::kI8 || width == Width::kU8 ? INT8_MAX : INT16_MAX;
  return constant.op == Op::kConstant && constant.immediate >= 0 && constant.immediate <= limit;
}

}  // namespace

Selection::Selection(const Function& function) : function_(function), facts_(function.instructions.size()) {
  for (uint32_t at = 0; at < facts_.size(); ++at) Survey(Value{at});
  for (const Block& block : function.blocks) {
    block_begin_ = last_effect_ = Value{block.begin};
    for (uint32_t at = block.begin; at < block.end; ++at) {
      position_ = Value{at};
      Fold(position_);
      if (HasEffects(function[position_]) || function[position_].op == Op::kCall) last_effect_ = position_;
    }
  }
}

void Selection::Survey(Value value) {
  const Instruction& instruction = function_[value];
  const auto operands = function_.operands(instruction);
  const bool reads_all_bits = instruction.op == Op::kPhi || instruction.op == Op::kZeroExtend;
  for (Value operand : operands) {
    if (operand == Value::kNone) continue;
    ++facts_[Index(operand)].use_count;
    facts_[Index(operand)].needs_zero_upper_half |= reads_all_bits;
  }
  if (HasAddress(instruction.op) && operands[2] != Value::kNone)
    facts_[Index(operands[2])].needs_zero_upper_half = true;
  switch (instruction.op) {
    case Op::kStackBuffer:
      buffer_size_ = std::max<uint32_t>(buffer_size_, AlignUp(instruction.immediate, sizeof(uint64_t)));
      [[fallthrough]];
    case Op::kFramePointer: needs_frame_ = true; [[fallthrough]];
    case Op::kConstant:
    case Op::kSymbol:
    case Op::kThread:
    case Op::kCage:
    case Op::kStackPointer: facts_[Index(value)].form = Form::kImplicit; break;
    case Op::kBranch:
    case Op::kSelect: ++facts_[Index(operands[0])].condition_use_count; break;
    case Op::kPhi:
      for (Value operand : operands) {
        if (facts_[Index(operand)].phi_user == Value::kNone) facts_[Index(operand)].phi_user = value;
      }
      break;
    case Op::kReturn:
      if (!operands.empty() && facts_[Index(operands[0])].wanted_register == kNoReg) {
        facts_[Index(operands[0])].wanted_register = ResultRegister(function_.result_type);
      }
      break;
    case Op::kCall: NoteCall(instruction); break;
    default: break;
  }
}

void Selection::NoteCall(const Instruction& call) {
  needs_frame_ = true;
  auto want = [this](Value value, Reg reg) {
    if (value != Value::kNone && facts_[Index(value)].wanted_register == kNoReg)
      facts_[Index(value)].wanted_register = reg;
  };
  const auto operands = function_.operands(call);
  want(operands[0], kRax);
  want(operands[1], kHiddenArgumentRegister);
  if (operands[0] != Value::kNone) facts_[Index(operands[0])].needs_zero_upper_half = true;
  ArgumentRegisters registers;
  for (Value argument : operands.subspan(kCallOperands)) want(argument, registers.Next(function_[argument].type));
}

// Whether the value has one user, and lies in the block at hand.
bool Selection::IsPrivate(Value value) const { return value >= block_begin_ && facts_[Index(value)].use_count == 1; }

bool Selection::FoldLoad(Value value, Value user, const Instruction* compared_with) {
  const Instruction& load = function_[value];
  if (load.op != Op::kLoad || !IsPrivate(value) || last_effect_ > value) return false;
  if (load.width != Width::kFull && !(compared_with && SuitsNarrowTest(*compared_with, load.width))) return false;
  // An ordered load may not sink past even a plain one.
  if (HasEffects(load) && (Index(value) + 1 != Index(user) || Index(position_) > Index(user) + 1)) return false;
  facts_[Index(value)].form = Form::kFolded;
  return true;
}

void Selection::FoldIntoZeroTest(Value tested, Value user) {
  const Instruction& instruction = function_[tested];
  if (instruction.op != Op::kAnd) {
    FoldLoad(tested, user, &kZero);
  } else if (IsPrivate(tested)) {
    const auto operands = function_.operands(instruction);
    // The test runs later than the And would have, so its choice of operand is made anew.
    for (Value operand : operands) {
      if (IsFolded(operand)) facts_[Index(operand)].form = Form::kLocated;
    }
    facts_[Index(tested)].form = Form::kFolded;
    FoldLoad(operands[0], tested, &function_[operands[1]]);
  }
}

void Selection::FoldIntoCompare(Value value) {
  const Instruction& compare = function_[value];
  if (compare.op != Op::kCompare) return;
  const auto operands = function_.operands(compare);
  const Instruction& right = function_[operands[1]];
  if (IsFloat(right.type)) return;
  const bool is_equality = compare.condition <= Condition::kNotEqual;
  if (is_equality && right.op == Op::kConstant && right.immediate == 0) {
    FoldIntoZeroTest(operands[0], value);
  } else if (!FoldLoad(operands[1], value)) {
    FoldLoad(operands[0], value, is_equality ? &right : nullptr);
  }
}

void Selection::FoldCondition(Value condition, Value user) {
  if (!IsTest(function_[condition].op)) {
    FoldIntoZeroTest(condition, user);
  } else if (IsFolded(condition) && IsPrivate(condition)) {
    FoldIntoCompare(condition);
  }
}

// Counters and flags are updated in memory by one instruction.
void Selection::FoldUpdate(const Instruction& store) {
  const auto operands = function_.operands(store);
  const Value stored = operands[kAddressOperands];
  const Instruction& update = function_[stored];
  if (!IsCommutative(update.op) || update.op == Op::kMul || IsFloat(update.type) || store.width != Width::kFull) return;
  if (!IsPrivate(stored) || Index(stored) + 1 != Index(position_)) return;
  for (Value operand : function_.operands(update)) {
    const Instruction& load = function_[operand];
    if (load.op == Op::kLoad && IsFolded(operand) && load.base == store.base && load.scale_log2 == store.scale_log2 &&
        load.symbol == store.symbol && load.immediate == store.immediate &&
        std::equal(operands.begin(), operands.begin() + kAddressOperands, function_.operands(load).begin())) {
      facts_[Index(stored)].form = Form::kFolded;
    }
  }
}

void Selection::Fold(Value value) {
  const Instruction& instruction = function_[value];
  const auto operands = function_.operands(instruction);
  ValueFacts& facts = facts_[Index(value)];
  switch (instruction.op) {
    case Op::kCompare:
    case Op::kAddOverflows:
    case Op::kSubOverflows:
    case Op::kMulOverflows:
      if (facts.use_count == facts.condition_use_count) {
        facts.form = Form::kFolded;
      } else {
        FoldIntoCompare(value);
      }
      break;
    case Op::kBranch:
    case Op::kSelect: FoldCondition(operands[0], value); break;
    case Op::kAdd:
    case Op::kMul:
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      if (!FoldLoad(operands[1], value)) FoldLoad(operands[0], value);
      break;
    case Op::kSub: FoldLoad(operands[1], value); break;
    case Op::kSignExtend:
    case Op::kZeroExtend: FoldLoad(operands[0], value); break;
    case Op::kStore: FoldUpdate(instruction); break;
    default: break;
  }
}

}  // namespace coldbrew::backend::baseline
