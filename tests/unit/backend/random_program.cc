#include <algorithm>
#include <bit>
#include <limits>

#include "program.h"

namespace coldbrew::backend::test {
namespace {

using enum Type;

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed * 0x2545f4914f6cdd1d) {}

  uint64_t Bits() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  uint32_t Below(uint32_t limit) { return Bits() % limit; }
  bool OneIn(uint32_t count) { return Below(count) == 0; }
  template <typename T>
  T Among(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  uint64_t Number(Type type) {
    if (IsFloat(type)) {
      constexpr double kInfinity = std::numeric_limits<double>::infinity();
      const double value = OneIn(2) ? static_cast<int16_t>(Bits()) / 4.0
                                    : Among({0.0, -0.0, 1.0, -1.5, 0x1p31, -0x1p31, 0x1p63, -0x1p63, 1e30, kInfinity,
                                             -kInfinity, std::numeric_limits<double>::quiet_NaN()});
      return type == kF64 ? std::bit_cast<uint64_t>(value) : std::bit_cast<uint32_t>(static_cast<float>(value));
    }
    const uint64_t power = uint64_t{1} << Below(Is64Bit(type) ? 64 : 32);
    const uint64_t sign = uint64_t{1} << (Is64Bit(type) ? 63 : 31);
    return Cut(Among<uint64_t>({0, 1, UINT64_MAX, 0xff, 0xffff, sign, sign - 1, power, -power, power - 1, Below(20),
                                -uint64_t{Below(20)}, Below(300), Bits(), Bits()}),
               type);
  }

 private:
  uint64_t state_;
};

Node Constant(Type type, int64_t bits) { return {{.op = Op::kConstant, .type = type, .immediate = bits}}; }
Node Make(Op op, Type type, std::vector<Node> inputs) { return {{.op = op, .type = type}, std::move(inputs)}; }
Node Compare(Condition condition, Node left, Node right) {
  return {{.op = Op::kCompare, .type = kI32, .condition = condition}, {std::move(left), std::move(right)}};
}

class Generator {
 public:
  Generator(uint64_t seed, Target target) : random_(seed), target_(target) {}

  Program Run() {
    call_odds_ = random_.Among({3u, 10u, 1000u});
    program_.parameter_count = random_.Below(random_.Among({4u, 24u}));
    const uint32_t count = program_.parameter_count + random_.Below(random_.Among({4u, 12u, 40u}));
    for (uint32_t i = 0; i < count; ++i) program_.variables.push_back(AnyType());
    fuel_ = count;
    program_.variables.push_back(kI32);
    program_.result_type = random_.OneIn(8) ? kVoid : AnyType();
    program_.blocks.resize(1 + random_.Below(random_.Among({4u, 12u, 24u})));
    program_.blocks[0].statements.push_back({fuel_, Make(Op::kAnd, kI32, {Expression(kI32, 1), Constant(kI32, 31)})});
    for (uint32_t i = program_.parameter_count; i < count; ++i) {
      program_.blocks[0].statements.push_back({i, Expression(program_.variables[i], 1)});
    }
    for (uint32_t id = 0; id < program_.blocks.size(); ++id) FillBlock(id);
    return std::move(program_);
  }

 private:
  Type AnyType() { return random_.Among({kI32, kI32, kI32, kI64, kI64, kRef, kF32, kF64}); }
  Type IntegerType() { return random_.Among({kI32, kI64}); }
  Node Variable(uint32_t number) {
    return {{.op = Op::kParameter, .type = program_.variables[number], .immediate = number}};
  }
  Symbol NewSymbol(uint32_t value) {
    program_.symbols.push_back(value);
    return static_cast<Symbol>(program_.symbols.size() - 1);
  }

  // Which NaN an operation gives is unspecified, so none may be seen.
  Node Observable(Node node) {
    if (!IsFloat(node.what.type)) return node;
    const Type type = node.what.type;
    return Make(kZeroIfNan, type, {std::move(node)});
  }

  Node Leaf(Type type) {
    if ((type == kI32 || type == kRef) && random_.OneIn(12)) {
      return {{.op = Op::kSymbol, .type = type, .symbol = NewSymbol(random_.Number(kI32))}};
    }
    for (int tries = random_.OneIn(5) ? 0 : 12; tries > 0; --tries) {
      const uint32_t number = random_.Below(program_.variables.size());
      if (program_.variables[number] == type) return Variable(number);
    }
    return Constant(type, random_.Number(type));
  }

  Node Small(Type type, int depth, int64_t mask) {
    return Make(Op::kAnd, type, {Expression(type, depth), Constant(type, mask)});
  }

