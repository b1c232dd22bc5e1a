// Collects machine code as fragments that are ordered and joined only at the end. So code for an edge can be put out of
// line at once, the prologue can be written last, and every jump gets its shortest form. asmjit encodes the rest.
#pragma once
#include <asmjit/x86/x86assembler.h>

#include <vector>

#include "backend/baseline/registers.h"
#include "compiler/lir/compiled_unit.h"

namespace coldbrew::backend::baseline {

namespace x86 = asmjit::x86;
namespace Inst = x86::Inst;
using Flags = x86::CondCode;

enum class Label : uint32_t { kNone = UINT32_MAX };

// In the order in which they lie. Code in a section continues where that section left off.
enum class Section : uint8_t { kPrologue, kHot, kHotStubs, kHotData, kCold, kColdStubs, kColdData, kEpilogue };

// An asmjit operand, whose immediate or displacement may stand for a symbol or a label.
struct Operand {
  enum class Refers : uint8_t { kToNothing, kToSymbol, kToLabel };
  // Forces a 32-bit field, and marks it in the encoded instruction.
  static constexpr int32_t kPlaceholder = 0x7e5d4c3b;

  Operand() = default;
  Operand(const asmjit::Operand& operand) : machine(operand) {}  // NOLINT(google-explicit-constructor)
  Operand(const asmjit::Operand& operand, Refers refers, uint32_t target, int32_t addend)
      : machine(operand), refers(refers), target(target), addend(addend) {}

  asmjit::Operand machine;
  Refers refers = Refers::kToNothing;
  uint32_t target = 0;
  int32_t addend = 0;
};

inline Operand Immediate(int64_t value) { return asmjit::Imm(value); }
inline Operand Immediate(Symbol symbol) {
  return {asmjit::Imm(Operand::kPlaceholder), Operand::Refers::kToSymbol, Index(symbol), 0};
}
inline Operand MemoryAt(Label label, uint32_t size) {
  return {x86::ptr(x86::rip, Operand::kPlaceholder, size), Operand::Refers::kToLabel, static_cast<uint32_t>(label), -4};
}
inline Operand Sized(Reg reg, Type type) {
  if (reg >= kXmm0) return x86::xmm(reg - kXmm0);
  return Is64Bit(type) ? Operand(x86::gpq(reg)) : Operand(x86::gpd(reg));
}
constexpr uint32_t SizeOf(Type type) { return Is64Bit(type) ? 8 : 4; }
constexpr bool FitsImmediate(int64_t value) { return value == static_cast<int32_t>(value); }

class CodeBuffer {
 public:
  // The first `block_count` labels exist already.
  explicit CodeBuffer(uint32_t block_count);

  void Emit(asmjit::InstId id, const Operand& a = {}, const Operand& b = {}, const Operand& c = {});
  void EmitLocked(asmjit::InstId id, const Operand& a, const Operand& b);
  void EmitCall(Symbol callee);
  // Notes that the call just emitted belongs to `site`.
  void RecordCallSite(uint32_t site);
  // A word that holds the distance to `target` from the table's start.
  void EmitTableEntry(Label target, uint32_t entry_number);
  // A memory operand that holds `bits`.
  Operand Literal(int64_t bits, Type type);

  Label NewLabel();
  void Bind(Label label);
  void Jump(Label target) { Close(Exit::kJump, target); }
  void JumpIf(Flags flags, Label target);
  // Becomes a copy of the epilogue section.
  void Return() { Close(Exit::kReturn, Label::kNone); }

  // Returns the section that was current.
  Section SwitchTo(Section section);

  CompiledUnit Link() &&;

 private:
  friend class Linker;
  enum class Exit : uint8_t { kFallThrough, kJump, kJumpIf, kReturn };

  struct Fragment {
    uint32_t begin;  // In the assembler's buffer.
    uint32_t size;
    uint32_t target;  // A label, until the linker makes it a fragment.
    Section section;
    Exit exit;
    Flags flags;
  };
  struct Mark {
    enum class Kind : uint8_t { kSymbolValue, kSymbolRelative, kLabel, kCallSite };
    Kind kind;
    uint32_t fragment;
    uint32_t offset;  // In the fragment.
    uint32_t target;
    int32_t addend;
  };
  struct PooledLiteral {
    int64_t bits;
    Type type;
    Label label;
  };

  void Close(Exit exit, Label target);
  void AddMark(Mark::Kind kind, uint32_t buffer_offset, uint32_t target, int32_t addend);
  void MarkReference(const Operand& operand, uint32_t instruction_start);

  asmjit::CodeHolder holder_;
  x86::Assembler assembler_;
  std::vector<Fragment> fragments_;  // The open one is not among them.
  std::vector<uint32_t> label_fragments_;
  std::vector<Mark> marks_;
  std::vector<PooledLiteral> literals_;
  uint32_t open_begin_ = 0;
  Section section_ = Section::kHot;
};

}  // namespace coldbrew::backend::baseline
