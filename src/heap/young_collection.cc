// Every survivor becomes old at once, so afterwards no card is dirty and no block is young. An object that a
// stack points at stays where it is, and its block turns old around it.
#include <algorithm>

#include "base/check.h"
#include "heap/tracer.h"

namespace coldbrew {
namespace {

// Replaces the class word of an object that has been copied; its status is then the copy's reference.
constexpr uint32_t kForwarded = 0xFF;

class YoungCollection final : public Tracer<YoungCollection> {
 public:
  static constexpr bool kTracesClasses = false;

  YoungCollection(Spaces& spaces, const CollectionRequest& request) : Tracer(spaces, request), blocks_(spaces.blocks) {}

  void Run() {
    request_.roots(*this);
    // Nothing may move until all that must stay is known.
    PinCandidates();
    for (uint32_t* slot : exact_roots_) Keep(slot);
    ScanDirtyCards();
    Finish();
    ReleaseYoungBlocks();
  }

  bool is_full() const override { return false; }
  void Exact(uint32_t* slot) override { exact_roots_.push_back(slot); }

  void Ambiguous(const void* begin, const void* end) override {
    ForEachCandidate(cage_, begin, end, [this](uint32_t ref) {
      uint32_t block = BlockOf(ref);
      if (block < spaces_.java.first || block >= spaces_.java.frontier) return;
      if (blocks_[block].state == BlockState::kYoung) {
        candidates_.push_back(ref);
      } else if (blocks_[block].state >= BlockState::kYoungLarge) {
        uint32_t large = spaces_.FindSettledObject(ref);
        Keep(&large);
      }
    });
  }

  [[gnu::always_inline]] void Keep(uint32_t* slot) {
    uint32_t ref = *slot;
    if (ref < (kJavaHeapStart >> kRefShift)) return;
    BlockState state = blocks_[BlockOf(ref)].state;
    if (state == BlockState::kYoung || (state == BlockState::kPinned && !spaces_.starts.Test(ref))) {
      *slot = Evacuate(At(ref));
    } else if (state == BlockState::kYoungLarge) {
      blocks_[BlockOf(ref)].state = BlockState::kOldLarge;
      KeepInPlace(ref);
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
    if (object->class_word == kForwarded) return object->status;
    const Shape* shape = object->shape();
    size_t size = shape->is_array() ? ArraySize(shape->element_shift, object->at<uint32_t>(kArrayLengthOffset))
                                    : shape->instance_size;
    uint32_t copy = spaces_.AllocateOld(spaces_.java, size >> kRefShift);
    if (copy == 0) Fatal("the heap's address range is used up");
    Copy(At(copy), object, size);
    object->class_word = kForwarded;
    object->status = copy;
    spaces_.old_bytes += size;
    if (shape->shape_kind != ShapeKind::kPrimitiveArray) work_.push_back(copy);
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

  void KeepInPlace(uint32_t ref) {
    spaces_.starts.Set(ref);
    spaces_.old_bytes += SizeOf(At(ref));
    work_.push_back(ref);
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
          KeepInPlace(object);
        }
        object = next;
      }
    }
  }

  void ScanDirtyCards() {
    uint8_t* cards = spaces_.cards();
    ForEachUsedCard(kImageHeapStart >> kRefShift, spaces_.image_end, [&](size_t card) {
      if (std::exchange(cards[card], kWrittenCard) == kDirtyCard) ScanCard(card);
    });
    for (const Region* region : {&spaces_.metadata, &spaces_.java}) {
      ForEachUsedCard(FirstRefOf(region->first), FirstRefOf(region->frontier), [&](size_t card) {
        cards[card] = 0;
        const Block* block = &blocks_[card >> (kBlockShift - kCardShift)];
        if (block->state == BlockState::kContinued) block -= block->amount;
        if (block->state == BlockState::kOld || block->state == BlockState::kOldLarge) ScanCard(card);
      });
    }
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
  std::vector<uint32_t> candidates_;
  std::vector<uint32_t*> exact_roots_;
};

}  // namespace

void CollectYoung(Spaces& spaces, const CollectionRequest& request) { YoungCollection(spaces, request).Run(); }

}  // namespace coldbrew