  Node Memory(Op op, Type type, int depth) {
    const uint32_t region = op == Op::kLoad ? random_.Below(kRegionCount) : 1 + random_.Below(kRegionCount - 1);
    Node node{{.op = op, .type = op == Op::kStore ? kVoid : type}, std::vector<Node>(kAddressOperands)};
    Instruction& what = node.what;
    if (type == kI32 && random_.OneIn(2))
      what.width = random_.Among({Width::kI8, Width::kU8, Width::kI16, Width::kU16});
    const uint32_t size_log2 = what.width == Width::kFull ? 2 + Is64Bit(type) : what.width >= Width::kI16;
    if (random_.OneIn(5)) {
      what.order =
          random_.Among({Order::kRelaxed, Order::kVolatile, op == Op::kLoad ? Order::kAcquire : Order::kRelease});
    }
    if (random_.OneIn(10)) {
      what.base = Base::kPointer;
      what.immediate = random_.Below(kBufferSize >> size_log2) << size_log2;
      return node;
    }
    if (region == 0 && random_.OneIn(2)) what.order = Order::kInvariant;
    what.base = random_.Among({Base::kCage, Base::kCage, Base::kCage, Base::kThread, Base::kPointer});
    what.alias = random_.OneIn(4) ? kAnyAlias : 1 + region;
    what.immediate = region * kRegionSize + (random_.Below(8) << size_log2);
    if (what.base == Base::kPointer) {
      node.inputs[0] =
          random_.OneIn(2) ? Make(Op::kCage, kI64, {}) : Make(Op::kAddressOf, kI64, {{}, Reference(depth), {}});
    } else if (what.base == Base::kCage && !random_.OneIn(4)) {
      node.inputs[1] = Reference(depth);
    }
    if (random_.OneIn(3)) {
      node.inputs[2] = Small(IntegerType(), depth, 7);
      what.scale_log2 = size_log2 + random_.Below(4 - size_log2);
    }
    if (random_.OneIn(6)) {
      const uint32_t share = random_.Below(kDataSize);
      what.symbol = NewSymbol(share);
      what.immediate -= share;
    }
    return node;
  }

  Node Reference(int depth) {
    if (random_.OneIn(6)) return {{.op = Op::kSymbol, .type = kRef, .symbol = NewSymbol(random_.Below(8))}};
    const Type type = IntegerType();
    return Make(type == kI64 ? Op::kTruncate : Op::kBitcast, kRef, {Small(type, depth, 7)});
  }

  Node Call(Type type, int depth) {
    Node node{{.op = Op::kCall, .type = type}, std::vector<Node>(kCallOperands)};
    node.what.call_kind = random_.Among({CallKind::kDirect, CallKind::kIndirect, CallKind::kThreadTable});
    node.what.effects = random_.Among({Effects::kAny, Effects::kAny, Effects::kLeaf, Effects::kPure});
    node.what.symbol = NewSymbol(kCalleeOffset);
    Signature signature{type, node.what.effects, node.what.call_kind == CallKind::kIndirect && random_.OneIn(2), {}};
    if (node.what.call_kind == CallKind::kIndirect) {
      node.inputs[0] = random_.OneIn(2)
                           ? Node{{.op = Op::kSymbol, .type = kI32, .symbol = node.what.symbol}}
                           : Node{{.op = Op::kLoad, .type = kI64, .base = Base::kThread, .immediate = kCalleeSlot},
                                  std::vector<Node>(kAddressOperands)};
    }
    if (signature.has_hidden) node.inputs[1] = Leaf(kRef);
    for (uint32_t count = random_.Below(random_.Among({3u, 6u, 26u})); count > 0; --count) {
      signature.arguments.push_back(AnyType());
      node.inputs.push_back(Observable(Expression(signature.arguments.back(), random_.OneIn(4) ? depth : 0)));
    }
    node.what.immediate = program_.sites.size();
    program_.sites.push_back(std::move(signature));
    return node;
  }

  Node Test(int depth) {
    const Type type = AnyType();
    const auto condition = static_cast<Condition>(random_.Below(random_.OneIn(2) ? 2 : 10));
    switch (depth < 0 ? 0 : random_.Below(8)) {
      case 0: return Expression(kI32, depth);
      case 1:
        return Binary(random_.Among({Op::kAddOverflows, Op::kSubOverflows, Op::kMulOverflows}), IntegerType(), depth);
      case 2: return Compare(condition, Small(kI32, depth, random_.Number(kI32)), Constant(kI32, 0));
      case 3: return Make(Op::kPhi, kI32, {Test(depth - 1), Constant(kI32, random_.Below(2)), Test(depth - 1)});
      case 4:
        return Compare(condition, Expression(type, depth), Constant(type, random_.OneIn(2) ? 0 : random_.Number(type)));
      default: return Compare(condition, Expression(type, depth), Expression(type, depth));
    }
  }

