// The types of the locals and the operand stack: those declared in a StackMapTable, and those being tracked.
#pragma once
#include <span>
#include <vector>

#include "classfile/code.h"
#include "classfile/verifier_types.h"

namespace coldbrew::verifier {

struct DeclaredFrame {
  uint32_t bci;
  std::vector<Type> locals;  // Those beyond are top.
  std::vector<Type> stack;
  bool is_this_uninitialized;
};

// Appends the type, and its second half if it has one.
void AppendSlots(std::vector<Type>& slots, Type type);

// In bytecode order. `is_start` says which bytecode indices start an instruction.
std::vector<DeclaredFrame> ReadStackMap(ClassContext& context, Code code, const std::vector<bool>& is_start,
                                        std::vector<Type> initial_locals);

// Each operation reports to the context what it finds wrong.
class Frame {
 public:
  Frame(ClassContext& context, Code code)
      : context_(context), max_stack_(code.max_stack()), max_locals_(code.max_locals()) {}

  void Become(const DeclaredFrame& frame);
  void RequireMatch(const DeclaredFrame& target) const;
  void RequireMatchAsHandler(const DeclaredFrame& target, Type exception) const;

  void Push(Type type);
  // Gives the actual type.
  Type Pop(Type expected);
  // Also accepts objects that are not initialized yet.
  Type PopReference();
  void Discard(size_t slots);
  // Copies the top `slots` to below the `skipped` slots that lie under them.
  void Duplicate(size_t slots, size_t skipped);
  void Swap();

  Type Local(uint32_t slot) const { return slot < locals_.size() ? locals_[slot] : Type(); }
  void SetLocal(uint32_t slot, Type type);
  void MarkInitialized(Type uninitialized, Type initialized);

  bool is_this_uninitialized() const { return is_this_uninitialized_; }
  void set_this_initialized() { is_this_uninitialized_ = false; }
  // Changes whenever the locals do, so that handlers need not be checked for every instruction.
  uint32_t locals_version() const { return locals_version_; }

 private:
  bool HasWholeValues(size_t slots) const;
  void RequireMatch(const DeclaredFrame& target, std::span<const Type> stack, const char* problem) const;

  ClassContext& context_;
  size_t max_stack_;
  size_t max_locals_;
  std::vector<Type> locals_;  // Those beyond are top.
  std::vector<Type> stack_;
  bool is_this_uninitialized_ = false;
  uint32_t locals_version_ = 0;
};

}  // namespace coldbrew::verifier
