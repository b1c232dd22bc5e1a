// Baseline code for conditions, calls and the edges between blocks.
#include <algorithm>

#include "backend/baseline/code_generator.h"
#include "base/bits.h"

namespace coldbrew::backend::baseline {
namespace {

// A jump table takes at least this many cases, and has at most this many entries for each.
constexpr size_t kFewestTableCases = 5;
constexpr int64_t kMostEntriesPerCase = 4;
constexpr size_t kMostLinearCases = 3;

Flags FlagsFor(Condition condition) {
  using enum Flags;
  static constexpr Flags kFlags[] = {kE, kNE, kL, kGE, kG, kLE, kB, kAE, kA, kBE};
  return kFlags[static_cast<int>(condition)];
}

Label LabelOf(BlockId block) { return Label{Index(block)}; }

}  // namespace

// Returns the flags that hold if `condition` is not zero.
Flags CodeGenerator::EmitCondition(Value condition) {
  if (selection_.IsFolded(condition) && IsTest(function_[condition].op)) return EmitTest(function_[condition]);
  return EmitZeroTest(condition, Condition::kNotEqual);
}

Flags CodeGenerator::EmitTest(const Instruction& test) {
  const Value left = Input(test, 0);
  const Value right = Input(test, 1);
  const Type type = TypeOf(left);
  if (test.op != Op::kCompare) {
    const Operand source = InRegisterOrMemory(right);
    CopyTo(kScratch, left);
    Emit(test.op == Op::kAddOverflows   ? Inst::kIdAdd
         : test.op == Op::kSubOverflows ? Inst::kIdSub
                                        : Inst::kIdImul,
         Sized(kScratch, type), source);
    return Flags::kO;
  }
  if (IsFloat(type)) return EmitFloatCompare(test.condition, left, right);
  if (IsConstant(right) && function_[right].immediate == 0) return EmitZeroTest(left, test.condition);
  return EmitIntegerCompare(test.condition, left, right);
}

Flags CodeGenerator::EmitZeroTest(Value value, Condition condition) {
  const Instruction& instruction = function_[value];
  if (instruction.op != Op::kAnd || !selection_.IsFolded(value)) {
    const Operand tested = InRegisterOrMemory(value);
    tested.machine.isReg() ? Emit(Inst::kIdTest, tested, tested) : Emit(Inst::kIdCmp, tested, Immediate(0));
    return FlagsFor(condition);
  }
  const Value mask = Input(instruction, 1);
  Operand right = InRegisterOrImmediate(mask);
  Operand left = InRegisterOrMemory(Input(instruction, 0));
  if (IsConstant(mask) && static_cast<uint64_t>(function_[mask].immediate) <= INT8_MAX) {
    if (left.machine.isMem()) {
      left.machine.as<x86::Mem>().setSize(1);
    } else {
      left = Narrowed(left.machine.id(), 1);
    }
  }
  Emit(Inst::kIdTest, left, right);
  return FlagsFor(condition);
}

Flags CodeGenerator::EmitIntegerCompare(Condition condition, Value left, Value right) {
  const bool left_stays_in_memory =
      selection_.IsFolded(left) || (!selection_.IsLocated(right) && !selection_.IsFolded(right));
  if (left_stays_in_memory) {
    const Operand second = InRegisterOrImmediate(right);
    Emit(Inst::kIdCmp, InRegisterOrMemory(left), second);
  } else {
    const Operand first = function_[left].op == Op::kStackPointer ? x86::rsp : InRegister(left);
    Emit(Inst::kIdCmp, first, InRegisterOrMemory(right));
  }
  return FlagsFor(condition);
}

void CodeGenerator::EmitTestValue(const Instruction& test) {
  const Flags flags = EmitTest(test);
  const Reg result = allocator_.Define();
  Emit(Inst::setccFromCond(flags), x86::gpb_lo(result));
  Emit(Inst::kIdMovzx, x86::gpd(result), x86::gpb_lo(result));
}

void CodeGenerator::EmitSelect(const Instruction& select) {
  Value chosen = Input(select, 1);
  Value otherwise = Input(select, 2);
  if (chosen == otherwise) {
    // A folded condition may hold an ordered load, which must still happen.
    EmitCondition(Input(select, 0));
    ResultFrom(chosen);
    return;
  }
  auto is_zero = [this](Value value) { return IsConstant(value) && function_[value].immediate == 0; };
  // Making a zero changes the flags, so it has to be the operand that is fetched before the test.
  const bool swapped = is_zero(otherwise) || (!is_zero(chosen) && allocator_.DiesInRegister(chosen));
  if (swapped) std::swap(chosen, otherwise);
  const Operand source = IsFloat(select.type) ? InRegister(chosen) : InRegisterOrMemory(chosen);
  Flags flags = EmitCondition(Input(select, 0));
  if (swapped) flags = x86::negateCond(flags);
  const Operand result = ResultFrom(otherwise);
  if (!IsFloat(select.type)) return Emit(Inst::cmovccFromCond(flags), result, source);
  const Label done = code_.NewLabel();
  code_.JumpIf(x86::negateCond(flags), done);
  Emit(Inst::kIdMovaps, result, source);
  code_.Bind(done);
}

// Returns the number of bytes pushed.
uint32_t CodeGenerator::PushArguments(std::span<const Value> arguments) {
  if (arguments.size() % 2 != 0) Emit(Inst::kIdPush, x86::rbp);
  for (size_t i = arguments.size(); i-- > 0;) {
    const Instruction& argument = function_[arguments[i]];
    const Spot spot = allocator_.Find(arguments[i]);
    if (spot < kXmm0) {
      Emit(Inst::kIdPush, x86::gpq(spot));
    } else if (spot != kNowhere && !IsRegister(spot) && argument.type != Type::kRef) {
      Emit(Inst::kIdPush, mover_.OperandAt(spot, Type::kI64));
    } else if (argument.op == Op::kConstant && argument.immediate >= 0 && FitsImmediate(argument.immediate)) {
      Emit(Inst::kIdPush, Immediate(argument.immediate));
    } else {
      CopyTo(kScratch, arguments[i]);
      Emit(Inst::kIdPush, x86::gpq(kScratch));
    }
  }
  return AlignUp(arguments.size() * sizeof(uint64_t), kStackAlignment);
}

void CodeGenerator::EmitCall(const Instruction& call) {
  std::vector<Move>& moves = moves_[0];
  auto pass = [&](Reg reg, Value value) {
    if (value != Value::kNone) moves.push_back({reg, allocator_.Find(value), value});
  };
  const Value target = Input(call, 0);
  pass(kRax, target);
  pass(kHiddenArgumentRegister, Input(call, 1));
  ArgumentRegisters registers;
  std::vector<Value> on_stack;
  for (Value argument : function_.operands(call).subspan(kCallOperands)) {
    const Reg reg = registers.Next(TypeOf(argument));
    reg == kNoReg ? on_stack.push_back(argument) : pass(reg, argument);
  }
  const uint32_t pushed = PushArguments(on_stack);
  allocator_.PlanCall(moves);
  mover_.EmitParallel(moves);

  if (call.call_kind == CallKind::kDirect) {
    code_.EmitCall(call.symbol);
  } else if (call.call_kind == CallKind::kThreadTable) {
    Emit(Inst::kIdCall, x86::qword_ptr(x86::gpq(kThreadRegister), call.table_offset()));
  } else {
    if (TypeOf(target) == Type::kI32) Emit(Inst::kIdAdd, x86::rax, x86::gpq(kCageRegister));
    Emit(Inst::kIdCall, x86::rax);
  }
  code_.RecordCallSite(call.site());
  if (pushed != 0) Emit(Inst::kIdAdd, x86::rsp, Immediate(pushed));

  if (call.type == Type::kVoid) return;
  allocator_.DefineIn(ResultRegister(call.type));
  const ValueFacts& result = selection_[position_];
  // C functions do not promise to extend the references that they return.
  const bool from_c = call.type == Type::kRef && call.call_kind == CallKind::kThreadTable && result.use_count != 0;
  if (from_c || (call.type == Type::kI32 && result.needs_zero_upper_half)) ClearUpperHalf(kResultRegister);
}

void CodeGenerator::EmitJump(BlockId target) {
  allocator_.PlanEdge(target, moves_[0]);
  mover_.EmitParallel(moves_[0]);
  code_.Jump(LabelOf(target));
}

// Where to jump to take the edge. Its moves, if any, go out of line.
Label CodeGenerator::LabelForEdge(BlockId target, std::vector<Move>& moves) {
  if (moves.empty()) return LabelOf(target);
  const Label stub = code_.NewLabel();
  const Section section = code_.SwitchTo(function_[target].cold ? Section::kColdStubs : StubSection());
  code_.Bind(stub);
  mover_.EmitParallel(moves);
  code_.Jump(LabelOf(target));
  code_.SwitchTo(section);
  return stub;
}

void CodeGenerator::EmitBranch(const Instruction& branch) {
  const Flags flags = EmitCondition(Input(branch, 0));
  const Block& block = function_[block_];
  const auto edges = function_.edges(block);
  for (int i = 0; i < 2; ++i) allocator_.PlanEdge(edges[i].target, moves_[i]);

  // One edge is taken by a conditional jump. The other goes on in line, with its moves.
  auto claim_to_the_line = [&](int i) {
    const BlockId target = edges[i].target;
    if (function_[target].cold && !block.cold) return 0;
    if (target <= block_ && !moves_[i].empty() && !block.cold) return 4;
    if (Index(target) == Index(block_) + 1) return 3;
    return moves_[i].empty() ? 1 : 2;
  };
  const int claims[] = {claim_to_the_line(0), claim_to_the_line(1)};
  int in_line = claims[0] != claims[1] ? claims[1] > claims[0] : edges[1].weight < edges[0].weight;
  // With no moves to make, a likely edge is better taken by the first jump than by the second.
  if (claims[in_line] == 1 && claims[1 - in_line] == 0) in_line = 1 - in_line;
  const int taken = 1 - in_line;
  code_.JumpIf(taken == 0 ? flags : x86::negateCond(flags), LabelForEdge(edges[taken].target, moves_[taken]));
  if (claims[in_line] != 0) mover_.EmitParallel(moves_[in_line]);
  code_.Jump(LabelForEdge(edges[in_line].target, moves_[in_line]));
}

void CodeGenerator::EmitSwitch(const Instruction& instruction) {
  const auto edges = function_.edges(function_[block_]);
  const auto cases = edges.subspan(1);
  const Reg key = allocator_.Use(Input(instruction, 0));
  const Reg temporary = cases.size() >= kFewestTableCases ? allocator_.Temporary(Type::kI64) : kNoReg;
  case_labels_.resize(function_.blocks.size());
  for (const Edge& edge : edges) case_labels_[Index(edge.target)] = Label::kNone;
  uint64_t total_weight = 0;
  for (const Edge& edge : edges) {
    total_weight += edge.weight;
    if (case_labels_[Index(edge.target)] != Label::kNone) continue;
    allocator_.PlanEdge(edge.target, moves_[0]);
    case_labels_[Index(edge.target)] = LabelForEdge(edge.target, moves_[0]);
  }
  for (const Edge& edge : cases) {
    if (cases.size() <= kMostLinearCases || edge.weight <= total_weight / 2) continue;
    Emit(Inst::kIdCmp, x86::gpd(key), Immediate(edge.key));
    code_.JumpIf(Flags::kE, case_labels_[Index(edge.target)]);
  }
  EmitCases(key, temporary, cases, case_labels_[Index(edges[0].target)]);
}

void CodeGenerator::EmitCases(Reg key, Reg temporary, std::span<const Edge> cases, Label otherwise) {
  if (cases.size() <= kMostLinearCases) {
    for (const Edge& edge : cases) {
      Emit(Inst::kIdCmp, x86::gpd(key), Immediate(edge.key));
      code_.JumpIf(Flags::kE, case_labels_[Index(edge.target)]);
    }
    return code_.Jump(otherwise);
  }
  const int64_t span = int64_t{cases.back().key} - cases.front().key + 1;
  if (cases.size() >= kFewestTableCases && span <= kMostEntriesPerCase * static_cast<int64_t>(cases.size())) {
    return EmitJumpTable(key, temporary, cases, otherwise);
  }
  const size_t middle = cases.size() / 2;
  const Label upper = code_.NewLabel();
  Emit(Inst::kIdCmp, x86::gpd(key), Immediate(cases[middle].key));
  code_.JumpIf(Flags::kG, upper);
  code_.JumpIf(Flags::kE, case_labels_[Index(cases[middle].target)]);
  EmitCases(key, temporary, cases.first(middle), otherwise);
  code_.Bind(upper);
  EmitCases(key, temporary, cases.subspan(middle + 1), otherwise);
}

void CodeGenerator::EmitJumpTable(Reg key, Reg temporary, std::span<const Edge> cases, Label otherwise) {
  const uint32_t lowest = cases.front().key;
  const Label table = code_.NewLabel();
  const x86::Gp entry = x86::gpq(kScratch);
  Emit(Inst::kIdLea, entry.r32(), x86::ptr(x86::gpq(key), static_cast<int32_t>(-lowest)));
  Emit(Inst::kIdCmp, entry.r32(), Immediate(cases.back().key - lowest));
  code_.JumpIf(Flags::kA, otherwise);
  Emit(Inst::kIdLea, x86::gpq(temporary), MemoryAt(table, 0));
  Emit(Inst::kIdMovsxd, entry, x86::dword_ptr(x86::gpq(temporary), entry, 2));
  Emit(Inst::kIdAdd, entry, x86::gpq(temporary));
  Emit(Inst::kIdJmp, entry);

  const Section section = code_.SwitchTo(function_[block_].cold ? Section::kColdData : Section::kHotData);
  code_.Bind(table);
  uint32_t number = 0;
  for (const Edge& edge : cases) {
    while (number != edge.key - lowest) code_.EmitTableEntry(otherwise, number++);
    code_.EmitTableEntry(case_labels_[Index(edge.target)], number++);
  }
  code_.SwitchTo(section);
}

}  // namespace coldbrew::backend::baseline
