// Joins a code buffer's fragments into a unit: orders them, drops needless jumps, and sizes the others.
#include <algorithm>
#include <cstring>

#include "backend/baseline/code_buffer.h"
#include "base/bits.h"

namespace coldbrew::backend::baseline {

class Linker {
 public:
  explicit Linker(const CodeBuffer& buffer)
      : buffer_(buffer), bytes_(buffer.assembler_.bufferData()), piece_of_(buffer.fragments_.size()) {}

  CompiledUnit Run() {
    Order();
    ShortenJumpChains();
    DropNeedlessJumps();
    SizeJumps();
    Write();
    ResolveMarks();
    return std::move(unit_);
  }

 private:
  using Exit = CodeBuffer::Exit;
  using Mark = CodeBuffer::Mark;

  // A unit this small stays in one part, where short jumps reach its cold code.
  static constexpr uint32_t kSmallestSplitSize = 96;
  static constexpr uint8_t kShortJumpSize = 2;
  static constexpr uint8_t kLongJumpSize = 5;
  static constexpr uint8_t kLongJumpIfSize = 6;

  struct Piece : CodeBuffer::Fragment {
    uint32_t offset = 0;
    uint8_t exit_size = 0;
    bool is_target = false;

    bool jumps() const { return exit == Exit::kJump || exit == Exit::kJumpIf; }
    bool is_bare_jump() const { return size == 0 && exit == Exit::kJump; }
    bool is_nothing() const { return size == 0 && exit == Exit::kFallThrough; }
    uint8_t long_size() const { return exit == Exit::kJump ? kLongJumpSize : kLongJumpIfSize; }
  };

  bool InSamePart(uint32_t a, uint32_t b) const { return (a < first_cold_) == (b < first_cold_); }

  void Order() {
    constexpr size_t kSections = static_cast<size_t>(Section::kEpilogue) + 1;
    uint32_t next[kSections + 1] = {};
    for (const auto& fragment : buffer_.fragments_) ++next[static_cast<size_t>(fragment.section) + 1];
    for (size_t i = 1; i <= kSections; ++i) next[i] += next[i - 1];
    first_cold_ = next[static_cast<size_t>(Section::kCold)];
    pieces_.resize(piece_of_.size());
    for (size_t i = 0; i < piece_of_.size(); ++i) {
      piece_of_[i] = next[static_cast<size_t>(buffer_.fragments_[i].section)]++;
      pieces_[piece_of_[i]] = {buffer_.fragments_[i]};
    }
    epilogue_ = pieces_.back();
    pieces_.pop_back();
    if (buffer_.assembler_.offset() < kSmallestSplitSize) first_cold_ = pieces_.size();
  }

  uint32_t Destination(uint32_t label) const {
    constexpr int kMaximumHops = 8;  // Jumps may form a cycle.
    uint32_t at = piece_of_[buffer_.label_fragments_[label]];
    for (int hops = 0;; ++hops) {
      while (pieces_[at].is_nothing()) ++at;
      if (!pieces_[at].is_bare_jump() || hops == kMaximumHops) return at;
      at = piece_of_[buffer_.label_fragments_[pieces_[at].target]];
    }
  }

  void ShortenJumpChains() {
    destinations_.resize(buffer_.label_fragments_.size());
    for (uint32_t label = 0; label < destinations_.size(); ++label) destinations_[label] = Destination(label);
    for (Piece& piece : pieces_) {
      if (!piece.jumps()) continue;
      piece.target = destinations_[piece.target];
      pieces_[piece.target].is_target = true;
    }
    for (const Mark& mark : buffer_.marks_) {
      if (mark.kind == Mark::Kind::kLabel) pieces_[destinations_[mark.target]].is_target = true;
    }
  }

  void DropNeedlessJumps() {
    bool is_reached = true;
    for (Piece& piece : pieces_) {
      is_reached |= piece.is_target || piece.size != 0;
      if (!is_reached && piece.is_bare_jump()) piece.exit = Exit::kFallThrough;
      if (piece.exit == Exit::kJump || piece.exit == Exit::kReturn) is_reached = false;
    }
    constexpr uint32_t kNoPiece = UINT32_MAX;
    uint32_t next = kNoPiece;
    uint32_t after_next = kNoPiece;
    for (uint32_t at = pieces_.size(); at-- > 0;) {
      Piece& piece = pieces_[at];
      if (at + 1 == first_cold_) next = after_next = kNoPiece;
      if (piece.jumps() && piece.target == next) piece.exit = Exit::kFallThrough;
      if (piece.exit == Exit::kJumpIf && piece.target == after_next && pieces_[next].is_bare_jump() &&
          !pieces_[next].is_target) {
        piece.flags = x86::negateCond(piece.flags);
        piece.target = pieces_[next].target;
        pieces_[next].exit = Exit::kFallThrough;
        next = after_next;
      }
      if (piece.is_nothing()) continue;
      after_next = next;
      next = at;
    }
  }

