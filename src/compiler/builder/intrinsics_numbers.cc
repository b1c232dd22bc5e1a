// Math, and the bit operations of the boxes.
#include "compiler/builder/intrinsics.h"
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

using Arithmetic = lir::Op;

template <Arithmetic kOp>
bool UnaryOperation(IntrinsicCall& call) {
  Node* value = call.emit.Unary(kOp, call[0]);
  bool is_narrower = value->type == Type::kI64 && call.method->return_type == BasicType::kInt;
  return call.Give(is_narrower ? call.emit.Convert(Arithmetic::kTruncate, Type::kI32, value) : value);
}

template <Arithmetic kOp>
bool BinaryOperation(IntrinsicCall& call) {
  return call.Give(call.emit.Binary(kOp, call[0], call[1]));
}

template <Arithmetic kOp, Arithmetic kOverflows>
bool ExactOperation(IntrinsicCall& call) {
  if (call[0]->type != call[1]->type) return false;
  Emitter& emit = call.emit;
  call.slow_path_throws = true;
  return !call.Guard(emit.Compare(Condition::kEqual, emit.Binary(kOverflows, call[0], call[1]), emit.Int(0))) ||
         call.Give(emit.Binary(kOp, call[0], call[1]));
}

bool Reinterpret(IntrinsicCall& call) {
  return call.Give(call.emit.Convert(Arithmetic::kBitcast, TypeOf(call.method->return_type), call[0]));
}

bool FusedMultiplyAdd(IntrinsicCall& call) {
  return call.parser.options().target.has_fma() &&
         call.Give(call.emit.Append(Op::kFusedMultiplyAdd, call[0]->type, {call[0], call[1], call[2]}));
}

// Written as the test that an array access makes, which it then spares.
bool CheckIndex(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  call.slow_path_throws = true;
  call.result = call[0];
  if (call.Guard(emit.Compare(Condition::kGreaterEqual, call[1], emit.Constant(call[1]->type, 0)))) {
    call.Guard(emit.Compare(Condition::kBelow, call[0], call[1]));
  }
  return true;
}

constexpr std::string_view kMath = "java/lang/Math";
constexpr std::string_view kInteger = "java/lang/Integer";
constexpr std::string_view kLong = "java/lang/Long";

constexpr IntrinsicEntry kEntries[] = {
    {"java/lang/Float", "floatToRawIntBits", "", Reinterpret, true},
    {"java/lang/Float", "intBitsToFloat", "", Reinterpret, true},
    {"java/lang/Double", "doubleToRawLongBits", "", Reinterpret, true},
    {"java/lang/Double", "longBitsToDouble", "", Reinterpret, true},
    {"java/lang/StrictMath", "sqrt", "", UnaryOperation<Arithmetic::kSqrt>},
    {kMath, "sqrt", "", UnaryOperation<Arithmetic::kSqrt>},
    {kMath, "floor", "", UnaryOperation<Arithmetic::kFloor>},
    {kMath, "ceil", "", UnaryOperation<Arithmetic::kCeil>},
    {kMath, "rint", "", UnaryOperation<Arithmetic::kRoundToEven>},
    {kMath, "abs", "", UnaryOperation<Arithmetic::kAbs>},
    {kMath, "min", "", BinaryOperation<Arithmetic::kMin>},
    {kMath, "max", "", BinaryOperation<Arithmetic::kMax>},
    {kMath, "fma", "", FusedMultiplyAdd},
    {kMath, "multiplyHigh", "", BinaryOperation<Arithmetic::kMulHigh>},
    {kMath, "unsignedMultiplyHigh", "", BinaryOperation<Arithmetic::kUnsignedMulHigh>},
    {kMath, "addExact", "", ExactOperation<Arithmetic::kAdd, Arithmetic::kAddOverflows>},
    {kMath, "subtractExact", "", ExactOperation<Arithmetic::kSub, Arithmetic::kSubOverflows>},
    {kMath, "multiplyExact", "", ExactOperation<Arithmetic::kMul, Arithmetic::kMulOverflows>},
    {kInteger, "bitCount", "", UnaryOperation<Arithmetic::kCountOnes>},
    {kInteger, "numberOfLeadingZeros", "", UnaryOperation<Arithmetic::kCountLeadingZeros>},
    {kInteger, "numberOfTrailingZeros", "", UnaryOperation<Arithmetic::kCountTrailingZeros>},
    {kInteger, "reverseBytes", "", UnaryOperation<Arithmetic::kByteSwap>},
    {kInteger, "rotateLeft", "", BinaryOperation<Arithmetic::kRotateLeft>},
    {kInteger, "rotateRight", "", BinaryOperation<Arithmetic::kRotateRight>},
    {kLong, "bitCount", "", UnaryOperation<Arithmetic::kCountOnes>},
    {kLong, "numberOfLeadingZeros", "", UnaryOperation<Arithmetic::kCountLeadingZeros>},
    {kLong, "numberOfTrailingZeros", "", UnaryOperation<Arithmetic::kCountTrailingZeros>},
    {kLong, "reverseBytes", "", UnaryOperation<Arithmetic::kByteSwap>},
    {kLong, "rotateLeft", "", BinaryOperation<Arithmetic::kRotateLeft>},
    {kLong, "rotateRight", "", BinaryOperation<Arithmetic::kRotateRight>},
    {"jdk/internal/util/Preconditions", "checkIndex", "", CheckIndex},
};

}  // namespace

std::span<const IntrinsicEntry> NumberIntrinsics() { return kEntries; }

}  // namespace coldbrew::hir
