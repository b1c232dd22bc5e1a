#include "backend/baseline/code_buffer.h"

#include <utility>

#include "base/bits.h"
#include "base/check.h"

namespace coldbrew::backend::baseline {

CodeBuffer::CodeBuffer(uint32_t block_count) {
  CB_CHECK(holder_.init(asmjit::Environment(asmjit::Arch::kX64)) == asmjit::kErrorOk);
  CB_CHECK(holder_.attach(&assembler_) == asmjit::kErrorOk);
  assembler_.addEncodingOptions(asmjit::EncodingOptions::kOptimizeForSize);
  fragments_.reserve(3 * block_count + 8);
  marks_.reserve(2 * block_count);
  label_fragments_.reserve(2 * block_count);
  label_fragments_.resize(block_count);
}

void CodeBuffer::Emit(asmjit::InstId id, const Operand& a, const Operand& b, const Operand& c) {
  const uint32_t start = assembler_.offset();
  if (const asmjit::Error error = assembler_._emitI(id, a.machine, b.machine, c.machine)) [[unlikely]] {
    Fatal("asmjit cannot encode instruction {}: error {}", id, error);
  }
  for (const Operand* operand : {&a, &b, &c}) {
    if (operand->refers != Operand::Refers::kToNothing) MarkReference(*operand, start);
  }
}

void CodeBuffer::EmitLocked(asmjit::InstId id, const Operand& a, const Operand& b) {
  assembler_.lock();
  Emit(id, a, b);
}

void CodeBuffer::MarkReference(const Operand& operand, uint32_t instruction_start) {
  const uint32_t last_word = assembler_.offset() - sizeof(int32_t);
  uint32_t field = operand.machine.isImm() ? last_word : instruction_start;
  while (LoadUnaligned<int32_t>(assembler_.bufferData() + field) != Operand::kPlaceholder) {
    CB_CHECK(field++ < last_word);
  }
  StoreUnaligned<int32_t>(assembler_.bufferData() + field, 0);
  if (operand.refers == Operand::Refers::kToSymbol) {
    AddMark(Mark::Kind::kSymbolValue, field, operand.target, operand.addend);
  } else {
    AddMark(Mark::Kind::kLabel, field, operand.target, operand.addend - (last_word - field));
  }
}

void CodeBuffer::AddMark(Mark::Kind kind, uint32_t buffer_offset, uint32_t target, int32_t addend) {
  marks_.push_back({kind, static_cast<uint32_t>(fragments_.size()), buffer_offset - open_begin_, target, addend});
}

void CodeBuffer::EmitCall(Symbol callee) {
  static constexpr uint8_t kRelativeCall[] = {0xe8, 0, 0, 0, 0};
  AddMark(Mark::Kind::kSymbolRelative, assembler_.offset() + 1, Index(callee), -4);
  assembler_.embed(kRelativeCall, sizeof kRelativeCall);
}

void CodeBuffer::RecordCallSite(uint32_t site) {
  if (site != kNoSite) AddMark(Mark::Kind::kCallSite, assembler_.offset(), site, 0);
}

void CodeBuffer::EmitTableEntry(Label target, uint32_t entry_number) {
  const int32_t entry = 0;
  AddMark(Mark::Kind::kLabel, assembler_.offset(), static_cast<uint32_t>(target), entry_number * sizeof entry);
  assembler_.embed(&entry, sizeof entry);
}

Operand CodeBuffer::Literal(int64_t bits, Type type) {
  constexpr size_t kSearchLimit = 32;
  for (size_t i = 0; i < literals_.size() && i < kSearchLimit; ++i) {
    const PooledLiteral& literal = literals_[literals_.size() - 1 - i];
    if (literal.bits == bits && literal.type == type) return MemoryAt(literal.label, SizeOf(type));
  }
  const Section code = SwitchTo(section_ < Section::kCold ? Section::kHotData : Section::kColdData);
  literals_.push_back({bits, type, NewLabel()});
  Bind(literals_.back().label);
  assembler_.embed(&bits, SizeOf(type));
  SwitchTo(code);
  return MemoryAt(literals_.back().label, SizeOf(type));
}

Label CodeBuffer::NewLabel() {
  label_fragments_.push_back(0);
  return static_cast<Label>(label_fragments_.size() - 1);
}

void CodeBuffer::Bind(Label label) {
  if (assembler_.offset() != open_begin_) Close(Exit::kFallThrough, Label::kNone);
  label_fragments_[static_cast<uint32_t>(label)] = fragments_.size();
}

void CodeBuffer::JumpIf(Flags flags, Label target) {
  Close(Exit::kJumpIf, target);
  fragments_.back().flags = flags;
}

void CodeBuffer::Close(Exit exit, Label target) {
  const uint32_t end = assembler_.offset();
  fragments_.push_back({open_begin_, end - open_begin_, static_cast<uint32_t>(target), section_, exit, {}});
  open_begin_ = end;
}

Section CodeBuffer::SwitchTo(Section section) {
  Close(Exit::kFallThrough, Label::kNone);
  return std::exchange(section_, section);
}

}  // namespace coldbrew::backend::baseline
