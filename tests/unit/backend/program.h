// Random programs over mutable variables. They are evaluated directly and also built as LIR, so a comparison covers the
// builder's simplifications as well as the back ends.
#pragma once
#include <vector>

#include "compiler/lir/builder.h"
#include "compiler/lir/target.h"

namespace coldbrew::backend::test {

using namespace lir;

// The cage and the thread each begin with regions of data, one for each alias class. Region 0 is never written.
inline constexpr uint32_t kRegionSize = 256;
inline constexpr uint32_t kRegionCount = 4;
inline constexpr uint32_t kDataSize = kRegionSize * kRegionCount;
// The thread holds the callee's address after its data, and the cage has a jump to it.
inline constexpr int32_t kCalleeSlot = kDataSize;
inline constexpr uint32_t kCalleeOffset = 0x1000;
inline constexpr uint32_t kBufferSize = 32;

// A kParameter reads variable `immediate`. A kPhi is a Select made of branches. Inputs are laid out as in LIR, with a
// kVoid node for each that is absent; Base::kPointer without a pointer means the stack buffer.
struct Node {
  Instruction what;
  std::vector<Node> inputs = {};
};

// Stands for a Select that tests its one input against itself.
inline constexpr Op kZeroIfNan = Op::kUnreachable;

struct Statement {
  uint32_t variable;  // Ignored if the node is kVoid.
  Node node;
};

struct ProgramBlock {
  bool cold = false;
  std::vector<Statement> statements;
  Node terminator;
  std::vector<Edge> edges;
};

struct Signature {
  Type result;
  Effects effects;
  bool has_hidden;
  std::vector<Type> arguments;
};

struct Program {
  std::vector<Type> variables;
  uint32_t parameter_count = 0;  // The first variables. The others start at zero.
  Type result_type = Type::kVoid;
  std::vector<ProgramBlock> blocks;
  std::vector<uint32_t> symbols;
  std::vector<Signature> sites;
};

// Values are bits, zero-extended to 64.
struct Input {
  std::vector<uint64_t> arguments;
  std::vector<uint8_t> cage;
  std::vector<uint8_t> thread;
};

struct Outcome {
  uint64_t result = 0;
  std::vector<uint8_t> cage;
  std::vector<uint8_t> thread;
  friend bool operator==(const Outcome&, const Outcome&) = default;
};

constexpr uint64_t Cut(uint64_t bits, Type type) {
  return type == Type::kVoid ? 0 : Is64Bit(type) ? bits : static_cast<uint32_t>(bits);
}

Program RandomProgram(uint64_t seed, Target target);
Input RandomInput(const Program& program, uint64_t seed);
Function Build(const Program& program);
Outcome Evaluate(const Program& program, const Input& input);
// What every call does: it mixes its arguments, the hidden one first, into its result and, unless pure, into memory.
uint64_t SimulateCall(const Signature& signature, std::span<const uint64_t> arguments, uint8_t* cage);

}  // namespace coldbrew::backend::test