  Node Binary(Op op, Type type, int depth) {
    Node left = Expression(type, depth);
    const Type right_type = IsShift(op) ? kI32 : type;
    Node right = random_.OneIn(3) ? Constant(right_type, random_.Number(right_type)) : Expression(right_type, depth);
    const bool divides = op == Op::kDiv || (op >= Op::kRem && op <= Op::kUnsignedRem);
    if (divides && !IsFloat(type) && !(right.what.op == Op::kConstant && right.what.immediate != 0)) {
      right = Make(Op::kOr, type, {std::move(right), Constant(type, 1)});
    }
    return Make(op, IsTest(op) ? kI32 : type, {std::move(left), std::move(right)});
  }

  Node Conversion(Type type, int depth) {
    using enum Op;
    const Type any_float = random_.Among({kF32, kF64});
    auto from = [&](Op op, Type source) {
      return Make(op, type, {op == kBitcast ? Observable(Expression(source, depth)) : Expression(source, depth)});
    };
    const uint32_t choice = random_.Below(3);
    if (IsFloat(type)) {
      if (choice == 0) return from(kIntToFloat, IntegerType());
      return choice == 1 ? from(kFloatToFloat, type == kF32 ? kF64 : kF32) : from(kBitcast, type == kF32 ? kI32 : kI64);
    }
    if (choice == 0 && type != kRef) return from(kFloatToInt, any_float);
    if (type != kI64) return choice == 1 ? from(kTruncate, kI64) : from(kBitcast, random_.Among({kI32, kRef, kF32}));
    if (choice == 1) return random_.OneIn(2) ? from(kBitcast, kF64) : from(kSignExtend, kI32);
    return from(kZeroExtend, random_.Among({kI32, kRef}));
  }

  Node Arithmetic(Type type, int depth) {
    using enum Op;
    auto between = [&](Op first, Op last) {
      return static_cast<Op>(static_cast<int>(first) +
                             random_.Below(static_cast<int>(last) - static_cast<int>(first) + 1));
    };
    if (random_.OneIn(4)) {
      const Op op = random_.OneIn(3) ? between(kNegate, kAbs)
                    : IsFloat(type)  ? between(kSqrt, kRoundToEven)
                                     : between(kCountLeadingZeros, kSignExtend16);
      return Make(op, type, {Expression(type, depth)});
    }
    if (IsFloat(type) && target_.has_fma() && random_.OneIn(8)) {
      return Make(kFusedMultiplyAdd, type, {Expression(type, depth), Expression(type, depth), Expression(type, depth)});
    }
    const Op op = random_.OneIn(3) ? between(kAdd, kSub) : between(kAdd, IsFloat(type) ? kMax : kRotateRight);
    return Binary(type == kI32 && (op == kMulHigh || op == kUnsignedMulHigh) ? kXor : op, type, depth);
  }

  Node Expression(Type type, int depth) {
    if (depth-- <= 0 || random_.OneIn(6)) return Leaf(type);
    if (random_.OneIn(2 * call_odds_)) return Call(type, depth);
    switch (random_.Below(type == kRef ? 5 : 12)) {
      case 0:
      case 1: return Memory(Op::kLoad, type, depth);
      case 2: return Conversion(type, depth);
      case 3:
        return Make(random_.Among({Op::kSelect, Op::kPhi}), type,
                    {Test(depth), Expression(type, depth), Expression(type, depth)});
      case 4: return IsFloat(type) || !random_.OneIn(3) ? Memory(Op::kLoad, type, 0) : Atomic(type, depth);
      case 5: return type == kI32 ? Test(depth) : Leaf(type);
      default: return Arithmetic(type, depth);
    }
  }

  Node Atomic(Type type, int depth) {
    Node node = Memory(random_.Among({Op::kCompareAndSwap, Op::kExchange, Op::kFetchAdd}), type, 0);
    if (node.what.op == Op::kCompareAndSwap)
      node.inputs.push_back(random_.OneIn(2) ? Reloaded(node, type) : Leaf(type));
    node.inputs.push_back(Expression(type, depth));
    return node;
  }

  static Node Reloaded(Node access, Type type) {
    access.what.op = Op::kLoad;
    access.what.type = type;
    if (access.what.order == Order::kRelease) access.what.order = Order::kAcquire;
    return access;
  }

  Node Store(Node value) {
    Node node = Memory(Op::kStore, value.what.type, 1);
    node.inputs.push_back(Observable(std::move(value)));
    return node;
  }

