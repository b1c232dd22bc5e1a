// Turns bytecode into HIR by abstract interpretation, in one pass over the blocks. An inlined method has a parser of
// its own, which runs while its caller's stands at the call.
#pragma once
#include <optional>
#include <vector>

#include "compiler/builder/bytecode_graph.h"
#include "compiler/builder/emitter.h"
#include "compiler/compile.h"

namespace coldbrew::hir {

// What the parsers of one graph share.
struct Compilation {
  Compiler& compiler;
  const CompileOptions& options;
  const RuntimeView& runtime;
  Emitter emitter;
  std::vector<InlinedCall> inlined_calls = {};
  bool lacks_links = false;
};

void BuildGraph(Compilation& compilation, Method* method);

// One call instruction, which guards may split into several calls.
struct Invocation {
  std::vector<Node*> arguments;
  Type result_type = Type::kVoid;
  double executions = 0;
  bool honours_force_inline = false;
  bool may_exit = false;          // The arguments are still the instruction's own, so the interpreter can repeat it.
  std::vector<Arrival> outcomes;  // Each brings the result, if there is one.
};

class Parser {
 public:
  Parser(Compilation& compilation, Parser* caller, Method* method, double executions);

  // Each gives the paths that return.
  std::vector<Arrival> Parse(std::span<Node* const> arguments);
  std::vector<Arrival> ParseFromLoop(Node* interpreter_locals, uint32_t bci);
  std::vector<Arrival> ParseIntrinsic(std::span<Node* const> arguments);

  // For intrinsics.
  Emitter& emit() const { return emit_; }
  const RuntimeView& runtime() const { return runtime_; }
  const CompileOptions& options() const { return options_; }
  const Scope* scope() const { return scope_; }
  void CheckNull(Node* object);
  void CheckInitialized(Class* klass);
  Node* NewObject(Class* klass);
  Node* NewArray(Class* array_class, Node* length);
  // Stack traces show `native`, if given, as the newest frame.
  Node* CallRuntime(RuntimeEntry entry, Type result, std::span<Node* const> arguments, Method* native = nullptr);

 private:
  struct BlockState {
    std::vector<Arrival> arrivals;
    bool is_passed = false;
    Block* loop_header = nullptr;
    std::vector<Node*> phis;  // By slot.
  };

  // Blocks, exceptions and exits (parser.cc).
  std::vector<Arrival> ParseBlocks(const BytecodeGraph& bytecode);
  void BeginLoop(const BytecodeBlock& block, BlockState& state, Block* entry);
  void ParseDispatch(const BytecodeBlock& block);
  void JumpTo(uint32_t block_index);
  void Return(Node* value);
  void Unlock(Node* object);
  Parser* Catcher();
  void Raise();
  Node* AppendThrowing(Node* node);
  void Check(const Expression& expression, Class* hint = nullptr);
  // Leaves the rest to the interpreter, which starts at the current instruction with `operands` pushed again.
  void Exit(std::span<Node* const> operands = {});
  // An exit for a reference that is not resolved, or a latent class that was not published.
  void ExitUnlinked();
  void DescribeFrame(bool is_innermost, ExitFrame& frame, std::vector<Node*>& values) const;
  Position position() const { return {scope_, bci_}; }

  void Push(Node* value);
  Node* Pop();
  Node* Peek() const { return slots_.back(); }
  void StoreLocal(uint32_t slot, Node* value);

  // parse_instructions.cc
  void ParseInstruction(Instruction at);
  void ParseConstant(Instruction at);
  void ParseStackOperation(Opcode opcode);
  void ParseArithmetic(Opcode opcode);
  void ParseConversion(Opcode opcode);

  // parse_branches.cc
  void ParseBranch(Instruction at);
  void ParseSwitch(Instruction at);
  bool ShouldExit(bool is_untrained, bool is_taken, uint32_t target, bool others_throw) const;
  uint32_t CountAt(uint32_t cell) const { return profile_ == nullptr ? 0 : profile_->counts()[cell]; }

  // parse_objects.cc
  void ParseField(Instruction at);
  bool FoldLatentStatic(Field* field);
  void ParseElement(BasicType type, bool is_store);
  void CheckStore(Node* array, Node* value);
  void ParseAllocation(Instruction at);
  void ParseTypeTest(Instruction at);

  // parse_calls.cc
  void ParseInvoke(Instruction at);
  bool StartInvocation(Instruction at, Invocation& call);
  void CallUnlinkedSite(Instruction at, Invocation& call);
  void FinishInvocation(Instruction at, Invocation& call);
  void PopArguments(std::string_view descriptor, bool has_receiver, Invocation& call);
  void CallVirtual(Method* method, Invocation& call);
  void CallProfiledReceivers(Method* method, Invocation& call);
  void CallGuarded(Node* condition, Odds odds, Method* target, Invocation& call);
  Node* SelectTarget(Method* method, Node* receiver);
  void CallDirect(Method* target, Invocation& call);
  void CallHandlePrimitive(Method* primitive, Invocation& call);
  void EmitCall(Node* target, const Method* declared, Invocation& call);
  void AddOutcome(Invocation& call, Node* result);

  // inlining.cc
  double ExecutionsOfCall() const;
  bool ShouldInline(Method* target, const Invocation& call) const;
  void Inline(Method* target, Invocation& call);
  bool TryIntrinsic(Method* target, Invocation& call);

  Compilation& compilation_;
  Emitter& emit_;
  const RuntimeView& runtime_;
  const CompileOptions& options_;
  Parser* caller_;
  Method* method_;
  const MethodProfile* profile_;
  const Scope* scope_;
  double executions_;
  uint32_t depth_;
  bool is_forced_ = false;  // Inlined because it asks to be.

  const BytecodeGraph* bytecode_ = nullptr;
  std::vector<BlockState> states_;
  const BytecodeBlock* block_ = nullptr;
  uint32_t bci_ = 0;
  std::vector<Node*> slots_;  // Locals, then operands. A long or a double is followed by null.
  Node* lock_ = nullptr;      // Of a synchronized method.
  std::vector<Arrival> returns_;
  std::vector<Arrival> unwinding_;  // Exceptions that leave a synchronized method.
};

}  // namespace coldbrew::hir
