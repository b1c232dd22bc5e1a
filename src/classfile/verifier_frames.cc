#include "classfile/verifier_frames.h"

#include <algorithm>

#include "classfile/attributes.h"
#include "classfile/byte_reader.h"
#include "classfile/opcodes.h"

namespace coldbrew::verifier {
namespace {

constexpr const char* kBadOperand = "Bad type on operand stack";

// The first frame type of each form (JVMS 4.7.4).
enum FrameType : uint8_t {
  kSameWithOneOperand = 64,
  kReserved = 128,
  kSameWithOneOperandExtended = 247,
  kSameExtended = 251,  // Those just below drop locals, and those just above add some.
  kFull = 255,
};

class StackMapReader {
 public:
  StackMapReader(ClassContext& context, Code code, const std::vector<bool>& is_start, ByteSpan table)
      : context_(context), code_(code), is_start_(is_start), reader_(table) {}

  std::vector<DeclaredFrame> Read(std::vector<Type> locals) {
    std::vector<DeclaredFrame> frames;
    for (int remaining = reader_.U16(); remaining > 0 && !context_.failed(); --remaining) {
      uint8_t form = reader_.U8();
      uint32_t distance = form < kReserved ? form % kSameWithOneOperand : reader_.U16();
      uint32_t bci = frames.empty() ? distance : frames.back().bci + distance + 1;
      std::vector<Type> stack;
      ReadBody(form, locals, stack);
      if (reader_.overran()) break;
      if (locals.size() > code_.max_locals() || stack.size() > code_.max_stack()) Malformed("bad type array size");
      if (!IsStart(bci)) context_.Reject("StackMapTable error: bad offset");
      bool has_uninitialized_this = std::count(locals.begin(), locals.end(), Type{Type::kUninitializedThis}) != 0;
      frames.push_back({bci, locals, std::move(stack), has_uninitialized_this});
    }
    if (!reader_.consumed_exactly()) Malformed("wrong attribute size");
    return frames;
  }

 private:
  void Malformed(const std::string& problem) {
    context_.Reject("StackMapTable format error: " + problem, VerifyFailure::Kind::kClassFormat);
  }

  bool IsStart(uint32_t bci) const { return bci < code_.length && is_start_[bci]; }

  void ReadBody(uint8_t form, std::vector<Type>& locals, std::vector<Type>& stack) {
    if (form < kSameWithOneOperand) return;
    if (form < kReserved || form == kSameWithOneOperandExtended) return ReadTypes(1, stack);
    if (form < kSameWithOneOperandExtended) return Malformed("reserved frame type");
    if (form == kFull) {
      locals.clear();
      ReadTypes(reader_.U16(), locals);
      return ReadTypes(reader_.U16(), stack);
    }
    ReadTypes(form - kSameExtended, locals);
    for (int dropped = form; dropped < kSameExtended; ++dropped) {
      if (locals.empty()) return Malformed("bad chop");
      locals.resize(locals.size() - (locals.back().kind == Type::kSecondHalf ? 2 : 1));
    }
  }

  void ReadTypes(int count, std::vector<Type>& slots) {
    for (; count > 0; --count) AppendSlots(slots, ReadType());
  }

  Type ReadType() {
    Type type = {Type::Kind{reader_.U8()}};
    if (type.kind > Type::kUninitialized) {
      Malformed("bad verification type");
      return {};
    }
    if (type.kind == Type::kClass) {
      uint16_t index = reader_.U16();
      if (context_.pool().tag(index) != ConstantTag::kClass) Malformed("bad class index");
      return context_.FromConstant(index);
    }
    if (type.kind == Type::kUninitialized) {
      type.id = reader_.U16();
      if (!IsStart(type.id) || Opcode{code_.bytecode[type.id]} != Opcode::kNew)
        Malformed("bad offset for Uninitialized");
    }
    return type;
  }