  // Jumps start short and only grow, so this ends.
  void SizeJumps() {
    for (uint32_t at = 0; at < pieces_.size(); ++at) {
      Piece& piece = pieces_[at];
      if (piece.exit == Exit::kReturn) piece.exit_size = epilogue_.size;
      if (piece.jumps()) piece.exit_size = InSamePart(at, piece.target) ? kShortJumpSize : piece.long_size();
    }
    uint32_t total = 0;
    for (bool grew = true; grew;) {
      grew = false;
      total = 0;
      for (Piece& piece : pieces_) {
        piece.offset = total;
        total += piece.size + piece.exit_size;
      }
      for (Piece& piece : pieces_) {
        if (!piece.jumps() || piece.exit_size != kShortJumpSize) continue;
        const int32_t distance = pieces_[piece.target].offset - (piece.offset + piece.size + kShortJumpSize);
        if (distance == static_cast<int8_t>(distance)) continue;
        piece.exit_size = piece.long_size();
        grew = true;
      }
    }
    unit_.code.resize(total);
    unit_.hot_size = first_cold_ < pieces_.size() ? pieces_[first_cold_].offset : total;
  }

  void Refer(uint32_t from, uint32_t field, uint32_t to, int32_t addend) {
    if (InSamePart(from, to)) {
      StoreUnaligned<int32_t>(&unit_.code[field], pieces_[to].offset + addend - field);
    } else {
      unit_.relocations.push_back({Relocation::Kind::kUnitRelative, field, pieces_[to].offset, addend});
    }
  }

  void Write() {
    unit_.relocations.reserve(buffer_.marks_.size());
    for (uint32_t at = 0; at < pieces_.size(); ++at) {
      const Piece& piece = pieces_[at];
      uint8_t* out = std::copy_n(bytes_ + piece.begin, piece.size, unit_.code.data() + piece.offset);
      if (piece.exit == Exit::kReturn) std::memcpy(out, bytes_ + epilogue_.begin, epilogue_.size);
      if (!piece.jumps()) continue;
      const uint32_t end = piece.offset + piece.size + piece.exit_size;
      const uint8_t flags = static_cast<uint8_t>(piece.flags);
      if (piece.exit_size == kShortJumpSize) {
        out[0] = piece.exit == Exit::kJump ? 0xeb : 0x70 + flags;
        out[1] = pieces_[piece.target].offset - end;
        continue;
      }
      out[0] = piece.exit == Exit::kJump ? 0xe9 : 0x0f;
      if (piece.exit == Exit::kJumpIf) out[1] = 0x80 + flags;
      Refer(at, end - 4, piece.target, -4);
    }
  }

  void ResolveMarks() {
    for (const Mark& mark : buffer_.marks_) {
      const uint32_t piece = piece_of_[mark.fragment];
      const uint32_t offset = pieces_[piece].offset + mark.offset;
      switch (mark.kind) {
        case Mark::Kind::kSymbolValue:
          unit_.relocations.push_back({Relocation::Kind::kSymbolValue, offset, mark.target, mark.addend});
          break;
        case Mark::Kind::kSymbolRelative:
          unit_.relocations.push_back({Relocation::Kind::kSymbolRelative, offset, mark.target, mark.addend});
          break;
        case Mark::Kind::kLabel: Refer(piece, offset, destinations_[mark.target], mark.addend); break;
        case Mark::Kind::kCallSite: unit_.call_sites.push_back({offset, mark.target}); break;
      }
    }
  }

  const CodeBuffer& buffer_;
  const uint8_t* bytes_;
  std::vector<uint32_t> piece_of_;      // By fragment.
  std::vector<uint32_t> destinations_;  // By label.
  std::vector<Piece> pieces_;
  Piece epilogue_{};
  uint32_t first_cold_ = 0;
  CompiledUnit unit_;
};

CompiledUnit CodeBuffer::Link() && {
  Close(Exit::kFallThrough, Label::kNone);
  return Linker(*this).Run();
}

}  // namespace coldbrew::backend::baseline
