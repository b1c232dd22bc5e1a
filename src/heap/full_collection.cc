// Marks in a side bitmap, which then replaces the start bits. Sweeping touches no object: the gaps in a block
// are found when allocation comes to it.
#include "heap/tracer.h"

namespace coldbrew {
namespace {

class FullCollection final : public Tracer<FullCollection> {
 public:
  static constexpr bool kTracesClasses = true;

  FullCollection(Spaces& spaces, const CollectionRequest& request, uint32_t /*member*/)
      : Tracer(spaces, request), first_collectable_(FirstRefOf(spaces.metadata.first)), marks_(spaces.marks) {}

  ~FullCollection() { FlushLiveBytes(); }

  void Run() {
    for (const Region* region : {&spaces_.metadata, &spaces_.java}) {
      for (uint32_t block = region->first; block < region->frontier; ++block) {
        if (spaces_.blocks[block].state == BlockState::kOld) spaces_.blocks[block].amount = 0;
      }
    }
    request_.roots(*this);
    ForEachUsedCard(kImageHeapStart >> kRefShift, spaces_.image_end, [this](size_t card) { ScanCard(card); });
    TraceTogether(true, [](FullCollection& /*member*/) {});
    Finish();
    FlushLiveBytes();
    spaces_.metadata_gap = {};
    std::ranges::fill(spaces_.promotion_gaps, Gap());
    spaces_.metadata_bytes = Sweep(spaces_.metadata);
    spaces_.old_bytes = Sweep(spaces_.java);
  }

  bool is_full() const override { return true; }
  void Exact(uint32_t* slot) override { Keep(slot); }

  void Ambiguous(const void* begin, const void* end) override {
    ForEachCandidate(spaces_, begin, end, [this](uint32_t ref) {
      if (ref < first_collectable_ || BlockOf(ref) >= spaces_.java.frontier) return;
      uint32_t object = spaces_.FindSettledObject(ref);
      Keep(&object);
    });
  }

  // An item of work is an object that is marked but not scanned.
  [[gnu::always_inline]] void Keep(const uint32_t* slot) {
    if (!Survives(slot) && marks_.Claim(*slot)) work_.push_back(At(*slot));
  }

  static const void* Target(void* object) { return object; }

  [[gnu::always_inline]] void Process(void* item) {
    auto* object = static_cast<HeapObject*>(item);
    CountLive(object);
    if (object->is_metadata() && static_cast<Meta*>(object)->meta_kind() == MetaKind::kProfile) [[unlikely]] {
      return KeepProfile(object);
    }
    Scan(object);
  }

  bool Survives(const uint32_t* slot) const { return *slot < first_collectable_ || marks_.Test(*slot); }

 private:
  // A profile's one reference leads to the classes that it has seen, which it must not keep loaded.
  [[gnu::noinline]] void KeepProfile(HeapObject* profile) {
    HeapObject* classes = profile->at<Ref<HeapObject>>(kHeaderSize);
    if (classes == nullptr || !marks_.Claim(Compress(classes))) return;
    CountLive(classes);
    ForEachSlot(classes, [this](uint32_t* slot) {
      if (!Survives(slot)) Weak(slot);
    });
  }

  void CountLive(const HeapObject* object) {
    if (BlockOf(Compress(object)) != counted_block_) FlushLiveBytes(), counted_block_ = BlockOf(Compress(object));
    live_bytes_ += SizeOf(object);
  }

  // Neighbours tend to be marked one after another, so their sizes are summed before the shared count is touched.
  void FlushLiveBytes() {
    Block& block = spaces_.blocks[counted_block_];
    if (block.state == BlockState::kOld && live_bytes_ != 0) std::atomic_ref(block.amount) += live_bytes_;
    live_bytes_ = 0;
  }

  // Gives the bytes that live.
  size_t Sweep(Region& region) {
    size_t total = 0;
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
      total += live;
      if (live == 0) {
        spaces_.FreeBlocks(region, index, is_large ? block.amount : 1);
      } else if (!is_large && live < kBlockSize * 3 / 4) {
        region.sparse_blocks.push_back(index);
      }
    }
    return total;
  }

  const uint32_t first_collectable_;
  Bitmap marks_;
  uint32_t counted_block_ = 0;
  uint32_t live_bytes_ = 0;
};

}  // namespace

void CollectFull(Spaces& spaces, const CollectionRequest& request) { FullCollection(spaces, request, 0).Run(); }

}  // namespace coldbrew
