// The low-level IR: SSA over machine types, the input of both back ends. It knows the cage, but nothing of Java.
// A Function is made by a Builder and never changes afterwards.
#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"

namespace coldbrew::lir {

// A kRef is 32 bits in memory and zero-extended in registers. Booleans are kI32 values.
enum class Type : uint8_t { kVoid, kI32, kI64, kF32, kF64, kRef };

constexpr bool IsFloat(Type type) { return type == Type::kF32 || type == Type::kF64; }
constexpr bool Is64Bit(Type type) { return type == Type::kI64 || type == Type::kF64; }

enum class Value : uint32_t { kNone = UINT32_MAX };
enum class BlockId : uint32_t { kEntry = 0, kNone = UINT32_MAX };
// An index into a list that the function's maker keeps, and resolves to 32-bit numbers when the code is placed.
enum class Symbol : uint32_t { kNone = UINT32_MAX };

constexpr uint32_t Index(Value value) { return static_cast<uint32_t>(value); }
constexpr uint32_t Index(BlockId block) { return static_cast<uint32_t>(block); }
constexpr uint32_t Index(Symbol symbol) { return static_cast<uint32_t>(symbol); }

// Calls with this site are left out of the unit's table of return addresses.
inline constexpr uint32_t kNoSite = UINT32_MAX;

// clang-format off
#define CB_LIR_OPS(X)                                                                                                  \
  /* Leaves belong to no block and may be used anywhere. */                                                            \
  X(Parameter) X(Constant) X(Symbol) X(Thread) X(Cage)                                                                 \
  /* Binary, on integers and floats. Integers wrap, and so does MIN / -1; an integer divisor must not be zero. */      \
  /* Min and Max are signed; on floats they propagate NaN and put -0 below +0. */                                      \
  X(Add) X(Sub) X(Mul) X(Div) X(Min) X(Max)                                                                            \
  /* Binary, on integers. The high half of a product exists for kI64 only. */                                          \
  X(Rem) X(UnsignedDiv) X(UnsignedRem) X(MulHigh) X(UnsignedMulHigh) X(And) X(Or) X(Xor)                               \
  /* The count is a kI32, taken modulo the width. */                                                                   \
  X(ShiftLeft) X(ShiftRight) X(UnsignedShiftRight) X(RotateLeft) X(RotateRight)                                        \
  /* Binary, giving 0 or 1. Overflow is signed. */                                                                     \
  X(Compare) X(AddOverflows) X(SubOverflows) X(MulOverflows)                                                           \
  /* Unary, giving the operand's type: any number; then integers; then floats. */                                      \
  X(Negate) X(Abs)                                                                                                     \
  X(CountLeadingZeros) X(CountTrailingZeros) X(CountOnes) X(ByteSwap) X(SignExtend8) X(SignExtend16)                   \
  X(Sqrt) X(Floor) X(Ceil) X(RoundToEven)                                                                              \
  /* Conversions. SignExtend: kI32 to kI64. ZeroExtend: kI32 or kRef to kI64. Truncate: kI64 to kI32 or kRef. */       \
  /* FloatToInt saturates and takes NaN to 0. Bitcast: between any two types of one size. */                           \
  X(SignExtend) X(ZeroExtend) X(Truncate) X(IntToFloat) X(FloatToInt) X(FloatToFloat) X(Bitcast)                       \
  /* Ternary. FusedMultiplyAdd needs Target::has_fma(). */                                                             \
  X(Select) X(FusedMultiplyAdd)                                                                                        \
  /* Memory. Operands are the address's pointer, reference and index (each may be kNone), then the data. */            \
  X(AddressOf) X(Load) X(Store) X(CompareAndSwap) X(Exchange) X(FetchAdd)                                              \
  X(StackPointer) X(FramePointer) X(StackBuffer) X(Fence) X(KeepAlive) X(SpinHint)                                     \
  /* Operands are the target and the hidden argument (each may be kNone), then the arguments. */                       \
  X(Call)                                                                                                              \
  /* One operand for each predecessor. */                                                                              \
  X(Phi)                                                                                                               \
  X(Jump) X(Branch) X(Switch) X(Return) X(Unreachable)
// clang-format on

enum class Op : uint8_t {
#define CB_LIR_ENUMERATOR(name) k##name,
  CB_LIR_OPS(CB_LIR_ENUMERATOR)
#undef CB_LIR_ENUMERATOR
};

constexpr bool IsLeaf(Op op) { return op <= Op::kCage; }
// Whether the result depends on the operands alone.
constexpr bool IsPure(Op op) { return op <= Op::kAddressOf; }
constexpr bool HasAddress(Op op) { return op >= Op::kAddressOf && op <= Op::kFetchAdd; }
constexpr bool IsCommutative(Op op) {
  return op == Op::kAdd || op == Op::kMul || op == Op::kAnd || op == Op::kOr || op == Op::kXor;
}
constexpr bool IsShift(Op op) { return op >= Op::kShiftLeft && op <= Op::kRotateRight; }
constexpr bool IsTest(Op op) { return op >= Op::kCompare && op <= Op::kMulOverflows; }
constexpr bool IsTerminator(Op op) { return op >= Op::kJump; }

// On floats, kNotEqual and the four unsigned conditions also hold if either side is NaN; the others then do not.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterEqual,
  kGreater,
  kLessEqual,
  kBelow,
  kAboveEqual,
  kAbove,
  kBelowEqual,
};

