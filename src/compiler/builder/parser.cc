// The walk over blocks, and the ways out of them: jumps, returns, exceptions and side exits.
#include "compiler/builder/parser.h"

#include <algorithm>

namespace coldbrew::hir {
namespace {

Node* NewParameter(Graph& graph, Type type, const Stamp& stamp) {
  Node* node = graph.NewNode(Op::kParameter, type);
  node->bits = static_cast<int64_t>(graph.parameter_types.size());
  node->stamp = stamp;
  graph.parameter_types.push_back(type);
  return node;
}

Stamp StampOfReceiver(const Method* method) {
  return Stamp::InstanceOf(method->holder->is_interface() ? nullptr : method->holder.get(), true);
}

std::vector<Node*> NewParameters(Graph& graph, const RuntimeView& runtime, const Method* method) {
  std::vector<Node*> parameters;
  if (!method->is_static()) parameters.push_back(NewParameter(graph, Type::kRef, StampOfReceiver(method)));
  for (std::string_view descriptor : Parameters(method->descriptor->view())) {
    BasicType type = BasicTypeOf(descriptor);
    Stamp stamp = Stamp::Of(type).And(Stamp::InstanceOf(runtime.DeclaredClass(method->holder, descriptor)));
    parameters.push_back(NewParameter(graph, TypeOf(type), stamp));
  }
  return parameters;
}

}  // namespace

void BuildGraph(Compilation& compilation, Method* method) {
  Emitter& emit = compilation.emitter;
  Graph& graph = emit.graph();
  graph.result_type = TypeOf(method->return_type);
  Parser parser(compilation, nullptr, method, compilation.options.executions);
  std::vector<Arrival> returns;
  if (std::optional<uint32_t> bci = compilation.options.loop_entry) {
    returns = parser.ParseFromLoop(NewParameter(graph, Type::kI64, {}), *bci);
  } else {
    std::vector<Node*> parameters = NewParameters(graph, compilation.runtime, method);
    returns = method->runs_bytecode() ? parser.Parse(parameters) : parser.ParseIntrinsic(parameters);
  }
  for (Arrival& arrival : returns) {
    emit.Resume(std::move(arrival.path));
    emit.Terminate(Op::kReturn, arrival.values);
  }
}

Parser::Parser(Compilation& compilation, Parser* caller, Method* method, double executions)
    : compilation_(compilation),
      emit_(compilation.emitter),
      runtime_(compilation.runtime),
      options_(compilation.options),
      caller_(caller),
      method_(method),
      profile_(method->profile),
      scope_(emit_.graph().NewScope(method, caller == nullptr ? Position{} : caller->position())),
      executions_(executions),
      depth_(caller == nullptr ? 0 : caller->depth_ + 1) {
  if (caller == nullptr) emit_.graph().root = scope_;
}

std::vector<Arrival> Parser::Parse(std::span<Node* const> arguments) {
  for (Node* argument : arguments) Push(argument);
  slots_.resize(method_->max_locals);
  if (!method_->is_static()) emit_.Refine(arguments[0], StampOfReceiver(method_));
  if (method_->is_synchronized()) {
    lock_ = method_->is_static() ? emit_.Object(method_->holder->mirror) : arguments[0];
    emit_.Append(Op::kLock, Type::kVoid, {lock_})->position = position();
    emit_.ForgetMutableMemory();
  }
  return ParseBlocks(compilation_.compiler.GraphOf(method_));
}

std::vector<Arrival> Parser::ParseFromLoop(Node* interpreter_locals, uint32_t bci) {
  BytecodeGraph bytecode(method_, bci);
  slots_.resize(method_->max_locals);
  for (uint32_t slot = 0; slot < method_->max_locals; ++slot) {
    Type type = TypeOf(bytecode.TypeOfLocal(bci, slot));
    if (type == Type::kVoid) continue;
    slots_[slot] = emit_.Append(Op::kLoadLocal, type, {interpreter_locals});
    slots_[slot]->bits = slot;
  }
  return ParseBlocks(bytecode);
}

std::vector<Arrival> Parser::ParseBlocks(const BytecodeGraph& bytecode) {
  bytecode_ = &bytecode;
  states_.resize(bytecode.blocks().size());
  Block* entry = emit_.block();
  JumpTo(bytecode.order()[0]);
  for (uint32_t index : bytecode.order()) {
    BlockState& state = states_[index];
    state.is_passed = true;
    if (state.arrivals.empty()) continue;
    block_ = &bytecode.blocks()[index];
    slots_ = emit_.Merge(state.arrivals);
    if (block_->is_loop_header) BeginLoop(*block_, state, entry);
    if (block_->is_dispatch()) {
      ParseDispatch(*block_);
      continue;
    }
    for (bci_ = block_->start; emit_.is_reachable() && bci_ < block_->end;) {
      Instruction at(bytecode.code().bytecode, bci_);
      ParseInstruction(at);
      if (emit_.is_reachable()) bci_ = at.next_bci();
    }
    if (emit_.is_reachable()) JumpTo(bytecode.BlockAt(block_->end));
  }
  block_ = nullptr;
  if (!unwinding_.empty()) {
    emit_.Merge(unwinding_);
    Node* exception = emit_.Append(Op::kTakeException, Type::kRef);
    Unlock(std::exchange(lock_, nullptr));
    emit_.Append(Op::kSetException, Type::kVoid, {exception});
    Raise();
  }
  return std::move(returns_);
}

void Parser::BeginLoop(const BytecodeBlock& block, BlockState& state, Block* entry) {
  state.loop_header = emit_.BeginLoop(block.is_irreducible ? entry : emit_.block(), !block.is_irreducible);
  state.phis.resize(slots_.size());
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (slots_[slot] == nullptr || (slot < block.assigned.size() && !block.assigned[slot])) continue;
    slots_[slot] = state.phis[slot] = emit_.AddPhi(state.loop_header, slots_[slot]);
  }
}

