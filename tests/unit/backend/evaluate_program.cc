// The reference for what each operation means.
#include <bit>
#include <cmath>
#include <limits>

#include "base/bits.h"
#include "base/check.h"
#include "program.h"

namespace coldbrew::backend::test {
namespace {

using enum Op;

template <typename T>
bool Holds(Condition condition, T a, T b) {
  const bool results[] = {a == b, a != b, a<b, a >= b, a> b, a <= b};
  if (condition < Condition::kBelow) return results[static_cast<int>(condition)];
  const auto ordered = static_cast<Condition>(static_cast<int>(condition) - 4);
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(a) || std::isnan(b) || Holds(ordered, a, b);
  } else {
    return Holds<std::make_unsigned_t<T>>(ordered, a, b);
  }
}

template <typename Signed>
uint64_t OnIntegers(const Instruction& what, uint64_t left, uint64_t right) {
  using Unsigned = std::make_unsigned_t<Signed>;
  const Signed a = left, b = right;
  const Unsigned x = left, y = right;
  const int count = right % (8 * sizeof a);
  Signed ignored;
  switch (what.op) {
    case kAdd: return x + y;
    case kSub: return x - y;
    case kMul: return x * y;
    case kDiv: return b == -1 ? -x : a / b;
    case kRem: return b == -1 ? 0 : a % b;
    case kMin: return a < b ? a : b;
    case kMax: return a > b ? a : b;
    case kUnsignedDiv: return x / y;
    case kUnsignedRem: return x % y;
    case kMulHigh: return static_cast<__int128>(a) * b >> 64;
    case kUnsignedMulHigh: return static_cast<unsigned __int128>(x) * y >> 64;
    case kAnd: return x & y;
    case kOr: return x | y;
    case kXor: return x ^ y;
    case kShiftLeft: return x << count;
    case kShiftRight: return a >> count;
    case kUnsignedShiftRight: return x >> count;
    case kRotateLeft: return std::rotl(x, count);
    case kRotateRight: return std::rotr(x, count);
    case kCompare: return Holds(what.condition, a, b);
    case kAddOverflows: return __builtin_add_overflow(a, b, &ignored);
    case kSubOverflows: return __builtin_sub_overflow(a, b, &ignored);
    case kMulOverflows: return __builtin_mul_overflow(a, b, &ignored);
    case kNegate: return -x;
    case kAbs: return a < 0 ? -x : x;
    case kCountLeadingZeros: return std::countl_zero(x);
    case kCountTrailingZeros: return std::countr_zero(x);
    case kCountOnes: return std::popcount(x);
    case kByteSwap: return std::byteswap(x);
    case kSignExtend8: return static_cast<int8_t>(a);
    case kSignExtend16: return static_cast<int16_t>(a);
    case kSignExtend: return int64_t{a};
    case kZeroExtend:
    case kTruncate:
    case kBitcast: return x;
    case kIntToFloat:
      return what.type == Type::kF64 ? std::bit_cast<uint64_t>(static_cast<double>(a))
                                     : std::bit_cast<uint32_t>(static_cast<float>(a));
    default: Fatal("no integer operation {}", static_cast<int>(what.op));
  }
}

template <typename Integer>
Integer Saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (value != value) return 0;
  if (value >= -static_cast<double>(Limits::min())) return Limits::max();
  return value <= Limits::min() ? Limits::min() : static_cast<Integer>(value);
}

template <typename Float, typename Bits>
uint64_t OnFloats(const Instruction& what, Bits x, Bits y, Bits z) {
  const Float a = std::bit_cast<Float>(x), b = std::bit_cast<Float>(y);
  auto bits = [](Float value) { return std::bit_cast<Bits>(value); };
  switch (what.op) {
    case kAdd: return bits(a + b);
    case kSub: return bits(a - b);
    case kMul: return bits(a * b);
    case kDiv: return bits(a / b);
    case kMin: return std::isnan(a) ? x : a == b ? x | y : a < b ? x : y;
    case kMax: return std::isnan(a) ? x : a == b ? x & y : a > b ? x : y;
    case kCompare: return Holds(what.condition, a, b);
    case kNegate: return bits(-a);
    case kAbs: return bits(std::fabs(a));
    case kSqrt: return bits(std::sqrt(a));
    case kFloor: return bits(std::floor(a));
    case kCeil: return bits(std::ceil(a));
    case kRoundToEven: return bits(std::nearbyint(a));
    case kFusedMultiplyAdd: return bits(std::fma(a, b, std::bit_cast<Float>(z)));
    case kFloatToInt: return what.type == Type::kI64 ? Saturate<int64_t>(a) : Saturate<int32_t>(a);
    case kFloatToFloat:
      return what.type == Type::kF64 ? std::bit_cast<uint64_t>(double{a})
                                     : std::bit_cast<uint32_t>(static_cast<float>(a));
    case kBitcast: return x;
    case kZeroIfNan: return std::isnan(a) ? 0 : x;
    default: Fatal("no float operation {}", static_cast<int>(what.op));
  }
}

