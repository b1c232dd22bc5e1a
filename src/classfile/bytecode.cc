#include "classfile/bytecode.h"

namespace coldbrew {

using enum Opcode;

std::optional<LocalAccess> Instruction::local_access() const {
  static constexpr BasicType kTypes[] = {BasicType::kInt, BasicType::kLong, BasicType::kFloat, BasicType::kDouble,
                                         BasicType::kReference};
  constexpr int kShortForms = 4;
  auto short_form = [](int position, bool is_load) {
    return LocalAccess{static_cast<uint16_t>(position % kShortForms), kTypes[position / kShortForms], is_load,
                       !is_load};
  };
  Opcode code = opcode();
  if (IsBetween(code, kIload0, kAload3)) return short_form(code - kIload0, true);
  if (IsBetween(code, kIstore0, kAstore3)) return short_form(code - kIstore0, false);
  if (IsBetween(code, kIload, kAload)) return LocalAccess{local_index(), kTypes[code - kIload], true, false};
  if (IsBetween(code, kIstore, kAstore)) return LocalAccess{local_index(), kTypes[code - kIstore], false, true};
  if (code == kIinc) return LocalAccess{local_index(), BasicType::kInt, true, true};
  if (code == kRet) return LocalAccess{local_index(), BasicType::kReference, true, false};
  return std::nullopt;
}

void Instruction::ForEachTarget(FunctionRef<void(uint32_t bci)> visit) const {
  if (is_branch()) visit(branch_target());
  if (!is_switch()) return;
  SwitchTable table = switch_table();
  visit(table.default_target());
  for (uint32_t position = 0; position < table.case_count(); ++position) visit(table.target(position));
}

std::optional<uint32_t> CheckedInstructionLength(ByteSpan bytecode, uint32_t bci) {
  if (bytecode[bci] >= kOpcodeCount) return std::nullopt;
  Instruction instruction(bytecode.data(), bci);
  if (instruction.is_wide()) {
    if (bci + 1 >= bytecode.size()) return std::nullopt;
    Opcode code = instruction.opcode();
    bool has_wide_form =
        IsBetween(code, kIload, kAload) || IsBetween(code, kIstore, kAstore) || code == kIinc || code == kRet;
    if (!has_wide_form) return std::nullopt;
  } else if (instruction.is_switch()) {
    SwitchTable table = instruction.switch_table();
    size_t header_end = AlignUp(bci + 1, 4) + (table.is_dense() ? 12 : 8);
    if (header_end > bytecode.size() || table.case_count() > bytecode.size()) return std::nullopt;
    if (table.is_dense() && (table.case_count() == 0 || table.key(table.case_count() - 1) < table.key(0)))
      return std::nullopt;
  }
  if (instruction.next_bci() > bytecode.size()) return std::nullopt;
  return instruction.length();
}

}  // namespace coldbrew
