// Arithmetic, folded where that may decide a branch or remove a check. The LIR builder folds the rest.
#include <algorithm>
#include <bit>

#include "compiler/builder/emitter.h"

namespace coldbrew::hir {
namespace {

using Arithmetic = lir::Op;

std::optional<int64_t> Evaluate(Arithmetic op, Type type, int64_t left, int64_t right) {
  uint64_t a = type == Type::kI32 ? static_cast<uint32_t>(left) : static_cast<uint64_t>(left);
  auto b = static_cast<uint64_t>(right);
  uint64_t count = b & (type == Type::kI32 ? 31 : 63);
  switch (op) {
    case Arithmetic::kAdd: return a + b;
    case Arithmetic::kSub: return a - b;
    case Arithmetic::kMul: return a * b;
    case Arithmetic::kDiv: return right > 0 ? std::optional(left / right) : std::nullopt;
    case Arithmetic::kRem: return right > 0 ? std::optional(left % right) : std::nullopt;
    case Arithmetic::kMin: return std::min(left, right);
    case Arithmetic::kMax: return std::max(left, right);
    case Arithmetic::kAnd: return a & b;
    case Arithmetic::kOr: return a | b;
    case Arithmetic::kXor: return a ^ b;
    case Arithmetic::kShiftLeft: return a << count;
    case Arithmetic::kShiftRight: return left >> count;
    case Arithmetic::kUnsignedShiftRight: return a >> count;
    default: return std::nullopt;
  }
}

bool IgnoresZero(Arithmetic op) {
  return op == Arithmetic::kAdd || op == Arithmetic::kSub || (op >= Arithmetic::kOr && op <= Arithmetic::kRotateRight);
}

Stamp RangeIfItFits(int64_t low, int64_t high) {
  if (low < INT32_MIN || high > INT32_MAX) return {};
  return Stamp::Range(static_cast<int32_t>(low), static_cast<int32_t>(high));
}

// Whether the condition holds of all values in the two ranges.
bool AlwaysHolds(Condition condition, int64_t low, int64_t high, int64_t other_low, int64_t other_high) {
  if (condition >= Condition::kBelow && (low < 0 || other_low < 0)) return false;
  switch (condition) {
    case Condition::kEqual: return low == high && other_low == other_high && low == other_low;
    case Condition::kNotEqual: return high < other_low || low > other_high;
    case Condition::kLess:
    case Condition::kBelow: return high < other_low;
    case Condition::kLessEqual:
    case Condition::kBelowEqual: return high <= other_low;
    case Condition::kGreater:
    case Condition::kAbove: return low > other_high;
    default: return low >= other_high;
  }
}

// The condition on the operands of a three-way comparison that equals `condition` on its result and zero.
Condition ThroughThreeWay(Condition condition, int64_t unordered) {
  if (unordered < 0 && condition == Condition::kLess) return Condition::kBelow;
  if (unordered < 0 && condition == Condition::kLessEqual) return Condition::kBelowEqual;
  if (unordered > 0 && condition == Condition::kGreater) return Condition::kAbove;
  if (unordered > 0 && condition == Condition::kGreaterEqual) return Condition::kAboveEqual;
  return condition;
}

}  // namespace

Node* Emitter::Constant(Type type, int64_t bits) {
  Expression expression = {
      .op = Op::kConstant, .type = type, .bits = Is64Bit(type) ? bits : static_cast<int32_t>(bits)};
  Node* node = Find(expression);
  if (node == nullptr) Remember(expression, node = graph_.NewConstant(type, bits));
  return node;
}

Node* Emitter::Object(HeapObject* object, int stable_dimensions) {
  if (object == nullptr) return Null();
  Expression expression = {.op = Op::kObject, .type = Type::kRef, .bits = stable_dimensions, .object = object};
  Node* node = Find(expression);
  if (node == nullptr) {
    Remember(expression, node = NewNode(expression));
    node->stamp = object->is_metadata() ? Stamp{.non_null = true} : Stamp::Exactly(coldbrew::ClassOf(object));
  }
  return node;
}

Node* Emitter::FromRaw(BasicType type, RawValue value, int stable_dimensions) {
  if (type == BasicType::kReference) return Object(runtime_.Decode(value), stable_dimensions);
  return Constant(TypeOf(type), static_cast<int64_t>(value));
}

Node* Emitter::Unary(Arithmetic op, Node* operand) {
  Stamp stamp;
  if (op == Arithmetic::kSignExtend8) stamp = Stamp::Of(BasicType::kByte);
  if (op == Arithmetic::kSignExtend16) stamp = Stamp::Of(BasicType::kShort);
  if (op >= Arithmetic::kCountLeadingZeros && op <= Arithmetic::kCountOnes) stamp = Stamp::Range(0, 64);
  if (operand->is_constant() && !IsFloat(operand->type)) {
    if (op == Arithmetic::kNegate) return Binary(Arithmetic::kSub, Constant(operand->type, 0), operand);
    if (op == Arithmetic::kSignExtend8) return Int(static_cast<int8_t>(operand->bits));
    if (op == Arithmetic::kSignExtend16) return Int(static_cast<int16_t>(operand->bits));
  }
  return Pure({.op = Op::kUnary, .type = operand->type, .first = operand, .arithmetic = op}, stamp);
}

Stamp Emitter::RangeOfBinary(Arithmetic op, const Node* left, const Node* right) const {
  Stamp a = StampOf(left);
  Stamp b = StampOf(right);
  int count = static_cast<int>(right->bits & 31);
  switch (op) {
    case Arithmetic::kAdd: return RangeIfItFits(int64_t{a.low} + b.low, int64_t{a.high} + b.high);
    case Arithmetic::kSub: return RangeIfItFits(int64_t{a.low} - b.high, int64_t{a.high} - b.low);
    case Arithmetic::kMin: return Stamp::Range(std::min(a.low, b.low), std::min(a.high, b.high));
    case Arithmetic::kMax: return Stamp::Range(std::max(a.low, b.low), std::max(a.high, b.high));
    case Arithmetic::kRem: return a.low >= 0 && b.low >= 0 && b.high > 0 ? Stamp::Range(0, b.high - 1) : Stamp{};
    case Arithmetic::kDiv: return a.low >= 0 && b.low >= 0 ? Stamp::Range(0, a.high) : Stamp{};
    case Arithmetic::kAnd:
      if (a.low < 0 && b.low < 0) return {};
      return Stamp::Range(0, std::min(a.low < 0 ? INT32_MAX : a.high, b.low < 0 ? INT32_MAX : b.high));
    case Arithmetic::kOr:
    case Arithmetic::kXor:
      if (a.low < 0 || b.low < 0) return {};
      return RangeIfItFits(0, (int64_t{1} << std::bit_width(static_cast<uint32_t>(a.high | b.high))) - 1);
    case Arithmetic::kShiftLeft:
      return right->is_constant() ? RangeIfItFits(int64_t{a.low} << count, int64_t{a.high} << count) : Stamp{};
    case Arithmetic::kShiftRight:
      if (right->is_constant()) return Stamp::Range(a.low >> count, a.high >> count);
      return Stamp::Range(std::min(a.low, 0), std::max(a.high, 0));
    case Arithmetic::kUnsignedShiftRight:
      if (!right->is_constant()) return {};
      return RangeIfItFits(0, a.low >= 0 ? a.high >> count : int64_t{UINT32_MAX} >> count);
    default: return {};
  }
}

Node* Emitter::Binary(Arithmetic op, Node* left, Node* right) {
  Type type = op >= Arithmetic::kAddOverflows && op <= Arithmetic::kMulOverflows ? Type::kI32 : left->type;
  Stamp stamp;
  if (!IsFloat(left->type)) {
    left = Known(left);
    right = Known(right);
    if (left->is_constant() && right->is_constant()) {
      if (std::optional<int64_t> value = Evaluate(op, type, left->bits, right->bits)) return Constant(type, *value);
    }
    if (left->is_constant() && IsCommutative(op)) std::swap(left, right);
    if (right->IsInteger(0) && IgnoresZero(op)) return left;
    if (right->IsInteger(0) && (op == Arithmetic::kAnd || op == Arithmetic::kMul)) return right;
    if (right->is_constant() && op == Arithmetic::kSub) {
      return Binary(Arithmetic::kAdd, left, Unary(Arithmetic::kNegate, right));
    }
    if (type == Type::kI32) stamp = RangeOfBinary(op, left, right);
  }
  return Pure({.op = Op::kBinary, .type = type, .first = left, .second = right, .arithmetic = op}, stamp);
}

Node* Emitter::Convert(Arithmetic op, Type to, Node* operand) {
  bool keeps_bits = op == Arithmetic::kSignExtend || op == Arithmetic::kTruncate || op == Arithmetic::kBitcast;
  if (operand->is_constant() && keeps_bits && to != Type::kRef) return Constant(to, operand->bits);
  if (op == Arithmetic::kTruncate && operand->IsArithmetic(Arithmetic::kSignExtend) && to == Type::kI32) {
    return operand->inputs[0];
  }
  return Pure({.op = Op::kConvert, .type = to, .first = operand, .arithmetic = op});
}

Node* Emitter::Narrow(Node* value, BasicType type) {
  if (value->type != Type::kI32 || StampOf(value).IsWithin(Stamp::Of(type))) return value;
  if (type == BasicType::kByte) return Unary(Arithmetic::kSignExtend8, value);
  if (type == BasicType::kShort) return Unary(Arithmetic::kSignExtend16, value);
  return Binary(Arithmetic::kAnd, value, Int(Stamp::Of(type).high));
}

Node* Emitter::ThreeWay(Node* left, Node* right, int unordered) {
  return Pure({.op = Op::kThreeWay, .type = Type::kI32, .first = left, .second = right, .bits = unordered},
              Stamp::Range(-1, 1));
}

Node* Emitter::Select(Node* condition, Node* if_true, Node* if_false) {
  if (condition->is_constant()) return condition->bits != 0 ? if_true : if_false;
  Node* node = Append(Op::kSelect, if_true->type, {condition, if_true, if_false});
  node->stamp = StampOf(if_true).Or(StampOf(if_false));
  return node;
}

Node* Emitter::FoldReferenceCompare(bool equal, Node* left, Node* right) {
  Node* if_same = Int(equal ? 1 : 0);
  Node* if_different = Int(equal ? 0 : 1);
  if (left == right) return if_same;
  if (left->op == Op::kObject && right->op == Op::kObject)
    return left->object == right->object ? if_same : if_different;
  if (right->is_null()) return StampOf(left).non_null ? if_different : nullptr;
  if (left->is_allocation() && (right->is_allocation() || right->is_leaf())) return if_different;
  if (left->op == Op::kMirrorOf) {
    bool is_mirror = right->op == Op::kMirrorOf || (right->op == Op::kObject && IsMirror(right->object));
    if (is_mirror)
      return Compare(equal ? Condition::kEqual : Condition::kNotEqual, left->inputs[0], ReflectedClass(right));
  }
  return nullptr;
}

Node* Emitter::FoldCompare(Condition condition, Node* left, Node* right) {
  if (left->type == Type::kRef) return FoldReferenceCompare(condition == Condition::kEqual, left, right);
  if (IsFloat(left->type)) return nullptr;
  if (left->op == Op::kThreeWay && right->IsInteger(0) && condition < Condition::kBelow) {
    return Compare(ThroughThreeWay(condition, left->bits), left->inputs[0], left->inputs[1]);
  }
  auto decide = [&](int64_t low, int64_t high, int64_t other_low, int64_t other_high) -> Node* {
    if (AlwaysHolds(condition, low, high, other_low, other_high)) return Int(1);
    return AlwaysHolds(lir::Negated(condition, left->type), low, high, other_low, other_high) ? Int(0) : nullptr;
  };
  if (left == right) return decide(0, 0, 0, 0);
  if (left->type == Type::kI64) {
    return left->is_constant() && right->is_constant() ? decide(left->bits, left->bits, right->bits, right->bits)
                                                       : nullptr;
  }
  Stamp a = StampOf(left);
  Stamp b = StampOf(right);
  if (Node* decided = decide(a.low, a.high, b.low, b.high)) return decided;
  if (right->IsInteger(0) && (left->op == Op::kCompare || left->op == Op::kInstanceOf)) {
    if (condition == Condition::kNotEqual) return left;
    if (condition == Condition::kEqual && left->op == Op::kCompare) {
      return Compare(lir::Negated(left->condition, left->inputs[0]->type), left->inputs[0], left->inputs[1]);
    }
  }
  return nullptr;
}

Node* Emitter::Compare(Condition condition, Node* left, Node* right) {
  auto is_fixed = [](const Node* node) { return node->is_constant() || node->op == Op::kObject; };
  if (left->is_null() || (is_fixed(left) && !is_fixed(right))) {
    std::swap(left, right);
    condition = lir::Swapped(condition);
  }
  if (Node* folded = FoldCompare(condition, left, right)) return folded;
  Expression expression = {.op = Op::kCompare, .type = Type::kI32, .first = left, .second = right};
  expression.condition = lir::Negated(condition, left->type);
  if (Node* opposite = Find(expression); opposite != nullptr && Known(opposite)->is_constant()) {
    return Int(Known(opposite)->bits == 0 ? 1 : 0);
  }
  expression.condition = condition;
  return Pure(expression, Stamp::Range(0, 1));
}

}  // namespace coldbrew::hir