  Node Effect() {
    if (random_.OneIn(call_odds_)) return Call(kVoid, 1);
    switch (random_.Below(8)) {
      case 0: return {{.op = Op::kFence, .order = random_.Among({Order::kAcquire, Order::kRelease, Order::kVolatile})}};
      case 1: return random_.OneIn(4) ? Make(Op::kSpinHint, kVoid, {}) : Make(Op::kKeepAlive, kVoid, {Leaf(kRef)});
      case 2: {
        const Type type = IntegerType();
        Node update = Memory(Op::kStore, type, 0);
        update.inputs.push_back(
            Make(random_.Among({Op::kAdd, Op::kOr, Op::kAnd, Op::kXor}), type, {Reloaded(update, type), Leaf(type)}));
        return update;
      }
      default: return Store(Expression(AnyType(), 2));
    }
  }

  void FillBlock(uint32_t id) {
    ProgramBlock& block = program_.blocks[id];
    block.cold = random_.OneIn(6);
    for (uint32_t count = random_.Below(random_.Among({2u, 8u})); count > 0; --count) {
      if (fuel_ == 0 || random_.OneIn(4)) {
        block.statements.push_back({0, Effect()});
      } else {
        const uint32_t variable = random_.Below(fuel_);
        block.statements.push_back({variable, Expression(program_.variables[variable], random_.Below(4))});
      }
    }
    const uint32_t later_count = program_.blocks.size() - id - 1;
    auto edge_to = [&](uint32_t target) { return Edge{BlockId{target}, random_.Among({1u, 1u, 0u, 30u, 100000u})}; };
    auto forward = [&] { return edge_to(id + 1 + random_.Below(std::min(later_count, random_.Among({2u, 30u})))); };
    if (later_count == 0 || random_.OneIn(30)) return EndWithReturn(block);
    const uint32_t choice = random_.Below(10);
    if (choice < 3 && id != 0) {
      block.statements.push_back({fuel_, Make(Op::kSub, kI32, {Variable(fuel_), Constant(kI32, 1)})});
      block.terminator = Make(Op::kBranch, kVoid, {Compare(Condition::kGreater, Variable(fuel_), Constant(kI32, 0))});
      block.edges = {edge_to(id - random_.Below(std::min(id, random_.Among({2u, 30u})))), edge_to(id + 1)};
    } else if (choice < 5) {
      block.terminator = Make(Op::kJump, kVoid, {});
      block.edges = {forward()};
    } else if (choice < 9) {
      block.terminator = Make(Op::kBranch, kVoid, {Test(random_.Below(3))});
      block.edges = {forward(), edge_to(id + 1)};
    } else {
      const uint32_t lowest = random_.Among<uint32_t>({0, -5u, INT32_MAX - 8, 1u << 31});
      block.terminator =
          Make(Op::kSwitch, kVoid, {Make(Op::kAdd, kI32, {Small(kI32, 1, 31), Constant(kI32, lowest - 1)})});
      block.edges = {edge_to(id + 1)};
      for (uint32_t count = random_.Below(16), key = lowest; count > 0;
           --count, key += random_.Among({1, 1, 1, 2, 3, 40})) {
        block.edges.push_back(forward());
        block.edges.back().key = key;
      }
    }
  }

  void EndWithReturn(ProgramBlock& block) {
    const uint32_t ignore_odds = random_.Among({2u, 10u});
    for (uint32_t i = 0; i < fuel_; ++i) {
      if (random_.OneIn(ignore_odds)) continue;
      block.statements.push_back({0,
                                  {{.op = Op::kStore, .base = Base::kThread, .immediate = kRegionSize + 8 * i},
                                   {{}, {}, {}, Observable(Variable(i))}}});
    }
    block.terminator = Make(Op::kReturn, kVoid, {});
    if (program_.result_type != kVoid)
      block.terminator.inputs.push_back(Observable(Expression(program_.result_type, 1)));
  }

  Random random_;
  const Target target_;
  Program program_;
  uint32_t fuel_ = 0;  // The variable that bounds all loops.
  uint32_t call_odds_ = 1;
};

}  // namespace

Program RandomProgram(uint64_t seed, Target target) { return Generator(seed, target).Run(); }

Input RandomInput(const Program& program, uint64_t seed) {
  Random random(seed);
  Input input;
  for (uint32_t i = 0; i < program.parameter_count; ++i) input.arguments.push_back(random.Number(program.variables[i]));
  for (std::vector<uint8_t>* memory : {&input.cage, &input.thread}) {
    while (memory->size() < kDataSize) {
      const uint64_t word = random.Number(random.Among({kI64, kI64, kF64}));
      for (int shift = 0; shift < 64; shift += 8) memory->push_back(word >> shift);
    }
  }
  return input;
}

}  // namespace coldbrew::backend::test
