// Branches and switches, weighted and pruned by the profile.
#include <algorithm>

#include "compiler/builder/parser.h"
#include "profile/reached.h"

namespace coldbrew::hir {
namespace {

// In the order of ifeq to ifle.
constexpr Condition kConditions[] = {Condition::kEqual,        Condition::kNotEqual, Condition::kLess,
                                     Condition::kGreaterEqual, Condition::kGreater,  Condition::kLessEqual};

// A number that compares so with zero.
int32_t Witness(Condition condition) {
  if (condition == Condition::kLess) return -1;
  return condition == Condition::kNotEqual || condition == Condition::kGreater ? 1 : 0;
}

}  // namespace

bool Parser::ShouldExit(bool is_untrained, bool is_taken, uint32_t target, bool others_throw) const {
  if (options_.speculation == Speculation::kNone || is_taken) return false;
  if (bytecode_->blocks()[bytecode_->BlockAt(target)].always_throws && !others_throw) return true;
  return is_untrained && options_.speculation == Speculation::kFull;
}

void Parser::ParseBranch(Instruction at) {
  const Opcode opcode = at.opcode();
  if (opcode == Opcode::kGoto || opcode == Opcode::kGotoW) return JumpTo(bytecode_->BlockAt(at.branch_target()));
  const bool tests_null = opcode >= Opcode::kIfnull;
  const bool has_two_operands = IsBetween(opcode, Opcode::kIfIcmpeq, Opcode::kIfAcmpne);
  const Condition condition = kConditions[tests_null ? opcode - Opcode::kIfnull : (opcode - Opcode::kIfeq) % 6];
  Node* right = has_two_operands ? Pop() : tests_null ? emit_.Null() : emit_.Int(0);
  Node* left = Pop();

  const uint32_t counts[] = {CountAt(bci_), CountAt(bci_ + 1)};
  const uint32_t targets[] = {at.branch_target(), at.next_bci()};
  const bool is_mature = uint64_t{counts[0]} + counts[1] >= options_.mature_count;
  uint32_t weights[2];
  for (int side : {0, 1}) {
    bool throws = bytecode_->blocks()[bytecode_->BlockAt(targets[side])].always_throws && !block_->always_throws;
    weights[side] = counts[side] != 0 ? counts[side] : is_mature || throws ? 0 : 1;
  }
  Fork fork = emit_.Branch(emit_.Compare(condition, left, right), {weights[0], weights[1]});
  for (int side : {0, 1}) {
    emit_.Resume(std::move(side == 0 ? fork.if_true : fork.if_false));
    if (!emit_.is_reachable()) continue;
    if (weights[side] == 0) emit_.MakeCold();
    if (!ShouldExit(is_mature, counts[side] != 0, targets[side], block_->always_throws)) {
      JumpTo(bytecode_->BlockAt(targets[side]));
      continue;
    }
    // The interpreter repeats the branch, and so counts it, on constants that take it the same way.
    int32_t witness = Witness(side == 0 ? condition : lir::Negated(condition, Type::kI32));
    Node* zero = emit_.Constant(left->type, 0);
    Node* operands[] = {witness == 0               ? zero
                        : left->type == Type::kRef ? emit_.Object(method_->holder->mirror)
                                                   : emit_.Int(witness),
                        zero};
    Exit({operands, has_two_operands ? 2U : 1U});
  }
}

void Parser::ParseSwitch(Instruction at) {
  const SwitchTable table = at.switch_table();
  Node* key = Pop();
  const uint32_t default_cell = DefaultCell(at);
  auto count_of = [&](uint32_t position) { return CountAt(CaseCell(at, position)); };
  const Stamp range = emit_.StampOf(key);
  if (range.low == range.high) {
    uint32_t target = table.default_target();
    for (uint32_t i = 0; i < table.case_count(); ++i) {
      if (table.key(i) == range.low) target = table.target(i);
    }
    return JumpTo(bytecode_->BlockAt(target));
  }

  // One successor for each target, the default's first.
  std::vector<uint32_t> targets = {table.default_target()};
  std::vector<uint64_t> counts = {CountAt(default_cell)};
  std::vector<size_t> successor_of_case;
  uint64_t total = counts[0];
  for (uint32_t i = 0; i < table.case_count(); ++i) {
    size_t index = std::ranges::find(targets, table.target(i)) - targets.begin();
    if (index == targets.size()) {
      targets.push_back(table.target(i));
      counts.push_back(0);
    }
    counts[index] += count_of(i);
    total += count_of(i);
    successor_of_case.push_back(index);
  }
  const bool is_mature = total >= options_.mature_count;
  std::vector<Path> successors(targets.size());
  Block* from = emit_.EndWithSuccessors(Op::kSwitch, key, successors);
  from->edges.push_back({successors[0].block, std::max(CountAt(default_cell), 1U)});
  for (uint32_t i = 0; i < table.case_count(); ++i) {
    bool is_possible = table.key(i) >= range.low && table.key(i) <= range.high;
    if (successor_of_case[i] == 0 && !is_possible) continue;
    from->edges.push_back({successors[successor_of_case[i]].block, std::max(count_of(i), 1U), table.key(i)});
  }
  std::vector<Arrival> exits;
  for (size_t i = 0; i < targets.size(); ++i) {
    successors[i].block->cold |= is_mature && counts[i] == 0;
    emit_.Resume(std::move(successors[i]));
    if (ShouldExit(is_mature, counts[i] != 0, targets[i], block_->always_throws)) {
      exits.emplace_back(emit_.Suspend());
    } else {
      JumpTo(bytecode_->BlockAt(targets[i]));
    }
  }
  if (exits.empty()) return;
  emit_.Merge(exits);
  Exit({&key, 1});
}

}  // namespace coldbrew::hir
