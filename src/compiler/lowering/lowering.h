// From HIR to LIR: the one place where compiled code learns of the heap's layout, barriers, type checks and locks.
#pragma once
#include <optional>
#include <unordered_map>

#include "compiler/compile.h"
#include "compiler/hir/graph.h"
#include "compiler/lir/builder.h"

namespace coldbrew::hir {

LoweredMethod Lower(const Graph& graph, const CompileOptions& options);

class Lowering {
 public:
  Lowering(const Graph& graph, const CompileOptions& options);
  LoweredMethod Run() &&;

 private:
  using Value = lir::Value;
  using BlockId = lir::BlockId;
  using Address = lir::Address;

  // Fields follow these, by a hash of their names.
  enum Alias : lir::AliasClass {
    kPendingException = 1,
    kThreadState,
    kAllocationBuffer,
    kCards,
    kHeader,
    kMetadata,
    kExitBuffer,
    kFirstElement,
    kFirstField = kFirstElement + 16,
  };

  // Control flow, calls and exits (lowering.cc).
  void CheckStack();
  void LowerBlock(const Block* block);
  Value LowerNode(const Node* node);
  void LowerTerminator(const Block* block);
  void LowerBranch(const Block* block);
  void LowerExit(const Node* node);
  Value LowerCall(const Node* node);
  Value LowerThreeWay(const Node* node);
  Value Use(const Node* node);
  std::vector<Value> UseAll(std::span<Node* const> nodes);
  lir::Symbol SymbolFor(CodeSymbol::Kind kind, HeapObject* object);
  Value Reference(HeapObject* object);
  uint32_t ScopeIndex(const Scope* scope);
  uint32_t SiteAt(Position position);
  Value CallRuntime(RuntimeEntry entry, Type result, std::vector<Value> arguments, Position position = {});
  // A runtime call on behalf of `node`, followed by the test for an exception.
  Value CallThrowing(RuntimeEntry entry, Type result, std::vector<Value> arguments, const Node* node);
  void CheckException(const Node* node);
  BlockId LandingOf(const Node* node);
  BlockId UnwindBlock();
  // Goes on if `condition` holds, and otherwise to `rare`.
  void Expect(Value condition, BlockId rare);
  void ThrowUnless(Value condition, RuntimeEntry entry, std::vector<Value> arguments, const Node* node);
  // `fast` ends in the current block or jumps to the cold block that it is given, where `slow` runs. Both give a value
  // of `type`.
  Value WithSlowPath(Type type, FunctionRef<Value(BlockId slow)> fast, FunctionRef<Value()> slow);
  // The result, as 0 or 1, of a test that jumps to one of two blocks.
  Value Materialize(FunctionRef<void(BlockId yes, BlockId no)> test);

  // Memory, allocation and locks (lower_memory.cc).
  Address AddressIn(const Node* base, int32_t offset);
  Address AddressOfElement(const Node* node);
  Address AddressOfUnsafe(const Node* node);
  static lir::AliasClass AliasOf(const Node* node);
  Value LoadMeta(Value base, size_t offset, BasicType type = BasicType::kReference);
  Value LoadClass(Value object);
  Value LowerLoad(const Node* node);
  Value LowerStore(const Node* node);
  void MarkCard(const Address& address);
  Value LowerNew(const Node* node);
  Value LowerNewArray(const Node* node);
  Value LowerNewMultiArray(const Node* node);
  Value Allocate(Class* klass, Value granules, BlockId slow);
  Value CallAllocator(RuntimeEntry entry, std::vector<Value> arguments, const Node* node);
  void SwapLockBit(Value object, uint32_t from_bits, uint32_t to_bits, BlockId slow);
  void LowerLock(const Node* node);
  void LowerUnlock(const Node* node);

  // Type checks (lower_types.cc).
  struct Targets {
    BlockId yes;
    BlockId no;
    uint32_t yes_weight = 1;
    uint32_t no_weight = 1;
  };
  void TestInstance(const Node* node, const Targets& targets);
  void TestSubtype(Value klass, Class* of, Class* hint, const Targets& targets);
  Value IsInDisplay(Value klass, Value of);
  Value FindInterface(Value klass, Class* interface, BlockId missing);
  Value LowerIsSubtype(const Node* node);
  void LowerCastCheck(const Node* node);
  void LowerStoreCheck(const Node* node);
  void LowerInitCheck(const Node* node);
  Value LowerInterfaceTarget(const Node* node);

  // Whether the node had better be small than fast.
  static bool IsRare(const Node* node) { return node->block->cold; }
  Value Equal(Value left, Value right) { return lir_.Compare(Condition::kEqual, left, right); }
  Value IsZero(Value value) { return Equal(value, lir_.Constant(lir_.TypeOf(value), 0)); }
  Value IsNotZero(Value value) {
    return lir_.Compare(Condition::kNotEqual, value, lir_.Constant(lir_.TypeOf(value), 0));
  }

  const Graph& graph_;
  const CompileOptions& options_;
  lir::Builder lir_;
  LoweredMethod result_;
  std::vector<Value> values_;         // By node.
  std::vector<uint32_t> use_counts_;  // By node.
  std::vector<BlockId> blocks_;       // By block.
  std::unordered_map<const Scope*, uint32_t> scopes_;
  std::unordered_map<uint64_t, lir::Symbol> symbols_;
  std::optional<BlockId> unwind_;
  // An object made since the last safepoint. It is young, so stores to it need no barrier.
  const Node* fresh_object_ = nullptr;
  std::vector<const Node*> fresh_at_end_;  // By block.
};

}  // namespace coldbrew::hir
