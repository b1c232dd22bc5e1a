// Every survivor becomes old at once, so afterwards no card is dirty and no block is young. An object that a
// stack points at stays where it is, and its block turns old around it.
#include <algorithm>

#include "base/check.h"
#include "heap/tracer.h"

namespace coldbrew {
namespace {

// Replaces the class word of an object that has been copied; its status is then the copy's reference.
constexpr uint32_t kForwarded = 0xFF;
// Below this, waking a helper costs more than it saves.
constexpr size_t kWorthSharing = 256 * kKiB;

class YoungCollection final : public Tracer<YoungCollection> {
 public:
  static constexpr bool kTracesClasses = false;

  YoungCollection(Spaces& spaces, const CollectionRequest& request, uint32_t member)
      : Tracer(spaces, request), blocks_(spaces.blocks), member_(member), gap_(spaces.promotion_gaps[member]) {}
  ~YoungCollection() {
    spaces_.promotion_gaps[member_] = gap_;
    spaces_.old_bytes += promoted_bytes_;
  }

  void Run() {
    request_.roots(*this);
    // Nothing may move until all that must stay is known.
    PinCandidates();
    for (uint32_t ref : kept_in_place_) Scan(At(ref));
    for (uint32_t* slot : exact_roots_) Keep(slot);
    std::vector<AllocationBuffer> ranges = CardRanges();
    std::atomic<size_t> next_range = 0;
    TraceTogether(spaces_.last_promoted_bytes > kWorthSharing, [&](YoungCollection& member) {
      for (size_t index = next_range++; index < ranges.size(); index = next_range++) {
        member.ScanDirtyCards(ranges[index].top, ranges[index].end);
        member.Drain();
      }
    });
    Finish();
    ReleaseYoungBlocks();
  }

  bool is_full() const override { return false; }
  void Exact(uint32_t* slot) override { exact_roots_.push_back(slot); }

  void Ambiguous(const void* begin, const void* end) override {
    ForEachCandidate(spaces_, begin, end, [this](uint32_t ref) {
      uint32_t block = BlockOf(ref);
      if (block < spaces_.java.first || block >= spaces_.java.frontier) return;
      if (blocks_[block].state == BlockState::kYoung) {
        candidates_.push_back(ref);
      } else if (blocks_[block].state >= BlockState::kYoungLarge) {
        uint32_t large = spaces_.FindSettledObject(ref);
        if (ClaimLarge(large)) kept_in_place_.push_back(large);
      }
    });
  }

  // An item of work is a slot that leads to a young object.
  [[gnu::always_inline]] void Keep(uint32_t* slot) {
    uint32_t ref = *slot;
    if (ref < (kJavaHeapStart >> kRefShift)) return;
    BlockState state = blocks_[BlockOf(ref)].state;
    if (state == BlockState::kYoung || state == BlockState::kYoungLarge ||
        (state == BlockState::kPinned && !spaces_.starts.Test(ref))) {
      work_.push_back(slot);
    }
  }

  const void* Target(void* slot) const { return At(*static_cast<uint32_t*>(slot)); }

  [[gnu::always_inline]] void Process(void* item) {
    auto* slot = static_cast<uint32_t*>(item);
    uint32_t ref = *slot;
    BlockState state = blocks_[BlockOf(ref)].state;
    // A slot may be listed twice, and be up to date already.
    if (state == BlockState::kYoung || state == BlockState::kPinned) [[likely]] {
      *slot = Evacuate(At(ref));
    } else if (ClaimLarge(ref)) {
      Scan(At(ref));
    }
  }

  bool Survives(uint32_t* slot) {
    uint32_t ref = *slot;
    BlockState state = blocks_[BlockOf(ref)].state;
    if (state == BlockState::kYoungLarge) return false;
    if ((state != BlockState::kYoung && state != BlockState::kPinned) || spaces_.starts.Test(ref)) return true;
    if (At(ref)->class_word != kForwarded) return false;
    *slot = At(ref)->status;
    return true;
  }

 private:
  [[gnu::always_inline]] uint32_t Evacuate(HeapObject* object) {
    std::atomic_ref header(object->at<uint64_t>(0));
    uint64_t seen = header.load(std::memory_order_acquire);
    if (static_cast<uint32_t>(seen) == kForwarded) return seen >> 32;
    const auto* shape = DecompressNonNull<Shape>(cage_, static_cast<uint32_t>(seen));
    size_t size = shape->is_array() ? ArraySize(shape->element_shift, object->at<uint32_t>(kArrayLengthOffset))
                                    : shape->instance_size;
    uint32_t copy = spaces_.AllocateOld(spaces_.java, gap_, size >> kRefShift);
    if (copy == 0) Fatal("the heap's address range is used up");
    Copy(At(copy), object, size);
    if (!header.compare_exchange_strong(seen, kForwarded | uint64_t{copy} << 32)) {
      gap_.top = copy;
      return seen >> 32;
    }
    // Only now, since whoever scans this block's cards takes it for a whole object.
    spaces_.starts.Set(copy);
    promoted_bytes_ += size;
    Scan(At(copy));
    return copy;
  }

