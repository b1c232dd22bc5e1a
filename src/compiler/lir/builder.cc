#include "compiler/lir/builder.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/check.h"

namespace coldbrew::lir {
namespace {

constexpr size_t kInitialInstructions = 256;
constexpr size_t kInitialLeafSlots = 64;

size_t HashLeaf(const Instruction& leaf) {
  uint64_t key = leaf.immediate + (uint64_t{Index(leaf.symbol)} << 8) + static_cast<uint64_t>(leaf.type);
  return ((key ^ (key >> 32)) * 0x9e3779b97f4a7c15) >> 32;
}

// 32-bit operands arrive sign-extended, and the caller truncates the result.
std::optional<int64_t> FoldBinary(Op op, Type type, uint64_t left, uint64_t right) {
  const unsigned count = right & (Is64Bit(type) ? 63 : 31);
  switch (op) {
    case Op::kAdd: return left + right;
    case Op::kSub: return left - right;
    case Op::kMul: return left * right;
    case Op::kAnd: return left & right;
    case Op::kOr: return left | right;
    case Op::kXor: return left ^ right;
    case Op::kShiftLeft: return left << count;
    case Op::kShiftRight: return static_cast<int64_t>(left) >> count;
    case Op::kUnsignedShiftRight: return (Is64Bit(type) ? left : static_cast<uint32_t>(left)) >> count;
    default: return std::nullopt;
  }
}

// Sign extension keeps the unsigned order too.
bool Holds(Condition condition, int64_t left, int64_t right) {
  switch (condition) {
    case Condition::kEqual: return left == right;
    case Condition::kLess: return left < right;
    case Condition::kGreater: return left > right;
    case Condition::kBelow: return static_cast<uint64_t>(left) < static_cast<uint64_t>(right);
    case Condition::kAbove: return static_cast<uint64_t>(left) > static_cast<uint64_t>(right);
    default: return !Holds(Negated(condition, Type::kI64), left, right);
  }
}

}  // namespace

Builder::Builder(Type result_type, std::span<const Type> parameter_types)
    : result_type_(result_type),
      parameter_types_(parameter_types.begin(), parameter_types.end()),
      leaf_table_(kInitialLeafSlots, Value::kNone) {
  instructions_.reserve(kInitialInstructions);
  next_.reserve(kInitialInstructions);
  operands_.reserve(2 * kInitialInstructions);
  blocks_.reserve(kInitialInstructions / 4);
  edges_.reserve(kInitialInstructions / 2);
  for (Type type : parameter_types) {
    Create({.op = Op::kParameter, .type = type, .immediate = static_cast<int64_t>(instructions_.size())}, {});
  }
  NewBlock();
}

BlockId Builder::NewBlock(bool cold) {
  blocks_.push_back({.cold = cold});
  return static_cast<BlockId>(blocks_.size() - 1);
}

Value Builder::Create(Instruction instruction, std::span<const Value> operands) {
  instruction.first_operand = operands_.size();
  instruction.operand_count = operands.size();
  for (Value operand : operands) operands_.push_back(operand);
  instructions_.push_back(instruction);
  next_.push_back(Value::kNone);
  return static_cast<Value>(instructions_.size() - 1);
}

Value Builder::Append(const Instruction& instruction, std::span<const Value> operands) {
  CB_CHECK(!is_terminated());
  const Value value = Create(instruction, operands);
  OpenBlock& block = blocks_[Index(current_)];
  (block.last == Value::kNone ? block.first : next_[Index(block.last)]) = value;
  block.last = value;
  return value;
}

Value Builder::Leaf(const Instruction& leaf) {
  auto slot_for = [this](const Instruction& wanted) -> Value& {
    for (size_t i = HashLeaf(wanted);; ++i) {
      Value& slot = leaf_table_[i & (leaf_table_.size() - 1)];
      if (slot == Value::kNone) return slot;
      const Instruction& found = instructions_[Index(slot)];
      if (found.op == wanted.op && found.type == wanted.type && found.immediate == wanted.immediate &&
          found.symbol == wanted.symbol) {
        return slot;
      }
    }
  };
  if (2 * leaf_count_ >= leaf_table_.size()) {
    for (Value old : std::exchange(leaf_table_, std::vector(4 * leaf_table_.size(), Value::kNone))) {
      if (old != Value::kNone) slot_for(instructions_[Index(old)]) = old;
    }
  }
  Value& slot = slot_for(leaf);
  if (slot == Value::kNone) {
    slot = Create(leaf, {});
    ++leaf_count_;
  }
  return slot;
}

Value Builder::Constant(Type type, int64_t bits) {
  return Leaf({.op = Op::kConstant, .type = type, .immediate = Is64Bit(type) ? bits : static_cast<int32_t>(bits)});
}

Value Builder::SymbolValue(Type type, Symbol symbol) {
  return Leaf({.op = Op::kSymbol, .type = type, .symbol = symbol});
}
Value Builder::Thread() { return Leaf({.op = Op::kThread, .type = Type::kI64}); }
Value Builder::Cage() { return Leaf({.op = Op::kCage, .type = Type::kI64}); }

// Null unless `value` is an integer or reference constant. Good until the next instruction is made.
const int64_t* Builder::ConstantBits(Value value) const {
  const Instruction& instruction = instructions_[Index(value)];
  return instruction.op == Op::kConstant && !IsFloat(instruction.type) ? &instruction.immediate : nullptr;
}

Value Builder::OperandOf(Value value, uint32_t number) const {
  return operands_[instructions_[Index(value)].first_operand + number];
}

Value Builder::Unary(Op op, Value operand) { return Append({.op = op, .type = TypeOf(operand)}, {operand}); }

Value Builder::SimplifyBinary(Op op, Value left, Value right) {
  if (!ConstantBits(right)) return Value::kNone;
  const int64_t constant = *ConstantBits(right);
  const Type type = TypeOf(left);
  if (const int64_t* bits = ConstantBits(left)) {
    if (auto folded = FoldBinary(op, type, *bits, constant)) return Constant(type, *folded);
  }
  if (IsShift(op)) return (constant & (Is64Bit(type) ? 63 : 31)) == 0 ? left : Value::kNone;
  switch (op) {
    case Op::kAdd:
    case Op::kOr:
    case Op::kXor: return constant == 0 ? left : Value::kNone;
    case Op::kSub: return Binary(Op::kAdd, left, Constant(type, -static_cast<uint64_t>(constant)));
    case Op::kAnd: return constant == 0 ? right : constant == -1 ? left : Value::kNone;
    case Op::kMul:
      if (constant > 0 && (constant & (constant - 1)) == 0) {
        return Binary(Op::kShiftLeft, left, I32(__builtin_ctzll(constant)));
      }
      return constant == 0 ? right : Value::kNone;
    case Op::kDiv: return constant == 1 ? left : constant == -1 ? Unary(Op::kNegate, left) : Value::kNone;
    case Op::kRem: return constant == 1 || constant == -1 ? Constant(type, 0) : Value::kNone;
    default: return Value::kNone;
  }
}

Value Builder::Binary(Op op, Value left, Value right) {
  if (IsCommutative(op) && ConstantBits(left)) std::swap(left, right);
  if (Value simpler = SimplifyBinary(op, left, right); simpler != Value::kNone) return simpler;
  return Append({.op = op, .type = IsTest(op) ? Type::kI32 : TypeOf(left)}, {left, right});
}

Value Builder::Convert(Op op, Type to, Value operand) {
  const Instruction source = instructions_[Index(operand)];
  if (op == Op::kBitcast && source.type == to) return operand;
  if (source.op == Op::kConstant) {
    if (op == Op::kZeroExtend) return Constant(to, static_cast<uint32_t>(source.immediate));
    if (op == Op::kSignExtend || op == Op::kTruncate || op == Op::kBitcast) return Constant(to, source.immediate);
  }
  if (op == Op::kBitcast && source.op == Op::kSymbol && !IsFloat(to)) return SymbolValue(to, source.symbol);
  const bool undoes = op == Op::kTruncate ? source.op == Op::kSignExtend || source.op == Op::kZeroExtend
                                          : op == Op::kBitcast && source.op == Op::kBitcast;
  if (undoes) return Convert(Op::kBitcast, to, OperandOf(operand, 0));
  return Append({.op = op, .type = to}, {operand});
}

Value Builder::Compare(Condition condition, Value left, Value right) {
  auto is_immediate = [this](Value value) {
    return ConstantBits(value) || instructions_[Index(value)].op == Op::kSymbol;
  };
  if (ConstantBits(left) && ConstantBits(right))
    return I32(Holds(condition, *ConstantBits(left), *ConstantBits(right)));
  if (left == right && !IsFloat(TypeOf(left))) return I32(Holds(condition, 0, 0));
  if (is_immediate(left) && !ConstantBits(right)) {
    std::swap(left, right);
    condition = Swapped(condition);
  }
  if (condition <= Condition::kNotEqual && ConstantBits(right) && *ConstantBits(right) == 0) {
    const Instruction test = instructions_[Index(left)];
    if (IsTest(test.op) && condition == Condition::kNotEqual) return left;
    if (test.op == Op::kCompare) {
      return Compare(Negated(test.condition, TypeOf(OperandOf(left, 0))), OperandOf(left, 0), OperandOf(left, 1));
    }
  }
  return Append({.op = Op::kCompare, .type = Type::kI32, .condition = condition}, {left, right});
}

Value Builder::Select(Value condition, Value if_true, Value if_false) {
  if (const int64_t* bits = ConstantBits(condition)) return *bits != 0 ? if_true : if_false;
  if (if_true == if_false) return if_true;
  if (TypeOf(if_true) == Type::kI32 && ConstantBits(if_true) && ConstantBits(if_false)) {
    const int64_t yes = *ConstantBits(if_true);
    const int64_t no = *ConstantBits(if_false);
    if ((yes | no) == 1) return Compare(yes ? Condition::kNotEqual : Condition::kEqual, condition, I32(0));
  }
  return Append({.op = Op::kSelect, .type = TypeOf(if_true)}, {condition, if_true, if_false});
}

Value Builder::FusedMultiplyAdd(Value left, Value right, Value addend) {
  return Append({.op = Op::kFusedMultiplyAdd, .type = TypeOf(left)}, {left, right, addend});
}

Value Builder::AppendAccess(Op op, Type type, Address address, Access access, std::initializer_list<Value> data) {
  if (address.pointer != Value::kNone && instructions_[Index(address.pointer)].op == Op::kThread) {
    address.base = Base::kThread;
    address.pointer = Value::kNone;
  }
  if (address.index != Value::kNone && ConstantBits(address.index)) {
    constexpr int64_t kFoldLimit = 1 << 24;
    const int64_t index = *ConstantBits(address.index);
    if (index >= 0 && index < kFoldLimit && address.displacement < kFoldLimit) {
      address.displacement += index << address.scale_log2;
      address.index = Value::kNone;
    }
  }
  Value operands[kAddressOperands + 2] = {address.pointer, address.reference, address.index};
  std::copy(data.begin(), data.end(), operands + kAddressOperands);
  return Append({.op = op,
                 .type = type,
                 .width = access.width,
                 .order = op >= Op::kCompareAndSwap ? Order::kVolatile : access.order,
                 .base = address.base,
                 .scale_log2 = address.index == Value::kNone ? uint8_t{0} : address.scale_log2,
                 .alias = access.alias,
                 .symbol = address.symbol,
                 .immediate = address.displacement},
                std::span(operands, kAddressOperands + data.size()));
}

Value Builder::AddressOf(const Address& address) { return AppendAccess(Op::kAddressOf, Type::kI64, address, {}, {}); }

Value Builder::Load(Type type, const Address& address, Access access) {
  return AppendAccess(Op::kLoad, type, address, access, {});
}

void Builder::Store(const Address& address, Value value, Access access) {
  if (access.order == Order::kInvariant) access.order = Order::kPlain;
  AppendAccess(Op::kStore, Type::kVoid, address, access, {value});
}

Value Builder::CompareAndSwap(const Address& address, Value expected, Value desired, Access access) {
  return AppendAccess(Op::kCompareAndSwap, TypeOf(desired), address, access, {expected, desired});
}

Value Builder::Exchange(const Address& address, Value value, Access access) {
  return AppendAccess(Op::kExchange, TypeOf(value), address, access, {value});
}

Value Builder::FetchAdd(const Address& address, Value addend, Access access) {
  return AppendAccess(Op::kFetchAdd, TypeOf(addend), address, access, {addend});
}

void Builder::Fence(Order order) { Append({.op = Op::kFence, .order = order}, {}); }
void Builder::SpinHint() { Append({.op = Op::kSpinHint}, {}); }
void Builder::KeepAlive(Value value) { Append({.op = Op::kKeepAlive}, {value}); }
Value Builder::StackPointer() { return Append({.op = Op::kStackPointer, .type = Type::kI64}, {}); }
Value Builder::FramePointer() { return Append({.op = Op::kFramePointer, .type = Type::kI64}, {}); }

Value Builder::IsStackExhausted(int32_t limit_offset) {
  const Value top = StackPointer();
  return Compare(Condition::kBelow, top, Load(Type::kI64, Address::InThread(limit_offset), {.order = Order::kRelaxed}));
}

Value Builder::StackBuffer(uint32_t size) {
  return Append({.op = Op::kStackBuffer, .type = Type::kI64, .immediate = size}, {});
}

Value Builder::AppendCall(Instruction call, Value target, Value hidden, std::span<const Value> arguments,
                          CallInfo info) {
  call.op = Op::kCall;
  call.type = info.result;
  call.effects = info.effects;
  call.immediate |= info.site;
  const Value value = Append(call, {target, hidden});
  operands_.insert(operands_.end(), arguments.begin(), arguments.end());
  instructions_.back().operand_count += arguments.size();
  return value;
}

Value Builder::CallDirect(Symbol code, std::span<const Value> arguments, CallInfo info) {
  return AppendCall({.call_kind = CallKind::kDirect, .symbol = code}, Value::kNone, Value::kNone, arguments, info);
}

Value Builder::CallIndirect(Value target, Value hidden, std::span<const Value> arguments, CallInfo info) {
  return AppendCall({.call_kind = CallKind::kIndirect}, target, hidden, arguments, info);
}

Value Builder::CallRuntime(int32_t offset, std::span<const Value> arguments, CallInfo info) {
  return AppendCall({.call_kind = CallKind::kThreadTable, .immediate = int64_t{offset} << 32}, Value::kNone,
                    Value::kNone, arguments, info);
}

Value Builder::Phi(BlockId block, Type type) {
  const Value phi = Create({.op = Op::kPhi, .type = type}, {});
  instructions_.back().first_operand = kNoInput;
  next_.back() = std::exchange(blocks_[Index(block)].first_phi, phi);
  return phi;
}

void Builder::AddPhiInput(Value phi, BlockId from, Value input) {
  CB_CHECK(input != Value::kNone);
  phi_inputs_.push_back({from, input, std::exchange(instructions_[Index(phi)].first_operand, phi_inputs_.size())});
}

Value Builder::InputFrom(Value phi, BlockId from) const {
  for (uint32_t i = instructions_[Index(phi)].first_operand; i != kNoInput; i = phi_inputs_[i].next) {
    if (phi_inputs_[i].from == from) return phi_inputs_[i].input;
  }
  return Value::kNone;
}

std::span<Edge> Builder::EdgesOf(BlockId block) {
  return {edges_.data() + blocks_[Index(block)].first_edge, blocks_[Index(block)].edge_count};
}

void Builder::Terminate(Op op, Value operand, std::initializer_list<Edge> edges) {
  CB_CHECK(!is_terminated());
  OpenBlock& block = blocks_[Index(current_)];
  block.terminator = Create({.op = op}, std::span(&operand, operand == Value::kNone ? 0 : 1));
  block.first_edge = edges_.size();
  block.edge_count = edges.size();
  for (const Edge& edge : edges) edges_.push_back(edge);
}

void Builder::Jump(BlockId target) { Terminate(Op::kJump, Value::kNone, {{target}}); }

void Builder::Branch(Value condition, BlockId if_true, BlockId if_false, uint32_t true_weight, uint32_t false_weight) {
  if (const int64_t* bits = ConstantBits(condition)) return Jump(*bits != 0 ? if_true : if_false);
  Terminate(Op::kBranch, condition, {{if_true, true_weight}, {if_false, false_weight}});
}

void Builder::Switch(Value key, Edge otherwise, std::span<const Edge> cases) {
  if (const int64_t* bits = ConstantBits(key)) {
    auto found = std::find_if(cases.begin(), cases.end(), [&](const Edge& edge) { return edge.key == *bits; });
    return Jump(found == cases.end() ? otherwise.target : found->target);
  }
  Terminate(Op::kSwitch, key, {{otherwise.target, otherwise.weight}});
  edges_.insert(edges_.end(), cases.begin(), cases.end());
  std::sort(edges_.end() - cases.size(), edges_.end(), [](const Edge& a, const Edge& b) { return a.key < b.key; });
  blocks_[Index(current_)].edge_count += cases.size();
}

void Builder::Return(Value value) { Terminate(Op::kReturn, value, {}); }
void Builder::Unreachable() { Terminate(Op::kUnreachable, Value::kNone, {}); }

}  // namespace coldbrew::lir
