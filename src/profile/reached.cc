#include "profile/reached.h"

#include "classfile/bytecode.h"
#include "classfile/code.h"
#include "runtime/method_profile.h"

namespace coldbrew {

std::vector<bool> ReachedInstructions(const Method* method, FunctionRef<bool(uint32_t)> is_counted,
                                      FunctionRef<bool(uint32_t)> has_caught) {
  const Code code = method->code();
  std::vector<bool> reached(code.length);
  std::vector<uint32_t> pending = {0};
  for (size_t i = 0; i < code.handler_count(); ++i) {
    if (has_caught(code.handler(i).handler_bci)) pending.push_back(code.handler(i).handler_bci);
  }
  while (!pending.empty()) {
    Instruction at(code.bytecode, pending.back());
    pending.pop_back();
    if (at.bci() >= code.length || reached[at.bci()]) continue;
    reached[at.bci()] = true;
    bool is_conditional = at.is_branch() && at.falls_through();
    if (at.is_branch() && (!is_conditional || is_counted(at.bci()))) pending.push_back(at.branch_target());
    if (is_conditional ? is_counted(at.bci() + 1) : at.falls_through() || at.is_jsr()) pending.push_back(at.next_bci());
    if (!at.is_switch()) continue;
    const SwitchTable table = at.switch_table();
    if (is_counted(DefaultCell(at))) pending.push_back(table.default_target());
    for (uint32_t i = 0; i < table.case_count(); ++i) {
      if (is_counted(CaseCell(at, i))) pending.push_back(table.target(i));
    }
  }
  return reached;
}

std::vector<bool> ReachedInstructions(const Method* method) {
  const MethodProfile* profile = method->profile;
  if (profile == nullptr) return std::vector<bool>(method->code_length, true);
  return ReachedInstructions(
      method, [&](uint32_t cell) { return profile->counts()[cell] != 0; },
      [&](uint32_t bci) { return profile->caught()[bci] != 0; });
}

}  // namespace coldbrew
