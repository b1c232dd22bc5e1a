// Where located values are used and live. A position is the number of an instruction. A phi's input counts as used by
// the terminator of the block that it comes from.
#pragma once
#include <span>
#include <vector>

#include "backend/baseline/selection.h"

namespace coldbrew::backend::baseline {

inline constexpr uint32_t kNever = UINT32_MAX;

class Liveness {
 public:
  Liveness(const Function& function, const Selection& selection);

  // The values that the code for [begin, end) reads, each once for each position.
  std::span<const Value> UsedAt(uint32_t begin, uint32_t end) const {
    return {reads_.data() + positions_[begin].first_read, reads_.data() + positions_[end].first_read};
  }
  std::span<const Value> UsedAt(uint32_t position) const { return UsedAt(position, position + 1); }
  // The positions that read `value`, from `from` on, in ascending order.
  std::span<const uint32_t> UsesFrom(Value value, uint32_t from) const;
  // The block's phis are included.
  std::span<const Value> LiveIn(BlockId block) const {
    return {live_in_.data() + first_live_in(block), live_in_.data() + first_live_in_[Index(block) + 1]};
  }
  // Numbers all the blocks' live-in values consecutively.
  uint32_t first_live_in(BlockId block) const { return first_live_in_[Index(block)]; }
  uint32_t live_in_total() const { return live_in_.size(); }

  const Block& BlockAt(uint32_t position) const { return function_.blocks[positions_[position].block]; }
  uint32_t hot_end() const { return hot_end_; }
  uint32_t last_hot_use(Value value) const { return positions_[Index(value)].last_hot_use; }
  // The first call after `position` in hot code.
  uint32_t NextHotCall(uint32_t position) const { return positions_[position].next_hot_call; }

 private:
  struct Position {
    uint32_t block = 0;
    uint32_t first_read = 0;
    uint32_t next_hot_call = kNever;
    uint32_t first_use = 0;  // Of the value defined here, as are the following.
    uint32_t last_use = kNever;
    uint32_t last_hot_use = 0;
  };

  void CollectReads();
  void Read(Value value, uint32_t position);
  void IndexUses();
  void FindLiveIns();

  const Function& function_;
  const Selection& selection_;
  std::vector<Position> positions_;
  std::vector<Value> reads_;
  std::vector<uint32_t> uses_;
  std::vector<uint32_t> first_live_in_;
  std::vector<Value> live_in_;
  uint32_t hot_end_ = 0;
};

// Which operand of the phis of `to` belongs to the edge from `from`.
uint32_t PhiOperandNumber(const Function& function, BlockId from, const Block& to);

}  // namespace coldbrew::backend::baseline
