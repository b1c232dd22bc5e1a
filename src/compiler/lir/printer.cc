// The text form of LIR, for dumps and error messages.
#include "compiler/lir/lir.h"

namespace coldbrew::lir {
namespace {

constexpr const char* kOpNames[] = {
#define CB_LIR_NAME(name) #name,
    CB_LIR_OPS(CB_LIR_NAME)
#undef CB_LIR_NAME
};
constexpr const char* kTypeNames[] = {"void", "i32", "i64", "f32", "f64", "ref"};
constexpr const char* kConditionNames[] = {"eq", "ne",    "lt",       "ge",    "gt",
                                           "le", "below", "above_eq", "above", "below_eq"};
constexpr const char* kWidthNames[] = {"", " i8", " u8", " i16", " u16"};
constexpr const char* kOrderNames[] = {"", " invariant", " relaxed", " acquire", " release", " volatile"};
constexpr const char* kEffectNames[] = {"", " leaf", " pure"};

template <typename Enum>
const char* NameIn(std::span<const char* const> names, Enum value) {
  return names[static_cast<size_t>(value)];
}

std::string Name(const Function& function, Value value) {
  if (value == Value::kNone) return "none";
  const Instruction& leaf = function[value];
  switch (leaf.op) {
    case Op::kSymbol: return fmt::format("${}", Index(leaf.symbol));
    case Op::kThread: return "thread";
    case Op::kCage: return "cage";
    case Op::kConstant: break;
    default: return fmt::format("v{}", Index(value));
  }
  if (leaf.type == Type::kF64) return fmt::format("{}d", __builtin_bit_cast(double, leaf.immediate));
  if (leaf.type == Type::kF32)
    return fmt::format("{}f", __builtin_bit_cast(float, static_cast<int32_t>(leaf.immediate)));
  return fmt::format("{}{}", leaf.immediate, leaf.type == Type::kI64 ? "L" : leaf.type == Type::kRef ? "r" : "");
}

std::string DescribeAddress(const Function& function, const Instruction& access) {
  const auto operands = function.operands(access);
  std::string text = access.base == Base::kCage     ? "cage"
                     : access.base == Base::kThread ? "thread"
                                                    : Name(function, operands[0]);
  if (operands[1] != Value::kNone) text += fmt::format(" + {}*8", Name(function, operands[1]));
  if (operands[2] != Value::kNone) text += fmt::format(" + {}*{}", Name(function, operands[2]), 1 << access.scale_log2);
  if (access.symbol != Symbol::kNone) text += fmt::format(" + ${}", Index(access.symbol));
  if (access.immediate != 0) text += fmt::format(" + {}", access.immediate);
  return fmt::format(" [{}]", text) + (access.alias == kAnyAlias ? "" : fmt::format(" alias={}", access.alias));
}

std::string DescribeCallee(const Function& function, const Instruction& call) {
  const auto operands = function.operands(call);
  std::string text = NameIn(kEffectNames, call.effects);
  if (call.call_kind == CallKind::kDirect) text += fmt::format(" ${}", Index(call.symbol));
  if (call.call_kind == CallKind::kIndirect) text += " *" + Name(function, operands[0]);
  if (call.call_kind == CallKind::kThreadTable) text += fmt::format(" *[thread + {}]", call.table_offset());
  if (operands[1] != Value::kNone) text += " hidden=" + Name(function, operands[1]);
  if (call.site() != kNoSite) text += fmt::format(" site={}", call.site());
  return text;
}

std::string Describe(const Function& function, const Block& block, Value value) {
  const Instruction& instruction = function[value];
  std::string text;
  if (instruction.type != Type::kVoid)
    text = fmt::format("v{}: {} = ", Index(value), NameIn(kTypeNames, instruction.type));
  text += fmt::format("{}{}{}", NameIn(kOpNames, instruction.op), NameIn(kWidthNames, instruction.width),
                      NameIn(kOrderNames, instruction.order));
  auto operands = function.operands(instruction);
  if (instruction.op == Op::kCompare) text += fmt::format(" {}", NameIn(kConditionNames, instruction.condition));
  if (instruction.op == Op::kStackBuffer) text += fmt::format(" {}", instruction.immediate);
  if (HasAddress(instruction.op)) {
    text += DescribeAddress(function, instruction);
    operands = operands.subspan(kAddressOperands);
  } else if (instruction.op == Op::kCall) {
    text += DescribeCallee(function, instruction);
    operands = operands.subspan(kCallOperands);
  }
  for (size_t i = 0; i < operands.size(); ++i) text += (i == 0 ? " " : ", ") + Name(function, operands[i]);
  if (!IsTerminator(instruction.op)) return text;
  const auto edges = function.edges(block);
  for (size_t i = 0; i < edges.size(); ++i) {
    text += i == 0 ? " -> " : ", ";
    if (instruction.op == Op::kSwitch && i != 0) text += fmt::format("{}: ", edges[i].key);
    text += fmt::format("b{}", Index(edges[i].target));
    if (edges[i].weight != 1) text += fmt::format(" (weight {})", edges[i].weight);
  }
  return text;
}

}  // namespace

std::string Print(const Function& function) {
  std::string text = "function(";
  for (size_t i = 0; i < function.parameter_types.size(); ++i) {
    text += fmt::format("{}v{}: {}", i == 0 ? "" : ", ", i, NameIn(kTypeNames, function.parameter_types[i]));
  }
  text += fmt::format("): {}\n", NameIn(kTypeNames, function.result_type));
  for (size_t i = 0; i < function.blocks.size(); ++i) {
    const Block& block = function.blocks[i];
    text += fmt::format("b{}:{}{}", i, block.cold ? " cold" : "", block.loop_header ? " loop" : "");
    if (i != 0) text += " from";
    for (BlockId from : function.predecessors(block)) text += fmt::format(" b{}", Index(from));
    text += '\n';
    for (uint32_t at = block.begin; at < block.end; ++at) text += "  " + Describe(function, block, Value{at}) + "\n";
  }
  return text;
}

}  // namespace coldbrew::lir
