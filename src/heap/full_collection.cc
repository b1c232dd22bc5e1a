// Marks in a side bitmap, which then replaces the start bits. Sweeping touches no object: the gaps in a block
// are found when allocation comes to it.
#include "heap/tracer.h"

namespace coldbrew {
namespace {

class FullCollection final : public Tracer<FullCollection> {
 public:
  static constexpr bool kTracesClasses = true;

  FullCollection(Spaces& spaces, const CollectionRequest& request)
      : Tracer(spaces, request), first_collectable_(FirstRefOf(spaces.metadata.first)), marks_(spaces.marks) {}

  void Run() {
    for (const Region* region : {&spaces_.metadata, &spaces_.java}) {
      for (uint32_t block = region->first; block < region->frontier; ++block) {
        if (spaces_.blocks[block].state == BlockState::kOld) spaces_.blocks[block].amount = 0;
      }
    }
    request_.roots(*this);
    ForEachUsedCard(kImageHeapStart >> kRefShift, spaces_.image_end, [this](size_t card) { ScanCard(card); });
    Finish();
    spaces_.old_bytes = 0;
    Sweep(spaces_.metadata);
    Sweep(spaces_.java);
  }

  bool is_full() const override { return true; }
  void Exact(uint32_t* slot) override { Keep(slot); }

  void Ambiguous(const void* begin, const void* end) override {
    ForEachCandidate(cage_, begin, end, [this](uint32_t ref) {
      if (ref < first_collectable_ || BlockOf(ref) >= spaces_.java.frontier) return;
      uint32_t object = spaces_.FindSettledObject(ref);
      Keep(&object);
    });
  }

  [[gnu::always_inline]] void Keep(const uint32_t* slot) {
    uint32_t ref = *slot;
    if (Survives(slot)) return;
    marks_.Set(ref);
    Block& block = spaces_.blocks[BlockOf(ref)];
    if (block.state == BlockState::kOld) block.amount += SizeOf(At(ref));
    work_.push_back(ref);
  }

  bool Survives(const uint32_t* slot) const { return *slot < first_collectable_ || marks_.Test(*slot); }

 private:
  void Sweep(Region& region) {
    region.gap = {};
    region.gap_search_end = 0;
    region.sparse_blocks.clear();
    // Downwards, so that the lowest sparse block is reused first and the highest ones can empty.
    for (uint32_t index = region.frontier; index-- > region.first;) {
      Block& block = spaces_.blocks[index];
      if (block.state != BlockState::kOld && block.state != BlockState::kOldLarge) continue;
      bool is_large = block.state == BlockState::kOldLarge;
      size_t live = block.amount;
      if (is_large) live = marks_.Test(FirstRefOf(index)) ? live * kBlockSize : 0;
      std::memcpy(spaces_.starts.WordsOfBlock(index), marks_.WordsOfBlock(index), Bitmap::kWordsPerBlock * 8);
      marks_.ClearBlock(index);
      spaces_.old_bytes += live;
      if (live == 0) {
        spaces_.FreeBlocks(region, index, is_large ? block.amount : 1);
      } else if (!is_large && live < kBlockSize * 3 / 4) {
        region.sparse_blocks.push_back(index);
      }
    }
  }

  const uint32_t first_collectable_;
  Bitmap marks_;
};

}  // namespace

void CollectFull(Spaces& spaces, const CollectionRequest& request) { FullCollection(spaces, request).Run(); }

}  // namespace coldbrew
