// Builds a Program as LIR in the simplest way, with a phi for every variable in every block.
#include "program.h"

namespace coldbrew::backend::test {
namespace {

class ProgramBuilder {
 public:
  explicit ProgramBuilder(const Program& program)
      : program_(program), builder_(program.result_type, std::span(program.variables).first(program.parameter_count)) {}

  Function Run() {
    for (const ProgramBlock& block : program_.blocks) {
      blocks_.push_back(builder_.NewBlock(block.cold));
      phis_.emplace_back();
      for (Type type : program_.variables) phis_.back().push_back(builder_.Phi(blocks_.back(), type));
    }
    for (uint32_t i = 0; i < program_.variables.size(); ++i) {
      variables_.push_back(i < program_.parameter_count ? builder_.Parameter(i)
                                                        : builder_.Constant(program_.variables[i], 0));
    }
    buffer_ = builder_.StackBuffer(kBufferSize);
    FeedPhis(BlockId::kEntry);
    const BlockId entry = builder_.current_block();
    for (uint32_t id = 0; id < blocks_.size(); ++id) EmitBlock(id);
    builder_.SetBlock(entry);
    for (uint32_t at = 0; uses_buffer_ && at < kBufferSize; at += 8)
      builder_.Store(Address::At(buffer_, at), builder_.I64(0));
    builder_.Jump(blocks_[0]);
    return std::move(builder_).Finish();
  }

 private:
  void FeedPhis(BlockId target) {
    for (size_t i = 0; i < variables_.size(); ++i)
      builder_.AddPhiInput(phis_[Index(target)][i], builder_.current_block(), variables_[i]);
  }

  void EmitBlock(uint32_t id) {
    const ProgramBlock& block = program_.blocks[id];
    builder_.SetBlock(blocks_[id]);
    variables_ = phis_[id];
    for (const Statement& statement : block.statements) {
      const Value value = Emit(statement.node);
      if (statement.node.what.type != Type::kVoid) variables_[statement.variable] = value;
    }
    const Value operand = block.terminator.inputs.empty() ? Value::kNone : Emit(block.terminator.inputs[0]);
    std::vector<Edge> edges = block.edges;
    for (Edge& edge : edges) {
      FeedPhis(edge.target);
      edge.target = blocks_[Index(edge.target)];
    }
    switch (block.terminator.what.op) {
      case Op::kJump: return builder_.Jump(edges[0].target);
      case Op::kBranch:
        return builder_.Branch(operand, edges[0].target, edges[1].target, edges[0].weight, edges[1].weight);
      case Op::kSwitch: return builder_.Switch(operand, edges[0], std::span(edges).subspan(1));
      default: return builder_.Return(operand);
    }
  }

  Value EmitDiamond(const Node& node) {
    const Value condition = Emit(node.inputs[0]);
    const BlockId arms[] = {builder_.NewBlock(++diamond_count_ % 5 == 0), builder_.NewBlock()};
    const BlockId merge = builder_.NewBlock();
    const Value phi = builder_.Phi(merge, node.what.type);
    builder_.Branch(condition, arms[0], arms[1]);
    for (int i = 0; i < 2; ++i) {
      builder_.SetBlock(arms[i]);
      const Value value = Emit(node.inputs[1 + i]);
      builder_.AddPhiInput(phi, builder_.current_block(), value);
      builder_.Jump(merge);
    }
    builder_.SetBlock(merge);
    return phi;
  }

  Value EmitAccess(const Instruction& what, std::span<const Value> in) {
    Address address{what.base, in[0], in[1], in[2], what.scale_log2, what.symbol, static_cast<int32_t>(what.immediate)};
    if (what.base == Base::kPointer && in[0] == Value::kNone) {
      address.pointer = buffer_;
      uses_buffer_ = true;
    }
    const lir::Access access{what.width, what.order, what.alias};
    switch (what.op) {
      case Op::kAddressOf: return builder_.AddressOf(address);
      case Op::kLoad: return builder_.Load(what.type, address, access);
      case Op::kCompareAndSwap: return builder_.CompareAndSwap(address, in[3], in[4], access);
      case Op::kExchange: return builder_.Exchange(address, in[3], access);
      case Op::kFetchAdd: return builder_.FetchAdd(address, in[3], access);
      default: builder_.Store(address, in[3], access); return Value::kNone;
    }
  }

  Value EmitCall(const Instruction& what, std::span<const Value> in) {
    const CallInfo info{what.type, what.site(), what.effects};
    const auto arguments = in.subspan(kCallOperands);
    if (what.call_kind == CallKind::kDirect) return builder_.CallDirect(what.symbol, arguments, info);
    if (what.call_kind == CallKind::kIndirect) return builder_.CallIndirect(in[0], in[1], arguments, info);
    return builder_.CallRuntime(kCalleeSlot, arguments, info);
  }

  Value Emit(const Node& node) {
    const Instruction& what = node.what;
    if (what.op == Op::kPhi) return EmitDiamond(node);
    std::vector<Value> in;
    for (const Node& input : node.inputs) in.push_back(Emit(input));
    if (HasAddress(what.op)) return EmitAccess(what, in);
    switch (what.op) {
      case Op::kParameter: return what.type == Type::kVoid ? Value::kNone : variables_[what.immediate];
      case Op::kConstant: return builder_.Constant(what.type, what.immediate);
      case Op::kSymbol: return builder_.SymbolValue(what.type, what.symbol);
      case Op::kCage: return builder_.Cage();
      case Op::kCall: return EmitCall(what, in);
      case Op::kCompare: return builder_.Compare(what.condition, in[0], in[1]);
      case Op::kSelect: return builder_.Select(in[0], in[1], in[2]);
      case Op::kFusedMultiplyAdd: return builder_.FusedMultiplyAdd(in[0], in[1], in[2]);
      case kZeroIfNan:
        return builder_.Select(builder_.Compare(Condition::kEqual, in[0], in[0]), in[0],
                               builder_.Constant(what.type, 0));
      case Op::kFence: builder_.Fence(what.order); return Value::kNone;
      case Op::kSpinHint: builder_.SpinHint(); return Value::kNone;
      case Op::kKeepAlive: builder_.KeepAlive(in[0]); return Value::kNone;
      default: break;
    }
    if (in.size() == 2) return builder_.Binary(what.op, in[0], in[1]);
    return what.op >= Op::kSignExtend ? builder_.Convert(what.op, what.type, in[0]) : builder_.Unary(what.op, in[0]);
  }

  const Program& program_;
  Builder builder_;
  std::vector<BlockId> blocks_;
  std::vector<std::vector<Value>> phis_;
  std::vector<Value> variables_;
  Value buffer_ = Value::kNone;
  bool uses_buffer_ = false;
  uint32_t diamond_count_ = 0;
};

}  // namespace

Function Build(const Program& program) { return ProgramBuilder(program).Run(); }

}  // namespace coldbrew::backend::test