// The condition that holds exactly when `condition` does not, on operands of `type`.
Condition Negated(Condition condition, Type type);
// The condition that gives the same answer with the operands exchanged.
Condition Swapped(Condition condition);

// The size of a memory access. Narrow accesses carry kI32 values.
enum class Width : uint8_t { kFull, kI8, kU8, kI16, kU16 };

enum class Order : uint8_t {
  kPlain,
  // A load of memory that no call, fence or other thread changes. Stores that may alias it still stay in order with it,
  // so it may read what this function has just initialised.
  kInvariant,
  // Is neither removed nor hoisted out of a loop, but orders nothing else. For polls.
  kRelaxed,
  kAcquire,
  kRelease,
  kVolatile,
};

// Accesses in different alias classes never overlap, except that kAnyAlias overlaps all.
using AliasClass = uint16_t;
inline constexpr AliasClass kAnyAlias = 0;

enum class Base : uint8_t { kCage, kThread, kPointer };

enum class CallKind : uint8_t { kDirect, kIndirect, kThreadTable };

enum class Effects : uint8_t {
  kAny,   // May collect garbage, and read and write memory.
  kLeaf,  // May read and write memory.
  kPure,  // Computes its result from its arguments.
};

inline constexpr uint32_t kAddressOperands = 3;
inline constexpr uint32_t kCallOperands = 2;

// Fields that an operation does not use keep their defaults, so that the bytes can be compared and hashed.
struct Instruction {
  Op op{};
  Type type{};
  Condition condition{};
  Width width{};
  Order order{};
  Base base{};
  uint8_t scale_log2 = 0;
  CallKind call_kind{};
  Effects effects{};
  uint8_t unused = 0;
  AliasClass alias = kAnyAlias;
  Symbol symbol = Symbol::kNone;
  uint32_t first_operand = 0;
  uint32_t operand_count = 0;
  // A constant's bits (sign-extended for 32-bit types), a parameter's number, a displacement or a buffer's size.
  // A call keeps its site in the low half and its offset from the thread in the high half.
  int64_t immediate = 0;

  uint32_t site() const { return static_cast<uint32_t>(immediate); }
  int32_t table_offset() const { return static_cast<int32_t>(immediate >> 32); }
};
static_assert(sizeof(Instruction) == 32);

// Whether the instruction must run, in its place, even if nothing uses its value.
constexpr bool HasEffects(const Instruction& instruction) {
  if (instruction.op == Op::kLoad) return instruction.order > Order::kInvariant;
  if (instruction.op == Op::kCall) return instruction.effects != Effects::kPure;
  return !IsPure(instruction.op) && instruction.op != Op::kPhi &&
         !(instruction.op >= Op::kStackPointer && instruction.op <= Op::kStackBuffer);
}

// A branch has its true edge first. A switch has its default edge first, then its cases in ascending order.
struct Edge {
  BlockId target;
  uint32_t weight = 1;
  int32_t key = 0;
};

struct Block {
  uint32_t begin = 0;  // Phis come first, and the terminator last.
  uint32_t end = 0;
  uint32_t first_edge = 0;
  uint32_t edge_count = 0;
  uint32_t first_predecessor = 0;
  uint32_t predecessor_count = 0;  // A block is listed once, however many of its edges come here.
  float frequency = 0;             // Estimated executions per call.
  uint16_t loop_depth = 0;
  bool cold = false;
  bool loop_header = false;
};

// Values are numbered in order: parameters, the other leaves, then block after block. Blocks are in the order in which
// their code should lie, cold ones last. Every block is reachable and comes after its dominators.
struct Function {
  Type result_type = Type::kVoid;
  std::vector<Type> parameter_types;
  std::vector<Instruction> instructions;
  std::vector<Value> operand_pool;
  std::vector<Block> blocks;
  std::vector<Edge> edge_pool;
  std::vector<BlockId> predecessor_pool;

  const Instruction& operator[](Value value) const { return instructions[Index(value)]; }
  const Block& operator[](BlockId block) const { return blocks[Index(block)]; }
  std::span<const Value> operands(const Instruction& instruction) const {
    return {operand_pool.data() + instruction.first_operand, instruction.operand_count};
  }
  std::span<const Edge> edges(const Block& block) const {
    return {edge_pool.data() + block.first_edge, block.edge_count};
  }
  std::span<const BlockId> predecessors(const Block& block) const {
    return {predecessor_pool.data() + block.first_predecessor, block.predecessor_count};
  }
};

std::string Print(const Function& function);
// Checks operand types, and that definitions dominate their uses.
Result<> Verify(const Function& function);
// The same in every process for functions that were built alike.
uint64_t ContentHash(const Function& function, uint64_t seed = 0);

}  // namespace coldbrew::lir