void Parser::JumpTo(uint32_t block_index) {
  const BytecodeBlock& block = bytecode_->blocks()[block_index];
  BlockState& state = states_[block_index];
  if (state.loop_header != nullptr) {
    if (!block.is_dispatch()) emit_.Append(Op::kPoll, Type::kVoid)->position = {scope_, block.start};
    for (size_t slot = 0; slot < state.phis.size(); ++slot) {
      Node* phi = state.phis[slot];
      if (phi == nullptr) continue;
      Node* value = slots_[slot];
      phi->inputs.push_back(value != nullptr && value->type == phi->type ? value : emit_.Constant(phi->type, 0));
    }
    return emit_.Goto(state.loop_header);
  }
  if (state.is_passed) {
    // The header of an irreducible loop that nothing reached from above.
    uint32_t bci = std::exchange(bci_, block.start);
    Exit();
    bci_ = bci;
    return;
  }
  // Returns stay apart, so that a caller that tests the result can go straight on.
  if (!block.is_dispatch() && lock_ == nullptr && Instruction(bytecode_->code().bytecode, block.start).is_return()) {
    return Return(method_->return_type == BasicType::kVoid ? nullptr : Peek() != nullptr ? Peek() : slots_.end()[-2]);
  }
  Arrival& arrival = state.arrivals.emplace_back(emit_.Suspend(), slots_);
  for (uint32_t slot = 0; slot < method_->max_locals; ++slot) {
    if (!bytecode_->IsLive(block, slot)) arrival.values[slot] = nullptr;
  }
}

void Parser::Return(Node* value) {
  if (value != nullptr) value = emit_.Narrow(value, method_->return_type);
  if (Node* lock = std::exchange(lock_, nullptr)) {
    const BytecodeBlock* block = std::exchange(block_, nullptr);
    Unlock(lock);
    block_ = block;
    lock_ = lock;
  }
  Arrival& arrival = returns_.emplace_back(emit_.Suspend());
  if (value != nullptr) arrival.values = {value};
}

void Parser::Unlock(Node* object) { AppendThrowing(emit_.NewNode({.op = Op::kUnlock, .first = object})); }

void Parser::ParseDispatch(const BytecodeBlock& block) {
  bci_ = block.start;
  auto was_reached = [&](const ExceptionHandler& handler) {
    return profile_ != nullptr && profile_->caught()[handler.handler_bci] != 0;
  };
  auto is_unresolved = [&](const ExceptionHandler& handler) {
    return handler.catch_type_index != 0 && runtime_.ResolvedClass(method_, handler.catch_type_index) == nullptr;
  };
  if (options_.speculation != Speculation::kNone && std::ranges::none_of(block.handlers, was_reached)) return Exit();
  Node* exception = emit_.Append(Op::kTakeException, Type::kRef);
  exception->stamp.non_null = true;
  for (const ExceptionHandler& handler : block.handlers) {
    if (is_unresolved(handler)) {
      emit_.Append(Op::kSetException, Type::kVoid, {exception});
      return Exit();
    }
    Node* matches = handler.catch_type_index == 0
                        ? emit_.Int(1)
                        : emit_.InstanceOf(exception, runtime_.ResolvedClass(method_, handler.catch_type_index));
    Fork fork = emit_.Branch(matches, {});
    if (fork.if_true) {
      emit_.Resume(std::move(fork.if_true));
      Push(exception);
      JumpTo(bytecode_->BlockAt(handler.handler_bci));
      Pop();
    }
    if (!fork.if_false) return;
    emit_.Resume(std::move(fork.if_false));
  }
  emit_.Append(Op::kSetException, Type::kVoid, {exception});
  Raise();
}

