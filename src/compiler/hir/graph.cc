#include "compiler/hir/graph.h"

#include <algorithm>

#include "base/check.h"

namespace coldbrew::hir {

Stamp Stamp::Of(BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return Range(0, 1);
    case BasicType::kByte: return Range(INT8_MIN, INT8_MAX);
    case BasicType::kChar: return Range(0, UINT16_MAX);
    case BasicType::kShort: return Range(INT16_MIN, INT16_MAX);
    default: return {};
  }
}

Stamp Stamp::And(const Stamp& other) const {
  Stamp result = *this;
  // Of two unrelated types, a class says more than an interface.
  bool other_says_more =
      other.klass != nullptr && !exact &&
      (klass == nullptr || other.exact || other.klass->IsSubtypeOf(klass) ||
       (!klass->IsSubtypeOf(other.klass) && (klass->is_interface() || !other.klass->is_interface())));
  if (other_says_more) {
    result.klass = other.klass;
    result.exact = other.exact;
  }
  result.non_null |= other.non_null;
  // An empty range belongs to unreachable code, where any will do.
  if (std::max(low, other.low) <= std::min(high, other.high)) {
    result.low = std::max(low, other.low);
    result.high = std::min(high, other.high);
  }
  return result;
}

Stamp Stamp::Or(const Stamp& other) const {
  return {.klass = CommonSuperclass(klass, other.klass),
          .exact = exact && other.exact && klass == other.klass,
          .non_null = non_null && other.non_null,
          .low = std::min(low, other.low),
          .high = std::max(high, other.high)};
}

Class* CommonSuperclass(Class* left, Class* right) {
  if (left == nullptr || right == nullptr) return nullptr;
  if (left->IsSubtypeOf(right)) return right;
  while (left != nullptr && !right->IsSubtypeOf(left)) left = left->super;
  return left;
}

Type TypeOf(BasicType type) {
  switch (type) {
    case BasicType::kLong: return Type::kI64;
    case BasicType::kFloat: return Type::kF32;
    case BasicType::kDouble: return Type::kF64;
    case BasicType::kReference: return Type::kRef;
    case BasicType::kVoid: return Type::kVoid;
    default: return Type::kI32;
  }
}

Type TypeOfShape(char letter) { return TypeOf(BasicTypeOf(letter)); }

bool Block::Dominates(const Block* other) const {
  while (other->depth > depth) other = other->far_dominator->depth >= depth ? other->far_dominator : other->dominator;
  return other == this;
}

size_t Block::IndexOfPredecessor(const Block* block) const {
  return std::ranges::find(predecessors, block) - predecessors.begin();
}

Node* Graph::NewNode(Op op, Type type, std::span<Node* const> inputs) {
  Node* node = new (arena_.allocate(sizeof(Node), alignof(Node))) Node(&arena_);
  node->op = op;
  node->type = type;
  node->id = node_count_++;
  node->inputs.assign(inputs.begin(), inputs.end());
  return node;
}

Node* Graph::NewConstant(Type type, int64_t bits) {
  Node* node = NewNode(Op::kConstant, type);
  node->bits = lir::Is64Bit(type) ? bits : static_cast<int32_t>(bits);
  if (type == Type::kI32) node->stamp = Stamp::Range(static_cast<int32_t>(bits), static_cast<int32_t>(bits));
  return node;
}

Block* Graph::NewBlock(Block* dominator, bool cold) {
  auto* block = new (arena_.allocate(sizeof(Block), alignof(Block))) Block(&arena_);
  block->id = static_cast<uint32_t>(blocks.size());
  block->cold = cold;
  block->dominator = dominator;
  block->far_dominator = block;
  if (dominator != nullptr) {
    // The far links skip by the digits of a skew binary number, which makes a search for an ancestor logarithmic.
    Block* far = dominator->far_dominator;
    bool spans_match = dominator->depth - far->depth == far->depth - far->far_dominator->depth;
    block->far_dominator = spans_match ? far->far_dominator : dominator;
    block->depth = dominator->depth + 1;
  }
  blocks.push_back(block);
  return block;
}

const Scope* Graph::NewScope(Method* method, Position caller) {
  return new (arena_.allocate(sizeof(Scope), alignof(Scope))) Scope{method, caller.scope, caller.bci};
}

void Graph::ApplyReplacements() {
  auto is_replaced = [](const Node* node) { return node->replacement != nullptr; };
  for (Block* block : blocks) {
    std::erase_if(block->phis, is_replaced);
    std::erase_if(block->nodes, is_replaced);
  }
  ForEachNode([](Node* node) {
    for (Node*& input : node->inputs) input = input->Resolved();
  });
}

void Verify(const Graph& graph) {
  std::vector<bool> defined(graph.node_count());
  for (const Block* block : graph.blocks) {
    CB_CHECK(block->terminator != nullptr && block->terminator->op >= Op::kGoto);
    for (const Edge& edge : block->edges) {
      CB_CHECK(edge.target->IndexOfPredecessor(block) < edge.target->predecessors.size());
      CB_CHECK(edge.target->predecessors.size() == 1 || block->terminator->op == Op::kGoto);
    }
  }
  graph.ForEachNode([&](const Node* node) {
    if (node->op == Op::kPhi) CB_CHECK(node->inputs.size() == node->block->predecessors.size());
    for (const Node* input : node->inputs) {
      CB_CHECK(input->type != Type::kVoid && input->replacement == nullptr);
      CB_CHECK(node->op == Op::kPhi ? input->type == node->type : input->is_leaf() || defined[input->id]);
    }
    defined[node->id] = true;
  });
}

}  // namespace coldbrew::hir
