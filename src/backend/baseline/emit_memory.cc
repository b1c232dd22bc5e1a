// Baseline code for addresses, loads, stores and atomic operations.
#include "backend/baseline/code_generator.h"

namespace coldbrew::backend::baseline {
namespace {

constexpr uint32_t kReferenceShift = 3;

uint32_t AccessSize(Width width, Type type) {
  if (width == Width::kFull) return SizeOf(type);
  return width == Width::kI8 || width == Width::kU8 ? 1 : 2;
}

asmjit::InstId MoveInstruction(Type type) {
  return type == Type::kF64 ? Inst::kIdMovsd : type == Type::kF32 ? Inst::kIdMovss : Inst::kIdMov;
}

asmjit::InstId ExtendInstruction(Width width) {
  return width == Width::kI8 || width == Width::kI16 ? Inst::kIdMovsx : Inst::kIdMovzx;
}

}  // namespace

Operand Narrowed(Reg reg, uint32_t size) {
  if (size == 1) return x86::gpb_lo(reg);
  return size == 2 ? Operand(x86::gpw(reg)) : Sized(reg, size == 8 ? Type::kI64 : Type::kI32);
}

Operand CodeGenerator::AddressOperand(const Instruction& access, Type type) {
  const Value pointer = Input(access, 0);
  const Value reference = Input(access, 1);
  const Value index = Input(access, 2);
  int32_t displacement = access.immediate;
  Reg base = access.base == Base::kThread ? kThreadRegister : kCageRegister;
  if (pointer != Value::kNone && function_[pointer].op == Op::kStackBuffer) {
    base = kRbp;
    displacement += frame_.buffer_offset();
  } else if (pointer != Value::kNone) {
    base = allocator_.Use(pointer);
  }
  x86::Mem memory = x86::ptr(x86::gpq(base));
  if (reference != Value::kNone) memory.setIndex(x86::gpq(allocator_.Use(reference)), kReferenceShift);
  if (index != Value::kNone) {
    const Reg index_register = allocator_.Use(index);
    if (reference != Value::kNone) {
      Emit(Inst::kIdLea, x86::gpq(kScratch), memory);
      memory.setBase(x86::gpq(kScratch));
    }
    memory.setIndex(x86::gpq(index_register), access.scale_log2);
  }
  memory.setSize(AccessSize(access.width, type));
  memory.setOffsetLo32(access.symbol == Symbol::kNone ? displacement : Operand::kPlaceholder);
  if (access.symbol == Symbol::kNone) return memory;
  return {memory, Operand::Refers::kToSymbol, Index(access.symbol), displacement};
}

void CodeGenerator::EmitLoad(const Instruction& load) {
  const Operand source = AddressOperand(load, load.type);
  Emit(load.width == Width::kFull ? MoveInstruction(load.type) : ExtendInstruction(load.width), Result(load), source);
}

void CodeGenerator::EmitStore(const Instruction& store) {
  Value value = Input(store, kAddressOperands);
  const Type type = TypeOf(value);
  const uint32_t size = AccessSize(store.width, type);
  asmjit::InstId id = Inst::kIdMov;
  if (selection_.IsFolded(value)) {
    const Instruction& update = function_[value];
    id = IntegerInstruction(update.op);
    value = Input(update, selection_.IsFolded(Input(update, 0)) ? 1 : 0);
  }
  Operand source;
  if (IsConstant(value) && size < sizeof(int32_t)) {
    const int64_t bits = function_[value].immediate;
    source = Immediate(size == 1 ? static_cast<int8_t>(bits) : static_cast<int16_t>(bits));
  } else if (size < sizeof(int32_t)) {
    source = Narrowed(allocator_.Use(value), size);
  } else {
    source = InRegisterOrImmediate(value);
    if (IsFloat(type) && !source.machine.isImm()) id = MoveInstruction(type);
  }
  Emit(id, AddressOperand(store, type), source);
  if (store.order == Order::kVolatile) EmitFullFence();
}

// Cheaper than mfence. The word is below the stack pointer, so that nothing waits for it.
void CodeGenerator::EmitFullFence() { code_.EmitLocked(Inst::kIdAdd, x86::dword_ptr(x86::rsp, -64), Immediate(0)); }

void CodeGenerator::EmitAtomic(const Instruction& instruction) {
  const uint32_t size = AccessSize(instruction.width, instruction.type);
  const Value value = Input(instruction, kAddressOperands);
  Reg old = kRax;
  if (instruction.op == Op::kCompareAndSwap) {
    allocator_.Reserve(SetOf(kRax));
    CopyTo(kRax, value);
    const Reg desired = allocator_.Use(Input(instruction, kAddressOperands + 1));
    code_.EmitLocked(Inst::kIdCmpxchg, AddressOperand(instruction, instruction.type), Narrowed(desired, size));
    allocator_.DefineIn(kRax);
  } else {
    const Operand address = AddressOperand(instruction, instruction.type);
    old = allocator_.DefineAsCopyOf(value);
    if (instruction.op == Op::kExchange) {
      Emit(Inst::kIdXchg, address, Narrowed(old, size));
    } else {
      code_.EmitLocked(Inst::kIdXadd, address, Narrowed(old, size));
    }
  }
  if (instruction.width != Width::kFull) Emit(ExtendInstruction(instruction.width), x86::gpd(old), Narrowed(old, size));
}

}  // namespace coldbrew::backend::baseline
