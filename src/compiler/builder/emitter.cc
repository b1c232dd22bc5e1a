// Blocks, merges, and what is known where.
#include "compiler/builder/emitter.h"

#include <algorithm>

namespace coldbrew::hir {

// Holds for the rest of `block` and in all that it dominates.
struct Refinement {
  const Block* block;
  Stamp stamp;
  const Refinement* next;
};

namespace {

Block* CommonDominator(Block* left, const Block* right) {
  while (!left->Dominates(right)) left = left->dominator;
  return left;
}

}  // namespace

Emitter::Emitter(Graph& graph, const RuntimeView& runtime) : graph_(graph), runtime_(runtime) {
  path_.block = graph.NewBlock(nullptr, false);
}

size_t Emitter::HashOfExpression::operator()(const Expression& expression) const {
  auto hash = static_cast<size_t>(expression.op) << 8 | static_cast<size_t>(expression.arithmetic);
  for (size_t part : {reinterpret_cast<size_t>(expression.first), reinterpret_cast<size_t>(expression.second),
                      static_cast<size_t>(expression.bits), reinterpret_cast<size_t>(expression.object)}) {
    hash = (hash + part) * 0x9E3779B97F4A7C15;
  }
  return hash >> 16;
}

Node* Emitter::Append(Node* node) {
  node->block = block();
  block()->nodes.push_back(node);
  return node;
}

Node* Emitter::Append(Op op, Type type, std::initializer_list<Node*> inputs) {
  return Append(graph_.NewNode(op, type, {inputs.begin(), inputs.size()}));
}

Node* Emitter::NewNode(const Expression& expression) {
  Node* inputs[] = {expression.first, expression.second};
  size_t count = expression.first == nullptr ? 0 : expression.second == nullptr ? 1 : 2;
  Node* node = graph_.NewNode(expression.op, expression.type, {inputs, count});
  node->bits = expression.bits;
  node->object = expression.object;
  node->arithmetic = expression.arithmetic;
  node->condition = expression.condition;
  return node;
}

// Takes the newest, so that the result does not depend on the order within the table.
Node* Emitter::Find(const Expression& expression) const {
  Node* found = nullptr;
  for (auto [entry, end] = available_.equal_range(expression); entry != end; ++entry) {
    Node* node = entry->second;
    if ((found == nullptr || node->id > found->id) && (node->is_leaf() || node->block->Dominates(block())))
      found = node;
  }
  return found;
}

Node* Emitter::Pure(const Expression& expression, const Stamp& stamp) {
  Node* node = Find(expression);
  if (node == nullptr) {
    node = Append(NewNode(expression));
    node->stamp = stamp;
    Remember(expression, node);
  }
  return Known(node);
}

Node* Emitter::Known(Node* value) {
  if (value->type != Type::kI32 || value->is_constant()) return value;
  Stamp stamp = StampOf(value);
  return stamp.low == stamp.high ? Int(stamp.low) : value;
}

Stamp Emitter::StampIn(const Node* node, const Block* block) const {
  for (const Refinement* refinement = node->refinements; refinement != nullptr; refinement = refinement->next) {
    if (refinement->block->Dominates(block)) return refinement->stamp;
  }
  return node->stamp;
}

Stamp Emitter::StampOf(const Node* node) const { return StampIn(node, block()); }

void Emitter::Refine(Node* node, const Stamp& stamp) {
  if (node->is_constant() || node->op == Op::kObject) return;
  Stamp before = StampOf(node);
  Stamp after = before.And(stamp);
  if (after == before) return;
  node->refinements = new (refinements_.allocate(sizeof(Refinement))) Refinement{block(), after, node->refinements};
}

void Emitter::Assume(Node* condition, bool holds) {
  if (!holds) {
    Refine(condition, Stamp::Range(0, 0));
  } else if (StampOf(condition).low >= 0) {
    Refine(condition, Stamp::Range(1, INT32_MAX));
  }
  if (condition->op == Op::kInstanceOf && holds) {
    Refine(condition->inputs[0], Stamp::InstanceOf(condition->klass(), true));
  } else if (condition->op == Op::kCompare) {
    Node* left = condition->inputs[0];
    AssumeComparison(holds ? condition->condition : lir::Negated(condition->condition, left->type), left,
                     condition->inputs[1]);
  }
}

void Emitter::AssumeComparison(Condition condition, Node* left, Node* right) {
  if (left->type == Type::kRef) {
    if (condition == Condition::kNotEqual) {
      if (right->is_null()) Refine(left, {.non_null = true});
    } else if (left->op == Op::kClassOf && right->op == Op::kObject) {
      Refine(left->inputs[0], Stamp::Exactly(right->klass()));
    } else if (!right->is_null()) {
      Refine(left, StampOf(right));
    }
    return;
  }
  if (left->type != Type::kI32) return;
  if (condition == Condition::kGreater || condition == Condition::kGreaterEqual) {
    std::swap(left, right);
    condition = lir::Swapped(condition);
  }
  Stamp lower = StampOf(left);
  Stamp upper = StampOf(right);
  if (condition == Condition::kEqual) {
    Refine(left, upper);
    if (upper.low == 0 && upper.high == 0) Assume(left, false);
  } else if (condition == Condition::kNotEqual) {
    if (right->IsInteger(0)) Assume(left, true);
  } else if (condition == Condition::kLessEqual) {
    Refine(left, Stamp::Range(INT32_MIN, upper.high));
    Refine(right, Stamp::Range(lower.low, INT32_MAX));
  } else if (condition == Condition::kLess && upper.high > INT32_MIN && lower.low < INT32_MAX) {
    Refine(left, Stamp::Range(INT32_MIN, upper.high - 1));
    Refine(right, Stamp::Range(lower.low + 1, INT32_MAX));
  } else if (condition == Condition::kBelow && upper.low >= 0 && upper.high > 0 && lower.low < INT32_MAX) {
    Refine(left, Stamp::Range(0, upper.high - 1));
    Refine(right, Stamp::Range(std::max(lower.low, 0) + 1, INT32_MAX));
  }
}

Node* Emitter::Terminate(Op op, std::span<Node* const> inputs) {
  Node* node = graph_.NewNode(op, Type::kVoid, inputs);
  node->block = block();
  block()->terminator = node;
  path_ = {};
  return node;
}

void Emitter::Goto(Block* target) {
  block()->edges.push_back({target});
  target->predecessors.push_back(block());
  Terminate(Op::kGoto);
}

void Emitter::MakeCold() {
  if (block()->cold) return;
  Path cold = {graph_.NewBlock(block(), true), path_.loads};
  Goto(cold.block);
  Resume(std::move(cold));
}

Block* Emitter::EndWithSuccessors(Op op, Node* input, std::span<Path> successors) {
  Block* from = block();
  for (Path& successor : successors) {
    successor = {graph_.NewBlock(from, from->cold), path_.loads};
    successor.block->predecessors.push_back(from);
  }
  Terminate(op, {&input, input == nullptr ? 0U : 1U});
  return from;
}

Fork Emitter::Branch(Node* condition, Odds odds) {
  condition = Known(condition);
  if (condition->is_constant()) return condition->bits != 0 ? Fork{Suspend(), {}} : Fork{{}, Suspend()};
  if (condition->op == Op::kCompare && condition->condition == Condition::kEqual &&
      condition->inputs[0]->op == Op::kInstanceOf && condition->inputs[1]->IsInteger(0)) {
    Fork negated = Branch(condition->inputs[0], {odds.if_false, odds.if_true});
    return {std::move(negated.if_false), std::move(negated.if_true)};
  }
  Path sides[2];
  Block* from = EndWithSuccessors(Op::kBranch, condition, sides);
  for (bool holds : {true, false}) {
    Path& side = sides[holds ? 0 : 1];
    uint32_t weight = holds ? odds.if_true : odds.if_false;
    from->edges.push_back({side.block, weight});
    side.block->cold |= weight == 0;
    path_.block = side.block;
    Assume(condition, holds);
  }
  path_ = {};
  return {std::move(sides[0]), std::move(sides[1])};
}

Node* Emitter::AddPhi(Block* block, Node* first_input) {
  Node* phi = graph_.NewNode(Op::kPhi, first_input->type, {&first_input, 1});
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

std::vector<Node*> Emitter::Merge(std::vector<Arrival>& arrivals) {
  std::vector<Arrival> all = std::exchange(arrivals, {});
  std::vector<Node*> values = all[0].values;
  if (all.size() == 1) {
    Resume(std::move(all[0].path));
    return values;
  }
  Block* dominator = all[0].path.block;
  bool cold = true;
  std::vector<KnownLoad> loads = all[0].path.loads;
  for (const Arrival& arrival : all) {
    dominator = CommonDominator(dominator, arrival.path.block);
    cold &= arrival.path.block->cold;
    std::erase_if(loads, [&](const KnownLoad& load) { return std::ranges::count(arrival.path.loads, load) == 0; });
  }
  Block* merge = graph_.NewBlock(dominator, cold);
  for (size_t slot = 0; slot < values.size(); ++slot) {
    Node* first = values[slot];
    auto is_same = [&](const Arrival& other) { return other.values[slot] == first; };
    auto is_alike = [&](const Arrival& other) {
      return other.values[slot] != nullptr && other.values[slot]->type == first->type;
    };
    if (first == nullptr || std::ranges::all_of(all, is_same)) continue;
    values[slot] = nullptr;
    if (!std::ranges::all_of(all, is_alike)) continue;
    Node* phi = values[slot] = AddPhi(merge, first);
    phi->inputs.clear();
    std::optional<Stamp> stamp;
    for (const Arrival& arrival : all) {
      Node* input = phi->inputs.emplace_back(arrival.values[slot]);
      if (input->is_null()) continue;
      Stamp incoming = StampIn(input, arrival.path.block);
      stamp = stamp ? stamp->Or(incoming) : incoming;
    }
    phi->stamp = stamp.value_or(Stamp{});
    phi->stamp.non_null &= std::ranges::none_of(phi->inputs, &Node::is_null);
  }
  for (Arrival& arrival : all) {
    Resume(std::move(arrival.path));
    Goto(merge);
  }
  Resume({merge, std::move(loads)});
  return values;
}

Block* Emitter::BeginLoop(Block* dominator, bool keeps_loads) {
  ForgetMutableMemory();
  if (!keeps_loads) ForgetAllMemory();
  Path inside = {graph_.NewBlock(dominator, block()->cold), path_.loads};
  inside.block->is_loop_header = true;
  Goto(inside.block);
  Resume(std::move(inside));
  return block();
}

}  // namespace coldbrew::hir