Parser* Parser::Catcher() {
  for (Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    if (parser->lock_ != nullptr) return parser;
    if (parser->block_ != nullptr && parser->block_->dispatch != BytecodeBlock::kNone) return parser;
  }
  return nullptr;
}

void Parser::Raise() {
  Parser* catcher = Catcher();
  if (catcher == nullptr) {
    emit_.Terminate(Op::kUnwind);
  } else if (catcher->block_ == nullptr || catcher->block_->dispatch == BytecodeBlock::kNone) {
    catcher->unwinding_.emplace_back(emit_.Suspend());
  } else {
    std::vector<Node*> slots = catcher->slots_;
    catcher->slots_.resize(catcher->method_->max_locals);
    catcher->JumpTo(catcher->block_->dispatch);
    catcher->slots_ = std::move(slots);
  }
}

Node* Parser::AppendThrowing(Node* node) {
  if (node->position.scope == nullptr) node->position = position();
  if (Catcher() != nullptr) {
    Path sides[2];
    Block* from = emit_.EndWithSuccessors(Op::kTry, nullptr, sides);
    from->edges = {{sides[0].block}, {sides[1].block, 0}};
    node->landing = sides[1].block;
    node->landing->cold = true;
    emit_.Resume({node->landing});
    Raise();
    emit_.Resume(std::move(sides[0]));
  }
  return emit_.Append(node);
}

void Parser::Check(const Expression& expression, Class* hint) {
  if (emit_.Find(expression) != nullptr) return;
  Node* check = AppendThrowing(emit_.NewNode(expression));
  check->hint = hint;
  emit_.Remember(expression, check);
}

Node* Parser::CallRuntime(RuntimeEntry entry, Type result, std::span<Node* const> arguments, Method* native) {
  Node* node = emit_.graph().NewNode(Op::kCallRuntime, result, arguments);
  node->bits = static_cast<int64_t>(entry);
  if (native != nullptr && native != method_) node->position = {emit_.graph().NewScope(native, position()), 0};
  MayThrow(entry) ? AppendThrowing(node) : emit_.Append(node);
  if (KindOf(entry) == EntryKind::kArrayWriter || KindOf(entry) == EntryKind::kArrayCopying) emit_.ForgetElements();
  if (KindOf(entry) == EntryKind::kAnything) emit_.ForgetMutableMemory();
  return node;
}

void Parser::DescribeFrame(bool is_innermost, ExitFrame& frame, std::vector<Node*>& values) const {
  frame.position = position();
  frame.operand_count = static_cast<uint16_t>(slots_.size() - method_->max_locals);
  auto add = [&](size_t slot, Node* value) {
    if (value == nullptr || (value->is_constant() && value->bits == 0)) return;
    frame.slots.push_back(static_cast<uint16_t>(slot));
    values.push_back(value);
  };
  bool dispatches = is_innermost && block_ != nullptr && block_->is_dispatch() && bci_ == block_->start;
  for (uint32_t slot = 0; slot < slots_.size(); ++slot) {
    bool is_operand = slot >= method_->max_locals;
    if (is_operand || (dispatches ? bytecode_->IsLive(*block_, slot) : bytecode_->liveness().IsLive(bci_, slot))) {
      add(slot, slots_[slot]);
    }
  }
  add(slots_.size(), lock_);
}

void Parser::Exit(std::span<Node* const> operands) {
  size_t size = slots_.size();
  for (Node* operand : operands) Push(operand);
  Graph& graph = emit_.graph();
  std::vector<ExitFrame>& frames = graph.exits.emplace_back();
  std::vector<Node*> values;
  for (const Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    parser->DescribeFrame(parser == this, frames.emplace_back(), values);
  }
  emit_.MakeCold();
  Node* exit = emit_.Terminate(Op::kExit, values);
  exit->bits = static_cast<int64_t>(graph.exits.size() - 1);
  exit->position = position();
  slots_.resize(size);
}

void Parser::ExitUnlinked() {
  compilation_.lacks_links = true;
  Exit();
}

void Parser::Push(Node* value) {
  slots_.push_back(value);
  if (Is64Bit(value->type)) slots_.push_back(nullptr);
}

Node* Parser::Pop() {
  if (slots_.back() == nullptr) slots_.pop_back();
  Node* value = slots_.back();
  slots_.pop_back();
  return value;
}

void Parser::StoreLocal(uint32_t slot, Node* value) {
  if (slot > 0 && slots_[slot - 1] != nullptr && Is64Bit(slots_[slot - 1]->type)) slots_[slot - 1] = nullptr;
  slots_[slot] = value;
  if (Is64Bit(value->type)) slots_[slot + 1] = nullptr;
}

}  // namespace coldbrew::hir
