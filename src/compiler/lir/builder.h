// Builds a LIR function. Blocks may be filled in any order. The builder folds constants and trivial identities, and
// Finish removes dead and repeated code and needless blocks, so callers need not avoid any of those.
#pragma once
#include <initializer_list>

#include "compiler/lir/lir.h"

namespace coldbrew::lir {

// base + reference * 8 + (index << scale_log2) + symbol + displacement
struct Address {
  Base base = Base::kCage;
  Value pointer = Value::kNone;    // A kI64, for Base::kPointer.
  Value reference = Value::kNone;  // A kRef, for Base::kCage.
  Value index = Value::kNone;      // A kI64, or a kI32 that is not negative.
  uint8_t scale_log2 = 0;          // At most 3.
  Symbol symbol = Symbol::kNone;   // Must resolve to less than 2 GB, with the displacement added.
  int32_t displacement = 0;

  static Address Field(Value object, int32_t offset) { return {.reference = object, .displacement = offset}; }
  static Address Element(Value array, Value index, uint8_t scale_log2, int32_t offset) {
    return {.reference = array, .index = index, .scale_log2 = scale_log2, .displacement = offset};
  }
  static Address InCage(Symbol cage_offset, int32_t offset = 0) {
    return {.symbol = cage_offset, .displacement = offset};
  }
  static Address InThread(int32_t offset) { return {.base = Base::kThread, .displacement = offset}; }
  static Address At(Value pointer, int32_t offset = 0) {
    return {.base = Base::kPointer, .pointer = pointer, .displacement = offset};
  }
};

// Accesses stronger than kInvariant must be aligned.
struct Access {
  Width width = Width::kFull;
  Order order = Order::kPlain;
  AliasClass alias = kAnyAlias;
};

struct CallInfo {
  Type result = Type::kVoid;
  uint32_t site = kNoSite;
  Effects effects = Effects::kAny;
};

class Builder {
 public:
  // Starts in the entry block, which no edge may lead to.
  Builder(Type result_type, std::span<const Type> parameter_types);
  // Every reachable block must have a terminator. Values and blocks are renumbered.
  Function Finish() &&;

  // A block that can be reached only through cold blocks is cold too.
  BlockId NewBlock(bool cold = false);
  void MarkCold(BlockId block) { blocks_[Index(block)].cold = true; }
  void SetBlock(BlockId block) { current_ = block; }
  BlockId current_block() const { return current_; }
  bool is_terminated() const { return blocks_[Index(current_)].terminator != Value::kNone; }
  Type TypeOf(Value value) const { return instructions_[Index(value)].type; }

  Value Parameter(uint32_t number) const { return Value{number}; }
  Value Constant(Type type, int64_t bits);
  Value I32(int32_t value) { return Constant(Type::kI32, value); }
  Value I64(int64_t value) { return Constant(Type::kI64, value); }
  Value F32(float value) { return Constant(Type::kF32, __builtin_bit_cast(int32_t, value)); }
  Value F64(double value) { return Constant(Type::kF64, __builtin_bit_cast(int64_t, value)); }
  Value Null() { return Constant(Type::kRef, 0); }
  // What the symbol resolves to, as a kRef or kI32. It may be any 32 bits, zero included.
  Value SymbolValue(Type type, Symbol symbol);
  Value Thread();  // The thread's address, a kI64.
  Value Cage();    // The cage's address, a kI64.

  Value Unary(Op op, Value operand);
  Value Binary(Op op, Value left, Value right);
  Value Convert(Op op, Type to, Value operand);
  Value Compare(Condition condition, Value left, Value right);
  Value Select(Value condition, Value if_true, Value if_false);
  Value FusedMultiplyAdd(Value left, Value right, Value addend);

  // A kI64. It keeps an object alive only while it points inside it.
  Value AddressOf(const Address& address);
  Value Load(Type type, const Address& address, Access access = {});
  void Store(const Address& address, Value value, Access access = {});
  // These three take integers or references, are always kVolatile, and give the old contents.
  Value CompareAndSwap(const Address& address, Value expected, Value desired, Access access = {});
  Value Exchange(const Address& address, Value value, Access access = {});
  Value FetchAdd(const Address& address, Value addend, Access access = {});
  void Fence(Order order);  // kAcquire, kRelease or kVolatile.
  void SpinHint();
  // Holds `value` in a register or the frame up to here. Back ends keep a reference visible for as long as accesses go
  // through it, so this is for reachability fences and for objects that are used through AddressOf.
  void KeepAlive(Value value);