class Evaluator {
 public:
  Evaluator(const Program& program, const Input& input)
      : program_(program), variables_(input.arguments), outcome_{0, input.cage, input.thread} {
    variables_.resize(program.variables.size());
  }

  Outcome Run() {
    for (const ProgramBlock* block = &program_.blocks[0];;) {
      for (const Statement& statement : block->statements) {
        const uint64_t value = ValueOf(statement.node);
        if (statement.node.what.type != Type::kVoid) variables_[statement.variable] = value;
      }
      const Op op = block->terminator.what.op;
      outcome_.result = block->terminator.inputs.empty() ? 0 : ValueOf(block->terminator.inputs[0]);
      if (op == kReturn) return outcome_;
      size_t taken = op == kBranch && outcome_.result == 0;
      for (size_t i = 1; op == kSwitch && i < block->edges.size(); ++i) {
        if (block->edges[i].key == static_cast<int32_t>(outcome_.result)) taken = i;
      }
      block = &program_.blocks[Index(block->edges[taken].target)];
    }
  }

 private:
  uint64_t ValueOf(const Node& node) { return Cut(Compute(node), node.what.type); }

  // Pointers are modelled as offsets from the cage.
  uint64_t Access(const Node& node, std::span<const uint64_t> in) {
    const Instruction& what = node.what;
    const uint64_t symbol = what.symbol == Symbol::kNone ? 0 : program_.symbols[Index(what.symbol)];
    const uint64_t offset = in[0] + 8 * in[1] + (in[2] << what.scale_log2) + symbol + what.immediate;
    if (what.op == kAddressOf || offset == kCalleeSlot) return offset;
    const bool in_buffer = what.base == Base::kPointer && node.inputs[0].what.type == Type::kVoid;
    uint8_t* address = (in_buffer                    ? buffer_
                        : what.base == Base::kThread ? outcome_.thread.data()
                                                     : outcome_.cage.data()) +
                       offset;
    const Type type = what.op == kStore ? node.inputs[3].what.type : what.type;
    const size_t size = what.width == Width::kFull ? (Is64Bit(type) ? 8 : 4) : what.width >= Width::kI16 ? 2 : 1;
    uint64_t old = 0;
    std::memcpy(&old, address, size);
    uint64_t stored = what.op == kFetchAdd ? old + in[3] : in[3];
    if (what.op == kCompareAndSwap) stored = std::memcmp(&old, &in[3], size) == 0 ? in[4] : old;
    if (what.op != kLoad) std::memcpy(address, &stored, size);
    if (what.width == Width::kI8) return static_cast<int8_t>(old);
    return what.width == Width::kI16 ? static_cast<int16_t>(old) : old;
  }

  uint64_t Compute(const Node& node) {
    const Instruction& what = node.what;
    if (what.op == kPhi) return ValueOf(node.inputs[ValueOf(node.inputs[0]) != 0 ? 1 : 2]);
    std::vector<uint64_t> in(std::max<size_t>(node.inputs.size(), 4));
    for (size_t i = 0; i < node.inputs.size(); ++i) in[i] = ValueOf(node.inputs[i]);
    if (HasAddress(what.op)) return Access(node, in);
    switch (what.op) {
      case kParameter: return variables_[what.immediate];
      case kConstant: return what.immediate;
      case kSymbol: return program_.symbols[Index(what.symbol)];
      case kSelect: return in[0] != 0 ? in[1] : in[2];
      case kCage:
      case kFence:
      case kSpinHint:
      case kKeepAlive: return 0;
      case kCall:
        return SimulateCall(program_.sites[what.site()], std::span(in).subspan(1, node.inputs.size() - 1),
                            outcome_.cage.data());
      default: break;
    }
    switch (node.inputs[0].what.type) {
      case Type::kF32: return OnFloats<float, uint32_t>(what, in[0], in[1], in[2]);
      case Type::kF64: return OnFloats<double, uint64_t>(what, in[0], in[1], in[2]);
      case Type::kI64: return OnIntegers<int64_t>(what, in[0], in[1]);
      default: return OnIntegers<int32_t>(what, in[0], in[1]);
    }
  }

  const Program& program_;
  std::vector<uint64_t> variables_;
  Outcome outcome_;
  uint8_t buffer_[kBufferSize] = {};
};

}  // namespace

uint64_t SimulateCall(const Signature& signature, std::span<const uint64_t> arguments, uint8_t* cage) {
  uint8_t* state = cage + kRegionSize;
  uint64_t mixed = signature.effects == Effects::kPure ? 1 : LoadUnaligned<uint64_t>(state);
  for (uint64_t argument : arguments) mixed = std::rotl((mixed + argument + 1) * 0x9e3779b97f4a7c15, 29);
  if (signature.effects != Effects::kPure) StoreUnaligned(state, mixed);
  return Cut(mixed, signature.result);
}

Outcome Evaluate(const Program& program, const Input& input) { return Evaluator(program, input).Run(); }

}  // namespace coldbrew::backend::test
