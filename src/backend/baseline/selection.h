// Decides which values need a register, and which become part of the x86 instruction that uses them.
#pragma once
#include <vector>

#include "backend/baseline/registers.h"

namespace coldbrew::backend::baseline {

enum class Form : uint8_t {
  kLocated,   // Computed where it stands, into a register.
  kFolded,    // Computed by its users, from its operands.
  kImplicit,  // Can be made anywhere from nothing: constants and fixed addresses.
};

struct ValueFacts {
  uint32_t use_count = 0;
  uint32_t condition_use_count = 0;
  Value phi_user = Value::kNone;
  Form form = Form::kLocated;
  Reg wanted_register = kNoReg;
  bool needs_zero_upper_half = false;
};

class Selection {
 public:
  explicit Selection(const Function& function);

  const ValueFacts& operator[](Value value) const { return facts_[Index(value)]; }
  bool IsFolded(Value value) const { return facts_[Index(value)].form == Form::kFolded; }
  bool IsLocated(Value value) const { return facts_[Index(value)].form == Form::kLocated; }
  uint32_t buffer_size() const { return buffer_size_; }
  // Whether the function calls, or takes an address in its frame.
  bool needs_frame() const { return needs_frame_; }

 private:
  void Survey(Value value);
  void NoteCall(const Instruction& call);
  void Fold(Value value);
  void FoldCondition(Value condition, Value user);
  void FoldIntoCompare(Value compare);
  void FoldIntoZeroTest(Value tested, Value user);
  void FoldUpdate(const Instruction& store);
  bool FoldLoad(Value load, Value user, const Instruction* compared_with = nullptr);
  bool IsPrivate(Value value) const;

  const Function& function_;
  std::vector<ValueFacts> facts_;
  uint32_t buffer_size_ = 0;
  bool needs_frame_ = false;
  Value block_begin_{};
  Value position_{};     // The instruction whose code is being chosen.
  Value last_effect_{};  // No load may sink past this.
};

}  // namespace coldbrew::backend::baseline
