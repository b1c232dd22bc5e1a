// Blocks, values, calls and side exits.
#include "compiler/lowering/lowering.h"

#include <algorithm>

#include "base/check.h"
#include "heap/heap.h"

namespace coldbrew::hir {
namespace {

int32_t TableOffset(RuntimeEntry entry) {
  return static_cast<int32_t>(offsetof(Thread, entry_points) + sizeof(void*) * static_cast<size_t>(entry));
}

// Null checks are left out: their slow paths never come back.
bool MayCollect(const Node* node) {
  if (node->op == Op::kCallRuntime) return MayThrow(static_cast<RuntimeEntry>(node->bits));
  return node->op >= Op::kInitCheck || node->op == Op::kPoll || node->op == Op::kLock;
}

}  // namespace

LoweredMethod Lower(const Graph& graph, const CompileOptions& options) { return Lowering(graph, options).Run(); }

Lowering::Lowering(const Graph& graph, const CompileOptions& options)
    : graph_(graph),
      options_(options),
      lir_(graph.result_type, graph.parameter_types),
      values_(graph.node_count(), Value::kNone),
      use_counts_(graph.node_count()),
      fresh_at_end_(graph.blocks.size()) {}

LoweredMethod Lowering::Run() && {
  ScopeIndex(graph_.root);
  bool calls_java = false;
  graph_.ForEachNode([&](const Node* node) {
    calls_java |= node->op == Op::kCall;
    for (const Node* input : node->inputs) ++use_counts_[input->id];
  });
  for (const Block* block : graph_.blocks) {
    blocks_.push_back(lir_.NewBlock(block->cold));
    for (const Node* phi : block->phis) values_[phi->id] = lir_.Phi(blocks_.back(), phi->type);
  }
  if (calls_java) CheckStack();
  lir_.Jump(blocks_[0]);
  for (const Block* block : graph_.blocks) LowerBlock(block);
  result_.function = std::move(lir_).Finish();
  return std::move(result_);
}

// The slow path has the bridge make the call again. That polls or throws, and no argument has to outlive it, which
// would cost the fast path a saved register.
void Lowering::CheckStack() {
  BlockId slow = lir_.NewBlock(true);
  Expect(IsZero(lir_.IsStackExhausted(offsetof(Thread, stack_limit))), slow);
  BlockId body = lir_.current_block();
  lir_.SetBlock(slow);
  if (options_.loop_entry) {
    Value has_room = CallRuntime(RuntimeEntry::kStackCheck, Type::kI32, {}, {graph_.root, *options_.loop_entry});
    lir_.Branch(has_room, body, UnwindBlock());
  } else {
    std::vector<Value> arguments;
    for (uint32_t i = 0; i < graph_.parameter_types.size(); ++i) arguments.push_back(lir_.Parameter(i));
    Value result = lir_.CallIndirect(lir_.I32(kBridgeEntry), Reference(graph_.root->method), arguments,
                                     {.result = graph_.result_type, .site = SiteAt({})});
    lir_.Return(graph_.result_type == Type::kVoid ? Value::kNone : result);
  }
  lir_.SetBlock(body);
}

void Lowering::LowerBlock(const Block* block) {
  lir_.SetBlock(blocks_[block->id]);
  bool continues = block->predecessors.size() == 1 && !block->cold;
  fresh_object_ = continues ? fresh_at_end_[block->predecessors[0]->id] : nullptr;
  for (const Node* node : block->nodes) {
    // These are built where they are used, as part of a branch.
    bool is_fused = node->op == Op::kInstanceOf && use_counts_[node->id] == 1 && block->terminator->op == Op::kBranch &&
                    block->terminator->inputs[0] == node;
    if (!is_fused) values_[node->id] = LowerNode(node);
    if (MayCollect(node)) fresh_object_ = node->op == Op::kNew && !node->klass()->has_finalizer ? node : nullptr;
  }
  fresh_at_end_[block->id] = fresh_object_;
  LowerTerminator(block);
}

lir::Symbol Lowering::SymbolFor(CodeSymbol::Kind kind, HeapObject* object) {
  auto next = static_cast<lir::Symbol>(result_.symbols.size());
  auto [entry, is_new] = symbols_.emplace(CageOffset(object) + static_cast<uint64_t>(kind), next);
  if (is_new) result_.symbols.push_back({kind, object});
  return entry->second;
}

lir::Value Lowering::Reference(HeapObject* object) {
  if (options_.image_methods != nullptr || Heap::NeverMoves(object)) {
    return lir_.SymbolValue(Type::kRef, SymbolFor(CodeSymbol::Kind::kReference, object));
  }
  std::vector<HeapObject*>& table = result_.movable_objects;
  size_t index = std::ranges::find(table, object) - table.begin();
  if (index == table.size()) table.push_back(object);
  auto offset = static_cast<int32_t>(kHeaderSize + index * sizeof(Ref<Object>));
  return lir_.Load(Type::kRef, Address::InCage(SymbolFor(CodeSymbol::Kind::kMovableTable, nullptr), offset),
                   {.alias = kMetadata});
}

lir::Value Lowering::Use(const Node* node) {
  switch (node->op) {
    case Op::kParameter: return lir_.Parameter(static_cast<uint32_t>(node->bits));
    case Op::kConstant: return lir_.Constant(node->type, node->bits);
    case Op::kObject: return Reference(node->object);
    default: return values_[node->id];
  }
}

std::vector<lir::Value> Lowering::UseAll(std::span<Node* const> nodes) {
  std::vector<Value> values;
  values.reserve(nodes.size() + 1);
  for (const Node* node : nodes) values.push_back(Use(node));
  return values;
}

uint32_t Lowering::ScopeIndex(const Scope* scope) {
  if (scope == nullptr) return CodeScope::kNone;
  if (auto found = scopes_.find(scope); found != scopes_.end()) return found->second;
  uint32_t caller = ScopeIndex(scope->caller);
  result_.scopes.push_back({scope->method, caller, scope->caller_bci});
  return scopes_[scope] = static_cast<uint32_t>(result_.scopes.size() - 1);
}

uint32_t Lowering::SiteAt(Position position) {
  result_.sites.push_back({ScopeIndex(position.scope), position.bci, {}});
  return static_cast<uint32_t>(result_.sites.size() - 1);
}

lir::Value Lowering::CallRuntime(RuntimeEntry entry, Type result, std::vector<Value> arguments, Position position) {
  lir::CallInfo info = {.result = result, .effects = lir::Effects::kPure};
  if (KindOf(entry) != EntryKind::kPure) {
    arguments.insert(arguments.begin(), lir_.Thread());
    info.effects = MayThrow(entry) ? lir::Effects::kAny : lir::Effects::kLeaf;
  }
  if (MayThrow(entry)) info.site = SiteAt(position);
  return lir_.CallRuntime(TableOffset(entry), arguments, info);
}

lir::Value Lowering::CallThrowing(RuntimeEntry entry, Type result, std::vector<Value> arguments, const Node* node) {
  Value value = CallRuntime(entry, result, std::move(arguments), node->position);
  CheckException(node);
  return value;
}

lir::BlockId Lowering::UnwindBlock() {
  if (unwind_) return *unwind_;
  BlockId current = lir_.current_block();
  lir_.SetBlock(*(unwind_ = lir_.NewBlock(true)));
  lir_.Return(graph_.result_type == Type::kVoid ? Value::kNone : lir_.Constant(graph_.result_type, 0));
  lir_.SetBlock(current);
  return *unwind_;
}

lir::BlockId Lowering::LandingOf(const Node* node) {
  return node->landing != nullptr ? blocks_[node->landing->id] : UnwindBlock();
}

void Lowering::Expect(Value condition, BlockId rare) {
  BlockId next = lir_.NewBlock();
  lir_.Branch(condition, next, rare, 1, 0);
  lir_.SetBlock(next);
}

void Lowering::CheckException(const Node* node) {
  Value pending =
      lir_.Load(Type::kRef, Address::InThread(offsetof(Thread, pending_exception)), {.alias = kPendingException});
  Expect(IsZero(pending), LandingOf(node));
}

void Lowering::ThrowUnless(Value condition, RuntimeEntry entry, std::vector<Value> arguments, const Node* node) {
  BlockId failure = lir_.NewBlock(true);
  Expect(condition, failure);
  BlockId success = lir_.current_block();
  lir_.SetBlock(failure);
  CallRuntime(entry, Type::kVoid, std::move(arguments), node->position);
  lir_.Jump(LandingOf(node));
  lir_.SetBlock(success);
}

lir::Value Lowering::WithSlowPath(Type type, FunctionRef<Value(BlockId)> fast, FunctionRef<Value()> slow) {
  BlockId slow_block = lir_.NewBlock(true);
  BlockId done = lir_.NewBlock();
  Value phi = type == Type::kVoid ? Value::kNone : lir_.Phi(done, type);
  auto finish = [&](Value value) {
    if (phi != Value::kNone) lir_.AddPhiInput(phi, lir_.current_block(), value);
    lir_.Jump(done);
  };
  finish(fast(slow_block));
  lir_.SetBlock(slow_block);
  finish(slow());
  lir_.SetBlock(done);
  return phi;
}

lir::Value Lowering::Materialize(FunctionRef<void(BlockId, BlockId)> test) {
  BlockId sides[] = {lir_.NewBlock(), lir_.NewBlock()};
  BlockId done = lir_.NewBlock();
  Value phi = lir_.Phi(done, Type::kI32);
  test(sides[1], sides[0]);
  for (int32_t result : {0, 1}) {
    lir_.SetBlock(sides[result]);
    lir_.AddPhiInput(phi, sides[result], lir_.I32(result));
    lir_.Jump(done);
  }
  lir_.SetBlock(done);
  return phi;
}

lir::Value Lowering::LowerThreeWay(const Node* node) {
  Value left = Use(node->inputs[0]);
  Value right = Use(node->inputs[1]);
  return lir_.Binary(lir::Op::kSub, lir_.Compare(node->bits > 0 ? Condition::kAbove : Condition::kGreater, left, right),
                     lir_.Compare(node->bits < 0 ? Condition::kBelow : Condition::kLess, left, right));
}

lir::Value Lowering::LowerCall(const Node* node) {
  const Node* target = node->inputs[0];
  std::vector<Value> arguments = UseAll(std::span(node->inputs).subspan(1));
  lir::CallInfo info = {.result = node->type, .site = SiteAt(node->position)};
  Value result;
  if (target->op == Op::kObject && options_.image_methods != nullptr &&
      options_.image_methods->contains(target->object)) {
    result = lir_.CallDirect(SymbolFor(CodeSymbol::Kind::kMethodCode, target->object), arguments, info);
  } else {
    Value entry = lir_.Load(Type::kI32, AddressIn(target, offsetof(Method, entry)), {.alias = kMetadata});
    result = lir_.CallIndirect(entry, Use(target), arguments, info);
  }
  CheckException(node);
  return result;
}

lir::Value Lowering::LowerNode(const Node* node) {
  auto input = [&](size_t index) { return Use(node->inputs[index]); };
  const Address pending = Address::InThread(offsetof(Thread, pending_exception));
  switch (node->op) {
    case Op::kUnary: return lir_.Unary(node->arithmetic, input(0));
    case Op::kConvert: return lir_.Convert(node->arithmetic, node->type, input(0));
    case Op::kThreeWay: return LowerThreeWay(node);
    case Op::kBinary:
    case Op::kCompare:
    case Op::kSelect:
    case Op::kFusedMultiplyAdd: {
      std::vector<Value> in = UseAll(node->inputs);
      if (node->op == Op::kBinary) return lir_.Binary(node->arithmetic, in[0], in[1]);
      if (node->op == Op::kCompare) return lir_.Compare(node->condition, in[0], in[1]);
      return node->op == Op::kSelect ? lir_.Select(in[0], in[1], in[2]) : lir_.FusedMultiplyAdd(in[0], in[1], in[2]);
    }
    case Op::kInstanceOf: return Materialize([&](BlockId yes, BlockId no) { TestInstance(node, {yes, no}); });
    case Op::kIsSubtype: return LowerIsSubtype(node);
    case Op::kStoreField:
    case Op::kStoreElement:
    case Op::kStoreUnsafe:
    case Op::kCompareAndSwap:
    case Op::kExchange:
    case Op::kFetchAdd: return LowerStore(node);
    case Op::kNew: return LowerNew(node);
    case Op::kNewArray: return LowerNewArray(node);
    case Op::kNewMultiArray: return LowerNewMultiArray(node);
    case Op::kInterfaceTarget: return LowerInterfaceTarget(node);
    case Op::kCall: return LowerCall(node);
    case Op::kCallRuntime: {
      auto entry = static_cast<RuntimeEntry>(node->bits);
      return MayThrow(entry) ? CallThrowing(entry, node->type, UseAll(node->inputs), node)
                             : CallRuntime(entry, node->type, UseAll(node->inputs));
    }
    case Op::kTakeException: {
      Value exception = lir_.Load(Type::kRef, pending, {.alias = kPendingException});
      lir_.Store(pending, lir_.Null(), {.alias = kPendingException});
      return exception;
    }
    case Op::kSetException: lir_.Store(pending, input(0), {.alias = kPendingException}); break;
    case Op::kFence: lir_.Fence(node->order); break;
    case Op::kKeepAlive: lir_.KeepAlive(input(0)); break;
    case Op::kSpinHint: lir_.SpinHint(); break;
    case Op::kPoll:
      return WithSlowPath(
          Type::kVoid,
          [&](BlockId slow) {
            lir::Access access = {.order = Order::kRelaxed, .alias = kThreadState};
            Expect(IsZero(lir_.Load(Type::kI32, Address::InThread(offsetof(Thread, poll_requested)), access)), slow);
            return Value::kNone;
          },
          [&] { return CallRuntime(RuntimeEntry::kPoll, Type::kVoid, {}, node->position); });
    case Op::kLock: LowerLock(node); break;
    case Op::kUnlock: LowerUnlock(node); break;
    case Op::kNullCheck: ThrowUnless(IsNotZero(input(0)), RuntimeEntry::kThrowNullPointer, {}, node); break;
    case Op::kZeroCheck: ThrowUnless(IsNotZero(input(0)), RuntimeEntry::kThrowZeroDivisor, {}, node); break;
    case Op::kBoundsCheck:
      ThrowUnless(lir_.Compare(Condition::kBelow, input(0), input(1)), RuntimeEntry::kThrowBounds, UseAll(node->inputs),
                  node);
      break;
    case Op::kCastCheck: LowerCastCheck(node); break;
    case Op::kStoreCheck: LowerStoreCheck(node); break;
    case Op::kInitCheck: LowerInitCheck(node); break;
    default: return LowerLoad(node);
  }
  return Value::kNone;
}

void Lowering::LowerBranch(const Block* block) {
  const Node* condition = block->terminator->inputs[0];
  Targets targets = {blocks_[block->edges[0].target->id], blocks_[block->edges[1].target->id], block->edges[0].weight,
                     block->edges[1].weight};
  if (condition->op == Op::kInstanceOf && values_[condition->id] == Value::kNone)
    return TestInstance(condition, targets);
  lir_.Branch(Use(condition), targets.yes, targets.no, targets.yes_weight, targets.no_weight);
}

void Lowering::LowerExit(const Node* node) {
  std::vector<uint16_t> layout;
  auto value = node->inputs.begin();
  uint32_t bytes = 0;
  for (const Node* input : node->inputs) bytes += Is64Bit(input->type) ? 2 * sizeof(Slot) : sizeof(Slot);
  Value buffer = bytes == 0 ? lir_.I64(0) : lir_.StackBuffer(AlignUp(bytes, 8));
  int32_t offset = 0;
  for (const ExitFrame& frame : graph_.exits[node->bits]) {
    size_t header = layout.size();
    layout.insert(layout.end(), {frame.operand_count, 0});
    for (uint16_t slot : frame.slots) {
      lir_.Store(Address::At(buffer, offset), Use(*value), {.alias = kExitBuffer});
      for (int part = 0; part < (Is64Bit((*value)->type) ? 2 : 1); ++part, offset += sizeof(Slot)) {
        layout.push_back(static_cast<uint16_t>(slot + part));
        ++layout[header + 1];
      }
      ++value;
    }
  }
  // The function gives its result in both kinds of register.
  Value result = CallRuntime(RuntimeEntry::kSideExit, graph_.result_type, {buffer}, node->position);
  result_.sites.back().exit_layout = std::move(layout);
  lir_.Return(graph_.result_type == Type::kVoid ? Value::kNone : result);
}

void Lowering::LowerTerminator(const Block* block) {
  const Node* node = block->terminator;
  switch (node->op) {
    case Op::kGoto:
    case Op::kTry: {
      const Block* target = block->edges[0].target;
      size_t index = target->IndexOfPredecessor(block);
      for (const Node* phi : target->phis) {
        Value input = Use(phi->inputs[index]);
        lir_.AddPhiInput(values_[phi->id], lir_.current_block(), input);
      }
      return lir_.Jump(blocks_[target->id]);
    }
    case Op::kBranch: return LowerBranch(block);
    case Op::kSwitch: {
      std::vector<lir::Edge> edges;
      for (const Edge& edge : block->edges) edges.push_back({blocks_[edge.target->id], edge.weight, edge.key});
      return lir_.Switch(Use(node->inputs[0]), edges[0], std::span(edges).subspan(1));
    }
    case Op::kReturn: return lir_.Return(node->inputs.empty() ? Value::kNone : Use(node->inputs[0]));
    case Op::kUnwind: return lir_.Jump(UnwindBlock());
    case Op::kExit: return LowerExit(node);
    default: CB_CHECK(node->op == Op::kUnreachable); return lir_.Unreachable();
  }
}

}  // namespace coldbrew::hir
