// Appends nodes to a graph and optimises them on the way: it folds constants, reuses values that dominate, remembers
// what branches and checks have proved, and forwards loads. The inliner therefore decides with all of that in hand.
#pragma once
#include <initializer_list>
#include <unordered_map>
#include <vector>

#include "compiler/hir/graph.h"

namespace coldbrew::hir {

// A field or an element whose value is at hand.
struct KnownLoad {
  Node* object;
  const Field* field;
  Node* index;
  Node* value;
  bool is_immutable;
  friend bool operator==(const KnownLoad&, const KnownLoad&) = default;
};

// An unfinished block, or nothing if control never gets here.
struct Path {
  Block* block = nullptr;
  std::vector<KnownLoad> loads = {};

  explicit operator bool() const { return block != nullptr; }
};

// A path on its way to a merge, with the values that it brings. A null value is a dead one.
struct Arrival {
  Path path;
  std::vector<Node*> values;
};

struct Fork {
  Path if_true;
  Path if_false;
};

// How often each side of a branch is taken. A side that never is becomes cold.
struct Odds {
  uint32_t if_true = 1;
  uint32_t if_false = 1;
};
inline constexpr Odds kAlways = {1, 0};

// A node, before it is known whether an equal one exists.
struct Expression {
  Op op;
  Type type = Type::kVoid;
  Node* first = nullptr;
  Node* second = nullptr;
  int64_t bits = 0;
  HeapObject* object = nullptr;
  lir::Op arithmetic{};
  Condition condition{};
  friend bool operator==(const Expression&, const Expression&) = default;
};

class Emitter {
 public:
  Emitter(Graph& graph, const RuntimeView& runtime);

  Graph& graph() const { return graph_; }
  Block* block() const { return path_.block; }
  bool is_reachable() const { return path_.block != nullptr; }

  // Control flow (emitter.cc).
  Path Suspend() { return std::exchange(path_, {}); }
  void Resume(Path path) { path_ = std::move(path); }
  // Continues after all of them, and gives the merged values.
  std::vector<Node*> Merge(std::vector<Arrival>& arrivals);
  // Continues in a new loop header that `dominator` dominates. Of known loads, only immutable ones may stay.
  Block* BeginLoop(Block* dominator, bool keeps_loads);
  Node* AddPhi(Block* block, Node* first_input);
  void Goto(Block* target);
  void MakeCold();
  Fork Branch(Node* condition, Odds odds);
  // Ends the block and gives a path for each successor. The caller then adds the edges.
  Block* EndWithSuccessors(Op op, Node* input, std::span<Path> successors);
  Node* Terminate(Op op, std::span<Node* const> inputs = {});

  Node* Append(Node* node);
  Node* Append(Op op, Type type, std::initializer_list<Node*> inputs = {});
  Node* NewNode(const Expression& expression);
  // An equal node that dominates, or null; and the way to offer a node to later searches.
  Node* Find(const Expression& expression) const;
  void Remember(const Expression& expression, Node* node) { available_.emplace(expression, node); }

  Stamp StampOf(const Node* node) const;
  void Refine(Node* node, const Stamp& stamp);
  void Assume(Node* condition, bool holds);

  // Values (fold.cc).
  Node* Constant(Type type, int64_t bits);
  Node* Int(int32_t value) { return Constant(Type::kI32, value); }
  Node* Long(int64_t value) { return Constant(Type::kI64, value); }
  Node* Null() { return Constant(Type::kRef, 0); }
  Node* Object(HeapObject* object, int stable_dimensions = 0);
  Node* FromRaw(BasicType type, RawValue value, int stable_dimensions = 0);
  Node* Unary(lir::Op op, Node* operand);
  Node* Binary(lir::Op op, Node* left, Node* right);
  Node* Convert(lir::Op op, Type to, Node* operand);
  Node* Compare(Condition condition, Node* left, Node* right);
  Node* ThreeWay(Node* left, Node* right, int unordered);
  Node* Select(Node* condition, Node* if_true, Node* if_false);
  // Cuts an int down to the range of `type`.
  Node* Narrow(Node* value, BasicType type);
  Node* IsNull(Node* object) { return Compare(Condition::kEqual, object, Null()); }
  Node* IsNotNull(Node* object) { return Compare(Condition::kNotEqual, object, Null()); }

  // Objects and memory (memory.cc). Objects are not null, unless the operation is defined on null.
  Node* ClassOf(Node* object);
  Node* MirrorOf(Node* klass);
  Node* ReflectedClass(Node* mirror);
  Node* ArrayLength(Node* array);
  Node* InstanceOf(Node* object, Class* klass, Class* hint = nullptr);
  Node* IsSubtype(Node* klass, Node* of);
  Node* IsOverridden(Method* method, Node* receiver);
  Node* LoadFixed(Node* base, size_t offset, BasicType type);
  Node* LoadRaw(Node* base, size_t offset, BasicType type);
  // The field's value as a constant, or null.
  Node* FoldField(HeapObject* object, const Field* field);
  Node* LoadField(Node* object, Field* field);
  void StoreField(Node* object, Field* field, Node* value);
  // `stored` is the array's own element type, which may be narrower than `type`.
  Node* LoadElement(Node* array, Node* index, BasicType type, BasicType stored);
  void StoreElement(Node* array, Node* index, BasicType type, BasicType stored, Node* value);
  void Fence(Order order);
  void ForgetElements();
  void ForgetMutableMemory();
  void ForgetAllMemory() { path_.loads.clear(); }

 private:
  struct HashOfExpression {
    size_t operator()(const Expression& expression) const;
  };

  Node* Pure(const Expression& expression, const Stamp& stamp = {});
  Node* Known(Node* value);
  Node* FoldCompare(Condition condition, Node* left, Node* right);
  Node* FoldReferenceCompare(bool equal, Node* left, Node* right);
  Stamp RangeOfBinary(lir::Op op, const Node* left, const Node* right) const;
  void AssumeComparison(Condition condition, Node* left, Node* right);
  Stamp StampIn(const Node* node, const Block* block) const;
  Node* FindLoad(const Node* object, const Field* field, const Node* index) const;
  void RememberLoad(const KnownLoad& load);

  Graph& graph_;
  const RuntimeView& runtime_;
  Path path_;
  std::unordered_multimap<Expression, Node*, HashOfExpression> available_;
  std::pmr::monotonic_buffer_resource refinements_;
};

}  // namespace coldbrew::hir