  Value StackPointer();
  Value FramePointer();
  // 1 if the stack pointer is below the pointer that the thread holds at `limit_offset`.
  Value IsStackExhausted(int32_t limit_offset);
  // The address of uninitialised, 8-aligned bytes in the frame. All buffers of a function begin at the same address.
  Value StackBuffer(uint32_t size);

  // `code` resolves to a cage offset.
  Value CallDirect(Symbol code, std::span<const Value> arguments, CallInfo info);
  // `target` is a kI32 cage offset or a kI64 address. `hidden` goes in the hidden argument's register, unless kNone.
  Value CallIndirect(Value target, Value hidden, std::span<const Value> arguments, CallInfo info);
  // Calls the function whose address the thread holds at `offset`.
  Value CallRuntime(int32_t offset, std::span<const Value> arguments, CallInfo info);
  Value CallRuntime(int32_t offset, std::initializer_list<Value> arguments, CallInfo info) {
    return CallRuntime(offset, std::span(arguments.begin(), arguments.size()), info);
  }

  // May be called at any time. Each predecessor needs an input; inputs from other blocks are ignored.
  Value Phi(BlockId block, Type type);
  void AddPhiInput(Value phi, BlockId from, Value input);

  void Jump(BlockId target);
  // `condition` is a kI32, true if not zero. Weights are relative; an edge into a cold block counts as next to nothing.
  void Branch(Value condition, BlockId if_true, BlockId if_false, uint32_t true_weight = 1, uint32_t false_weight = 1);
  // `key` is a kI32. The cases' keys differ, in any order.
  void Switch(Value key, Edge otherwise, std::span<const Edge> cases);
  void Return(Value value = Value::kNone);
  void Unreachable();

 private:
  friend class Finisher;
  friend class FlowSimplifier;

  // Phis and other instructions each form a list through `next_`.
  struct OpenBlock {
    Value first_phi = Value::kNone;
    Value first = Value::kNone;
    Value last = Value::kNone;
    Value terminator = Value::kNone;
    uint32_t first_edge = 0;
    uint32_t edge_count = 0;
    bool cold = false;
  };
  // A phi's `first_operand` leads a list of these, newest first.
  struct PhiInput {
    BlockId from;
    Value input;
    uint32_t next;
  };
  static constexpr uint32_t kNoInput = UINT32_MAX;

  Value Create(Instruction instruction, std::span<const Value> operands);
  Value Append(const Instruction& instruction, std::span<const Value> operands);
  Value Append(const Instruction& instruction, std::initializer_list<Value> operands) {
    return Append(instruction, std::span(operands.begin(), operands.size()));
  }
  Value Leaf(const Instruction& instruction);
  Value AppendAccess(Op op, Type type, Address address, Access access, std::initializer_list<Value> data);
  Value AppendCall(Instruction call, Value target, Value hidden, std::span<const Value> arguments, CallInfo info);
  void Terminate(Op op, Value operand, std::initializer_list<Edge> edges);
  const int64_t* ConstantBits(Value value) const;
  Value OperandOf(Value value, uint32_t number) const;
  Value InputFrom(Value phi, BlockId from) const;
  std::span<Edge> EdgesOf(BlockId block);
  Value SimplifyBinary(Op op, Value left, Value right);

  Type result_type_;
  std::vector<Type> parameter_types_;
  std::vector<Instruction> instructions_;
  std::vector<Value> next_;
  std::vector<Value> operands_;
  std::vector<OpenBlock> blocks_;
  std::vector<Edge> edges_;
  std::vector<PhiInput> phi_inputs_;
  std::vector<Value> leaf_table_;  // Open addressing.
  uint32_t leaf_count_ = 0;
  BlockId current_ = BlockId::kEntry;
};

}  // namespace coldbrew::lir
