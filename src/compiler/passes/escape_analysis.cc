// Replaces an object that never leaves the graph by the values of its fields. A block that ends in a side exit may do
// anything with the object, since it makes a real one first.
#include <algorithm>

#include "compiler/passes/passes.h"

namespace coldbrew::hir {
namespace {

// An object that only another holds becomes local in the round after its holder.
constexpr int kMaxRounds = 4;

bool IsCandidate(const Node* node) {
  return node->op == Op::kNew && !node->block->cold && !node->klass()->has_finalizer &&
         node->klass()->shape_kind == ShapeKind::kInstance;
}

bool IsWayOut(const Block* block) {
  return block->terminator->op == Op::kExit &&
         std::ranges::none_of(block->nodes, [](const Node* node) { return node->landing != nullptr; });
}

bool IsAccess(const Node* user, const Node* object) {
  if (user->op == Op::kLoadField || user->op == Op::kNullCheck) return true;
  return user->op == Op::kStoreField && user->inputs[1] != object;
}

bool IsLocking(const Node* user) { return user->op == Op::kLock || user->op == Op::kUnlock; }

bool StaysLocal(const Node* object, std::span<Node* const> users) {
  bool is_locked = false;
  bool exits = false;
  for (const Node* user : users) {
    is_locked |= IsLocking(user);
    if (IsAccess(user, object) || IsLocking(user)) continue;
    if (user->op == Op::kPhi || !IsWayOut(user->block)) return false;
    exits = true;
  }
  return !(is_locked && exits);
}

class Replacer {
 public:
  Replacer(Graph& graph, Node* object, std::span<Node* const> users)
      : graph_(graph),
        object_(object),
        removed_(graph.NewConstant(Type::kRef, 0)),
        at_end_(graph.blocks.size()),
        uses_(graph.blocks.size()) {
    uses_[object->block->id] = Use::kAccesses;
    for (Node* user : users) {
      bool is_field = user->op == Op::kLoadField || user->op == Op::kStoreField;
      if (is_field && user->inputs[0] == object && IndexOf(user->field()) == fields_.size())
        fields_.push_back(user->field());
      Use use = IsAccess(user, object) || IsLocking(user) ? Use::kAccesses : Use::kNeedsObject;
      uses_[user->block->id] = std::max(uses_[user->block->id], use);
    }
  }

  void Run() {
    std::vector<std::pair<Block*, size_t>> merges;
    for (Block* block : graph_.blocks) {
      if (!object_->block->Dominates(block)) continue;
      std::vector<Node*>& values = at_end_[block->id];
      if (block == object_->block) {
        for (const Field* field : fields_) values.push_back(graph_.NewConstant(TypeOf(field->type), 0));
      } else if (block->predecessors.size() == 1) {
        values = at_end_[block->predecessors[0]->id];
      } else {
        merges.emplace_back(block, block->phis.size());
        for (const Field* field : fields_) {
          values.push_back(block->phis.emplace_back(graph_.NewNode(Op::kPhi, TypeOf(field->type))));
          values.back()->block = block;
        }
      }
      if (uses_[block->id] == Use::kAccesses) ReplaceAccesses(block, values);
      if (uses_[block->id] == Use::kNeedsObject) Materialize(block, values);
    }
    for (auto [block, first_phi] : merges) {
      for (size_t i = 0; i < fields_.size(); ++i) {
        for (const Block* from : block->predecessors)
          block->phis[first_phi + i]->inputs.push_back(at_end_[from->id][i]);
      }
    }
    object_->replacement = removed_;
  }

 private:
  enum class Use : uint8_t { kNone, kAccesses, kNeedsObject };

  size_t IndexOf(const Field* field) const { return std::ranges::find(fields_, field) - fields_.begin(); }

  void ReplaceAccesses(Block* block, std::vector<Node*>& values) {
    for (Node* node : block->nodes) {
      if (node->inputs.empty() || node->inputs[0] != object_) continue;
      if (node->op == Op::kStoreField) values[IndexOf(node->field())] = node->inputs[1];
      node->replacement = node->op == Op::kLoadField ? values[IndexOf(node->field())] : removed_;
    }
  }

  void Materialize(Block* block, const std::vector<Node*>& values) {
    Node* real = graph_.NewNode(Op::kNew, Type::kRef);
    real->object = object_->object;
    real->position = object_->position;
    std::vector<Node*> added = {real};
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (values[i]->is_constant() && values[i]->bits == 0) continue;
      Node* inputs[] = {real, values[i]};
      added.emplace_back(graph_.NewNode(Op::kStoreField, Type::kVoid, inputs))->object = fields_[i];
    }
    for (Node* node : added) node->block = block;
    for (Node* node : block->nodes) std::ranges::replace(node->inputs, object_, real);
    std::ranges::replace(block->terminator->inputs, object_, real);
    block->nodes.insert(block->nodes.begin(), added.begin(), added.end());
  }

  Graph& graph_;
  Node* object_;
  Node* removed_;  // Stands in for nodes that have no users left.
  std::vector<Field*> fields_;
  std::vector<std::vector<Node*>> at_end_;  // The fields' values, by block.
  std::vector<Use> uses_;
};

bool HasIrreducibleLoop(const Graph& graph) {
  return std::ranges::any_of(graph.blocks, [](const Block* block) {
    return block->is_loop_header && block->dominator != block->predecessors[0];
  });
}

bool RunRound(Graph& graph) {
  std::vector<Node*> candidates;
  graph.ForEachNode([&](Node* node) {
    if (IsCandidate(node) && !IsWayOut(node->block)) candidates.push_back(node);
  });
  if (candidates.empty()) return false;
  std::vector<std::vector<Node*>> users(graph.node_count());
  graph.ForEachNode([&](Node* node) {
    for (const Node* input : node->inputs) {
      if (input->op == Op::kNew) users[input->id].push_back(node);
    }
  });
  // An object that is stored in another waits, even if that happens on the way out: its holder's replacement adds uses.
  std::erase_if(candidates, [&](Node* object) {
    auto stores_it = [&](const Node* user) {
      return user->op == Op::kStoreField && user->inputs[1] == object && IsCandidate(user->inputs[0]);
    };
    return !StaysLocal(object, users[object->id]) || std::ranges::any_of(users[object->id], stores_it);
  });
  for (Node* object : candidates) Replacer(graph, object, users[object->id]).Run();
  return !candidates.empty();
}

}  // namespace

void ReplaceLocalObjects(Graph& graph) {
  if (HasIrreducibleLoop(graph)) return;
  for (int round = 0; round < kMaxRounds && RunRound(graph); ++round) {
    SimplifyPhis(graph);
    EliminateDeadCode(graph);
  }
}

}  // namespace coldbrew::hir