  ClassContext& context_;
  Code code_;
  const std::vector<bool>& is_start_;
  ByteReader reader_;
};

}  // namespace

void AppendSlots(std::vector<Type>& slots, Type type) {
  slots.push_back(type);
  if (type.is_wide()) slots.push_back({Type::kSecondHalf});
}

std::vector<DeclaredFrame> ReadStackMap(ClassContext& context, Code code, const std::vector<bool>& is_start,
                                        std::vector<Type> initial_locals) {
  std::optional<ByteSpan> table =
      FindAttribute(context.pool(), code.attributes_offset(context.pool()), "StackMapTable");
  if (!table || table->empty()) return {};
  return StackMapReader(context, code, is_start, *table).Read(std::move(initial_locals));
}

void Frame::Become(const DeclaredFrame& frame) {
  locals_ = frame.locals;
  stack_ = frame.stack;
  is_this_uninitialized_ = frame.is_this_uninitialized;
  ++locals_version_;
}

void Frame::RequireMatch(const DeclaredFrame& target) const {
  RequireMatch(target, stack_, "Inconsistent stackmap frames");
}

void Frame::RequireMatchAsHandler(const DeclaredFrame& target, Type exception) const {
  RequireMatch(target, {&exception, 1}, "Stack map does not match the one at exception handler");
}

void Frame::RequireMatch(const DeclaredFrame& target, std::span<const Type> stack, const char* problem) const {
  if (stack.size() != target.stack.size() || (is_this_uninitialized_ && !target.is_this_uninitialized)) {
    return context_.Reject(problem);
  }
  for (size_t slot = 0; slot < target.locals.size(); ++slot)
    context_.Require(Local(slot), target.locals[slot], problem);
  for (size_t slot = 0; slot < stack.size(); ++slot) context_.Require(stack[slot], target.stack[slot], problem);
}

void Frame::Push(Type type) {
  AppendSlots(stack_, type);
  if (stack_.size() > max_stack_) context_.Reject("Operand stack overflow");
}

Type Frame::Pop(Type expected) {
  size_t slots = expected.is_wide() ? 2 : 1;
  if (stack_.size() < slots) {
    context_.Reject("Operand stack underflow");
    return expected;
  }
  Type actual = stack_[stack_.size() - slots];
  stack_.resize(stack_.size() - slots);
  context_.Require(actual, expected, kBadOperand);
  return actual;
}

Type Frame::PopReference() {
  Type actual = Pop({Type::kTop});
  if (actual.is_reference()) return actual;
  context_.Require(actual, context_.object_type(), kBadOperand);
  return {Type::kNull};
}

bool Frame::HasWholeValues(size_t slots) const {
  if (stack_.size() < slots) {
    context_.Reject("Operand stack underflow");
    return false;
  }
  auto first = stack_.end() - static_cast<ptrdiff_t>(slots);
  if (first->kind == Type::kSecondHalf || std::count(first, stack_.end(), Type()) != 0) context_.Reject(kBadOperand);
  return true;
}

void Frame::Discard(size_t slots) {
  if (HasWholeValues(slots)) stack_.resize(stack_.size() - slots);
}

void Frame::Duplicate(size_t slots, size_t skipped) {
  if (!HasWholeValues(slots) || !HasWholeValues(slots + skipped)) return;
  for (size_t copied = 0; copied < slots; ++copied) stack_.push_back(stack_[stack_.size() - slots]);
  std::span<Type> moved = std::span(stack_).last(2 * slots + skipped);
  std::rotate(moved.begin(), moved.last(slots).begin(), moved.end());
  if (stack_.size() > max_stack_) context_.Reject("Operand stack overflow");
}

void Frame::Swap() {
  if (HasWholeValues(1) && HasWholeValues(2)) std::swap(stack_[stack_.size() - 1], stack_[stack_.size() - 2]);
}

void Frame::SetLocal(uint32_t slot, Type type) {
  size_t end = slot + (type.is_wide() ? 2 : 1);
  if (end > max_locals_) return context_.Reject("Local variable table overflow");
  if (locals_.size() < end) locals_.resize(end);
  if (locals_[slot] == type) return;
  // Overwriting half of a long or a double destroys the other half.
  if (locals_[slot].kind == Type::kSecondHalf) locals_[slot - 1] = {};
  if (locals_[end - 1].is_wide()) locals_[end] = {};
  locals_[end - 1] = {Type::kSecondHalf};
  locals_[slot] = type;
  ++locals_version_;
}

void Frame::MarkInitialized(Type uninitialized, Type initialized) {
  std::replace(locals_.begin(), locals_.end(), uninitialized, initialized);
  std::replace(stack_.begin(), stack_.end(), uninitialized, initialized);
  ++locals_version_;
}

}  // namespace coldbrew::verifier
