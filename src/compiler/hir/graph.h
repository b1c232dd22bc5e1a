// The high-level IR: a control-flow graph in SSA form whose operations are Java's. Nodes never move between blocks, so
// what a check or a branch has proved holds in all that it dominates.
#pragma once
#include <cstdint>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "compiler/lir/lir.h"
#include "compiler/runtime_entries.h"
#include "compiler/runtime_view.h"

namespace coldbrew::hir {

using lir::Condition;
using lir::Order;
using lir::Type;

// Operands are in parentheses, and other fields of the node in brackets.
// clang-format off
#define CB_HIR_OPS(X)                                                                                                  \
  /* Leaves belong to no block. */                                                                                     \
  X(Parameter, "parameter")            /* [bits: its number] */                                                        \
  X(Constant, "constant")              /* [bits] A number, or null. */                                                 \
  X(Object, "object")                  /* [object, bits: dimensions that are @Stable] */                               \
  /* The result depends on the operands alone. */                                                                      \
  X(Unary, "unary")                    /* (x) [arithmetic] */                                                          \
  X(Binary, "binary")                  /* (x, y) [arithmetic] */                                                       \
  X(Convert, "convert")                /* (x) [arithmetic] */                                                          \
  X(Compare, "compare")                /* (x, y) [condition] */                                                        \
  X(ThreeWay, "three-way")             /* (x, y) [bits: the result for NaN] */                                         \
  X(Select, "select")                  /* (condition, x, y) */                                                         \
  X(FusedMultiplyAdd, "fma")           /* (x, y, addend) */                                                            \
  X(ClassOf, "class-of")               /* (object) */                                                                  \
  X(MirrorOf, "mirror-of")             /* (class) */                                                                   \
  X(ArrayLength, "length")             /* (array) [bits: 1 if it may be null, which gives any number] */               \
  X(InstanceOf, "instance-of")         /* (object) [object: class, hint, bits: 1 if never null] */                     \
  X(IsSubtype, "is-subtype")           /* (class, class) */                                                            \
  X(IsOverridden, "is-overridden")     /* (receiver) [object: method] By a class as old as the receiver's. */          \
  X(LoadFixed, "load.fixed")           /* (object or metadata) [bits: offset, basic] Of what never changes. */         \
  /* No effect, but the result depends on where they stand. */                                                         \
  X(Phi, "phi")                        /* (one for each predecessor) */                                                \
  X(LoadRaw, "load.raw")               /* (object or metadata) [bits: offset, basic] */                                \
  X(LoadThread, "load.thread")         /* [bits: offset] */                                                            \
  X(LoadLocal, "load.local")           /* (interpreter's locals) [bits: slot] */                                       \
  X(LoadField, "load.field")           /* (object or mirror) [object: field, order] */                                 \
  X(LoadElement, "load.element")       /* (array, index) [basic, bits: the array's own BasicType] */                   \
  X(LoadUnsafe, "load.unsafe")         /* (object or null, offset) [basic, order, bits: 1 if never null] */            \
  /* Effects. */                                                                                                       \
  X(StoreField, "store.field")         /* Stores take the operands of the load, then the value. */                     \
  X(StoreElement, "store.element")                                                                                     \
  X(StoreUnsafe, "store.unsafe")                                                                                       \
  X(CompareAndSwap, "compare-and-swap")/* (object, offset, expected, value) These three give the old value. */         \
  X(Exchange, "exchange")                                                                                              \
  X(FetchAdd, "fetch-add")                                                                                             \
  X(Fence, "fence")                    /* [order] */                                                                   \
  X(KeepAlive, "keep-alive")           /* (object) */                                                                  \
  X(SpinHint, "spin-hint")                                                                                             \
  X(Poll, "poll")                                                                                                      \
  X(Lock, "lock")                      /* (object) */                                                                  \
  X(TakeException, "take-exception")                                                                                   \
  X(SetException, "set-exception")     /* (throwable) */                                                               \
  /* These may throw. */                                                                                               \
  X(NullCheck, "check.null")           /* (object) */                                                                  \
  X(BoundsCheck, "check.bounds")       /* (index, length) */                                                           \
  X(ZeroCheck, "check.zero")           /* (divisor) */                                                                 \
  X(CastCheck, "check.cast")           /* As InstanceOf. */                                                            \
  X(StoreCheck, "check.store")         /* (array's class, value) */                                                    \
  X(InitCheck, "check.initialized")    /* [object: class] */                                                           \
  X(Unlock, "unlock")                  /* (object) */                                                                  \
  X(New, "new")                        /* [object: class] */                                                           \
  X(NewArray, "new.array")             /* (length) [object: class] */                                                  \
  X(NewMultiArray, "new.multi-array")  /* (lengths...) [object: class] */                                              \
  X(InterfaceTarget, "interface-target") /* (class) [object: method] */                                                \
  X(Call, "call")                      /* (method, arguments...) */                                                    \
  X(CallRuntime, "call.runtime")       /* (arguments...) [bits: RuntimeEntry] */                                       \
  /* Terminators. */                                                                                                   \
  X(Goto, "goto")                                                                                                      \
  X(Branch, "branch")                  /* (condition) The true edge is first. */                                       \
  X(Switch, "switch")                  /* (key) The default edge is first. */                                          \
  X(Try, "try")                        /* Goes to the first edge, whose first node may throw to the second. */         \
  X(Return, "return")                  /* (value, if any) */                                                           \
  X(Unwind, "unwind")                  /* Returns with the exception pending. */                                       \
  X(Unreachable, "unreachable")                                                                                        \
  X(Exit, "exit")                      /* (live values...) [bits: index in Graph::exits] */
// clang-format on

enum class Op : uint8_t {
#define CB_HIR_ENUMERATOR(name, text) k##name,
  CB_HIR_OPS(CB_HIR_ENUMERATOR)
#undef CB_HIR_ENUMERATOR
};

// What is known of a value.
struct Stamp {
  Class* klass = nullptr;  // A supertype of the object's class.
  bool exact = false;
  bool non_null = false;
  int32_t low = INT32_MIN;  // Of an int.
  int32_t high = INT32_MAX;