  // Most objects are a few words long, which two overlapping moves copy faster than a call can.
  [[gnu::always_inline]] static void Copy(void* target, const void* source, size_t size) {
    auto* to = static_cast<uint8_t*>(target);
    const auto* from = static_cast<const uint8_t*>(source);
    if (size - 16 <= 16) {
      std::memcpy(to, from, 16);
      std::memcpy(to + size - 16, from + size - 16, 16);
    } else if (size - 32 <= 32) {
      std::memcpy(to, from, 32);
      std::memcpy(to + size - 32, from + size - 32, 32);
    } else {
      std::memcpy(to, from, size);
    }
  }

  void Settle(uint32_t ref) {
    spaces_.starts.Set(ref);
    promoted_bytes_ += SizeOf(At(ref));
  }

  bool ClaimLarge(uint32_t ref) {
    BlockState young = BlockState::kYoungLarge;
    if (!std::atomic_ref(blocks_[BlockOf(ref)].state).compare_exchange_strong(young, BlockState::kOldLarge))
      return false;
    Settle(ref);
    return true;
  }

  // Young objects have no start bits, so each block that was hit is walked from its start.
  void PinCandidates() {
    std::ranges::sort(candidates_);
    uint32_t object = 0;
    for (uint32_t candidate : candidates_) {
      object = std::max(object, FirstRefOf(BlockOf(candidate)));
      while (object <= candidate && At(object)->class_word != 0) {
        uint32_t next = object + (SizeOf(At(object)) >> kRefShift);
        if (candidate < next) {
          blocks_[BlockOf(object)].state = BlockState::kPinned;
          Settle(object);
          kept_in_place_.push_back(object);
        }
        object = next;
      }
    }
  }

  // All that has cards, in pieces for the crew to take.
  std::vector<AllocationBuffer> CardRanges() const {
    constexpr uint32_t kPiece = 2 * kMiB >> kRefShift;
    std::vector<AllocationBuffer> ranges;
    auto add = [&](uint64_t first, uint64_t end) {
      for (; first < end; first += kPiece) ranges.emplace_back(first, std::min(first + kPiece, end));
    };
    add(kImageHeapStart >> kRefShift, spaces_.image_end);
    for (const Region* region : {&spaces_.metadata, &spaces_.java})
      add(FirstRefOf(region->first), FirstRefOf(region->frontier));
    return ranges;
  }

  void ScanDirtyCards(uint32_t first_ref, uint32_t end_ref) {
    uint8_t* cards = spaces_.cards();
    if (spaces_.InImage(first_ref)) {
      return ForEachUsedCard(first_ref, end_ref, [&](size_t card) {
        if (std::exchange(cards[card], kWrittenCard) == kDirtyCard) ScanCard(card);
      });
    }
    ForEachUsedCard(first_ref, end_ref, [&](size_t card) {
      cards[card] = 0;
      const Block* block = &blocks_[card >> (kBlockShift - kCardShift)];
      if (block->state == BlockState::kContinued) block -= block->amount;
      if (block->state == BlockState::kOld || block->state == BlockState::kOldLarge) ScanCard(card);
    });
  }

  void ReleaseYoungBlocks() {
    for (uint32_t block : spaces_.young_blocks) {
      if (blocks_[block].state == BlockState::kPinned) {
        blocks_[block].state = BlockState::kOld;
        spaces_.java.sparse_blocks.push_back(block);
      } else if (blocks_[block].state != BlockState::kOldLarge) {
        spaces_.FreeBlocks(spaces_.java, block, blocks_[block].amount);
      }
    }
    spaces_.young_blocks.clear();
    spaces_.young_bytes = 0;
    spaces_.overflow = {};
  }

  Block* const blocks_;
  const uint32_t member_;
  Gap gap_;
  size_t promoted_bytes_ = 0;
  std::vector<uint32_t> candidates_;
  std::vector<uint32_t> kept_in_place_;
  std::vector<uint32_t*> exact_roots_;
};

}  // namespace

void CollectYoung(Spaces& spaces, const CollectionRequest& request) { YoungCollection(spaces, request, 0).Run(); }

}  // namespace coldbrew
