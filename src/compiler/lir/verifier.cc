// Checks what a Builder leaves to its caller: operand types, and that definitions dominate their uses.
#include <algorithm>

#include "compiler/lir/lir.h"

namespace coldbrew::lir {
namespace {

using enum Type;

bool IsInteger(Type type) { return type == kI32 || type == kI64; }
bool IsNumber(Type type) { return IsInteger(type) || IsFloat(type); }
bool IsNarrowInteger(Type type) { return type == kI32 || type == kRef; }

class Verifier {
 public:
  explicit Verifier(const Function& function) : function_(function), block_of_(function.instructions.size()) {
    for (uint32_t i = 0; i < function.blocks.size(); ++i) {
      std::fill(block_of_.begin() + function.blocks[i].begin, block_of_.begin() + function.blocks[i].end, i);
    }
    FindDominators();
  }

  Result<> Run() const {
    for (uint32_t at = function_.blocks[0].begin; at < function_.instructions.size(); ++at) {
      const Instruction& instruction = function_.instructions[at];
      const char* problem = !HasRightTypes(instruction) ? "has operands of the wrong type"
                            : !IsDominated(at)          ? "uses a value that does not dominate it"
                                                        : nullptr;
      if (problem == nullptr) continue;
      return Fail("instruction {} of b{} (v{}) {}, in\n{}", at - function_.blocks[block_of_[at]].begin + 1,
                  block_of_[at], at, problem, Print(function_));
    }
    return {};
  }

 private:
  void FindDominators() {
    constexpr uint32_t kUnknown = UINT32_MAX;
    dominators_.assign(function_.blocks.size(), kUnknown);
    dominators_[0] = 0;
    for (bool changed = true; changed;) {
      changed = false;
      for (uint32_t i = 1; i < dominators_.size(); ++i) {
        uint32_t common = kUnknown;
        for (BlockId from : function_.predecessors(function_.blocks[i])) {
          uint32_t other = Index(from);
          if (dominators_[other] == kUnknown) continue;
          if (common == kUnknown) common = other;
          while (common != other) {
            uint32_t& later = common > other ? common : other;
            later = dominators_[later];
          }
        }
        changed |= dominators_[i] != common;
        dominators_[i] = common;
      }
    }
  }

  bool IsDominated(uint32_t at) const {
    const Instruction& instruction = function_.instructions[at];
    const auto operands = function_.operands(instruction);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i] == Value::kNone) continue;
      uint32_t block = block_of_[at];
      if (instruction.op == Op::kPhi) {
        block = Index(function_.predecessors(function_.blocks[block])[i]);
      } else if (Index(operands[i]) >= at) {
        return false;
      }
      const uint32_t home = block_of_[Index(operands[i])];
      while (block > home) block = dominators_[block];
      if (block != home) return false;
    }
    return true;
  }

  Type OperandType(const Instruction& instruction, size_t number) const {
    const auto operands = function_.operands(instruction);
    return number < operands.size() && operands[number] != Value::kNone ? function_[operands[number]].type : kVoid;
  }

  bool IsRightAccess(const Instruction& access) const {
    const Type reference = OperandType(access, 1);
    const Type index = OperandType(access, 2);
    if (OperandType(access, 0) != (access.base == Base::kPointer ? kI64 : kVoid)) return false;
    if (reference != kVoid && (reference != kRef || access.base != Base::kCage)) return false;
    if ((index != kVoid && !IsInteger(index)) || access.scale_log2 > 3) return false;
    const Type data = access.op == Op::kStore ? OperandType(access, 3) : access.type;
    if (data == kVoid || (access.width != Width::kFull && data != kI32)) return false;
    if (access.op == Op::kLoad) return access.order != Order::kRelease;
    if (access.op == Op::kStore) return access.order != Order::kAcquire;
    return access.op == Op::kAddressOf || (!IsFloat(data) && OperandType(access, 3) == data);
  }

  bool IsRightCall(const Instruction& call) const {
    if (IsInteger(OperandType(call, 0)) != (call.call_kind == CallKind::kIndirect)) return false;
    for (size_t i = kCallOperands; i < call.operand_count; ++i) {
      if (OperandType(call, i) == kVoid) return false;
    }
    return !IsFloat(OperandType(call, 1));
  }

  bool HasRightTypes(const Instruction& instruction) const {
    const Op op = instruction.op;
    const Type result = instruction.type;
    const Type a = OperandType(instruction, 0);
    const Type b = OperandType(instruction, 1);
    const Type c = OperandType(instruction, 2);
    if (HasAddress(op)) return IsRightAccess(instruction);
    if (IsShift(op)) return IsInteger(a) && b == kI32;
    switch (op) {
      case Op::kAdd:
      case Op::kSub:
      case Op::kMul:
      case Op::kDiv:
      case Op::kMin:
      case Op::kMax: return IsNumber(a) && b == a;
      case Op::kRem:
      case Op::kUnsignedDiv:
      case Op::kUnsignedRem:
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor:
      case Op::kAddOverflows:
      case Op::kSubOverflows:
      case Op::kMulOverflows: return IsInteger(a) && b == a;
      case Op::kMulHigh:
      case Op::kUnsignedMulHigh: return a == kI64 && b == a;
      case Op::kCompare: return a != kVoid && b == a;
      case Op::kNegate:
      case Op::kAbs: return IsNumber(a) && b == kVoid;
      case Op::kCountLeadingZeros:
      case Op::kCountTrailingZeros:
      case Op::kCountOnes:
      case Op::kByteSwap:
      case Op::kSignExtend8:
      case Op::kSignExtend16: return IsInteger(a) && b == kVoid;
      case Op::kSqrt:
      case Op::kFloor:
      case Op::kCeil:
      case Op::kRoundToEven: return IsFloat(a) && b == kVoid;
      case Op::kSignExtend: return a == kI32 && result == kI64;
      case Op::kZeroExtend: return IsNarrowInteger(a) && result == kI64;
      case Op::kTruncate: return a == kI64 && IsNarrowInteger(result);
      case Op::kIntToFloat: return IsInteger(a) && IsFloat(result);
      case Op::kFloatToInt: return IsFloat(a) && IsInteger(result);
      case Op::kFloatToFloat: return IsFloat(a) && IsFloat(result) && a != result;
      case Op::kBitcast: return a != kVoid && result != kVoid && Is64Bit(a) == Is64Bit(result);
      case Op::kSelect: return a == kI32 && b != kVoid && c == b;
      case Op::kFusedMultiplyAdd: return IsFloat(a) && b == a && c == a;
      case Op::kFence: return instruction.order >= Order::kAcquire;
      case Op::kKeepAlive: return a == kRef || IsInteger(a);
      case Op::kCall: return IsRightCall(instruction);
      case Op::kPhi:
        for (size_t i = 0; i < instruction.operand_count; ++i) {
          if (OperandType(instruction, i) != result) return false;
        }
        return true;
      case Op::kBranch:
      case Op::kSwitch: return a == kI32;
      case Op::kReturn: return a == function_.result_type;
      default: return !IsLeaf(op) && instruction.operand_count == 0;
    }
  }

  const Function& function_;
  std::vector<uint32_t> block_of_;  // Leaves count as the entry's.
  std::vector<uint32_t> dominators_;
};

}  // namespace

Result<> Verify(const Function& function) { return Verifier(function).Run(); }

}  // namespace coldbrew::lir