  static Stamp Range(int32_t low, int32_t high) { return {.low = low, .high = high}; }
  static Stamp Of(BasicType type);
  static Stamp InstanceOf(Class* klass, bool non_null = false) {
    return {.klass = klass, .exact = klass != nullptr && IsLeafType(klass), .non_null = non_null};
  }
  static Stamp Exactly(Class* klass) { return {.klass = klass, .exact = true, .non_null = true}; }

  // What holds if both do, and what holds if either does.
  Stamp And(const Stamp& other) const;
  Stamp Or(const Stamp& other) const;
  bool IsWithin(const Stamp& other) const { return low >= other.low && high <= other.high; }
  friend bool operator==(const Stamp&, const Stamp&) = default;
};

// The compiled method, or one copy of an inlined one.
struct Scope {
  Method* method;
  const Scope* caller;
  uint32_t caller_bci;
};

struct Position {
  const Scope* scope = nullptr;
  uint32_t bci = 0;
};

struct Block;
struct Refinement;

struct Node {
  explicit Node(std::pmr::memory_resource* arena) : inputs(arena) {}

  Op op{};
  Type type = Type::kVoid;
  lir::Op arithmetic{};
  Condition condition{};
  BasicType basic{};
  Order order = Order::kPlain;
  uint32_t id = 0;
  int64_t bits = 0;
  HeapObject* object = nullptr;
  Class* hint = nullptr;  // The class that a type test mostly sees.
  std::pmr::vector<Node*> inputs;
  Block* block = nullptr;
  Block* landing = nullptr;  // Where an exception goes; null to leave the method.
  Position position;
  Stamp stamp;
  const Refinement* refinements = nullptr;  // The builder's.
  Node* replacement = nullptr;              // See Graph::ApplyReplacements.

  bool is_leaf() const { return op <= Op::kObject; }
  bool is_constant() const { return op == Op::kConstant; }
  bool is_null() const { return is_constant() && type == Type::kRef; }
  bool IsInteger(int64_t value) const { return is_constant() && !lir::IsFloat(type) && bits == value; }
  bool IsArithmetic(lir::Op which) const { return op >= Op::kUnary && op <= Op::kConvert && arithmetic == which; }
  bool has_effect() const { return op >= Op::kStoreField || order != Order::kPlain; }
  bool is_allocation() const { return op == Op::kNew || op == Op::kNewArray; }
  HeapObject* constant_object() const { return op == Op::kObject ? object : nullptr; }
  Class* klass() const { return static_cast<Class*>(object); }
  Field* field() const { return static_cast<Field*>(object); }
  Method* method() const { return static_cast<Method*>(object); }
  Node* Resolved() { return replacement == nullptr ? this : replacement = replacement->Resolved(); }
};

struct Edge {
  Block* target;
  uint32_t weight = 1;
  int32_t key = 0;
};

// Only a goto leads to a block that has several predecessors.
struct Block {
  explicit Block(std::pmr::memory_resource* arena) : phis(arena), nodes(arena), edges(arena), predecessors(arena) {}

  uint32_t id = 0;
  bool cold = false;
  bool is_loop_header = false;  // Its first predecessor enters the loop.
  std::pmr::vector<Node*> phis;
  std::pmr::vector<Node*> nodes;
  Node* terminator = nullptr;
  std::pmr::vector<Edge> edges;
  std::pmr::vector<Block*> predecessors;
  Block* dominator = nullptr;  // The immediate one, except in irreducible loops.
  Block* far_dominator = nullptr;
  uint32_t depth = 0;

  bool Dominates(const Block* other) const;
  size_t IndexOfPredecessor(const Block* block) const;
};

// One interpreter frame of a side exit. Slots number the locals, then the operands, then the locked object.
struct ExitFrame {
  Position position;
  uint16_t operand_count = 0;
  std::vector<uint16_t> slots;  // Where the exit's next inputs go. The rest are zero.
};

class Graph {
 public:
  Node* NewNode(Op op, Type type, std::span<Node* const> inputs = {});
  Block* NewBlock(Block* dominator, bool cold);
  const Scope* NewScope(Method* method, Position caller);
  Node* NewConstant(Type type, int64_t bits);
  uint32_t node_count() const { return node_count_; }

  // Drops the nodes that have a replacement, and makes their users use that.
  void ApplyReplacements();

  template <typename Visit>
  void ForEachNode(Visit&& visit) const {
    for (Block* block : blocks) {
      for (Node* phi : block->phis) visit(phi);
      for (Node* node : block->nodes) visit(node);
      visit(block->terminator);
    }
  }

  const Scope* root = nullptr;
  Type result_type = Type::kVoid;
  std::vector<Type> parameter_types;
  std::vector<Block*> blocks;                 // Each comes after its dominators.
  std::vector<std::vector<ExitFrame>> exits;  // Innermost frame first.

 private:
  std::pmr::monotonic_buffer_resource arena_;
  uint32_t node_count_ = 0;
};

// The type of a value on the operand stack.
Type TypeOf(BasicType type);
Type TypeOfShape(char letter);
Class* CommonSuperclass(Class* left, Class* right);

std::string Print(const Graph& graph);
// Aborts unless the edges agree and definitions dominate their uses.
void Verify(const Graph& graph);

}  // namespace coldbrew::hir
