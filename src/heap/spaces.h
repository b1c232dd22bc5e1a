// The cage's mapping, its side tables, and the blocks into which collected memory is divided.
#pragma once
#include <bit>
#include <cstdint>
#include <mutex>
#include <vector>

#include "base/error.h"
#include "heap/crew.h"
#include "heap/heap.h"

namespace coldbrew {

inline constexpr int kBlockShift = 15;
inline constexpr size_t kBlockSize = size_t{1} << kBlockShift;
// A larger object gets blocks of its own, and is never copied.
inline constexpr size_t kLargeObjectSize = kBlockSize / 2;
// An image card that was once dirty, and so may lead out of the image.
inline constexpr uint8_t kWrittenCard = 2;

enum class BlockState : uint8_t {
  kFree,
  kYoung,       // Objects in sequence from its start, up to a zero word.
  kPinned,      // During a collection: young, and holding objects that stay in place.
  kOld,         // Objects wherever the start bits say.
  kYoungLarge,  // The first block of a large object.
  kOldLarge,
  kContinued,  // Its other blocks.
};

struct Block {
  BlockState state;
  bool is_dirty;  // Free memory that is not known to be zero.
  // kOld: live bytes at the last marking. The first block of a large object: its blocks. kContinued: how many
  // blocks back that first one is.
  uint32_t amount;
};

// One bit for each 8 bytes of the cage, so that one word covers one card.
class Bitmap {
 public:
  explicit Bitmap(uint64_t* words = nullptr) : words_(words) {}
  bool Test(uint32_t ref) const { return ((words_[ref / 64] >> (ref % 64)) & 1) != 0; }
  void Set(uint32_t ref) { words_[ref / 64] |= uint64_t{1} << (ref % 64); }
  // For several threads at once. False if it was set already.
  bool Claim(uint32_t ref) {
    uint64_t bit = uint64_t{1} << (ref % 64);
    return (std::atomic_ref(words_[ref / 64]).fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }
  uint64_t* words() const { return words_; }
  uint64_t* WordsOfBlock(uint32_t block) const { return words_ + (size_t{block} * kWordsPerBlock); }
  void ClearBlock(uint32_t block) const { std::memset(WordsOfBlock(block), 0, kWordsPerBlock * sizeof(uint64_t)); }

  // The highest set bit in [floor, ref], or zero. `floor` is a multiple of 64.
  uint32_t FindAtOrBefore(uint32_t ref, uint32_t floor) const {
    uint32_t index = ref / 64;
    uint64_t word = words_[index] & (~uint64_t{0} >> (63 - (ref % 64)));
    while (word == 0) {
      if (index == floor / 64) return 0;
      word = words_[--index];
    }
    return (index * 64) + 63 - std::countl_zero(word);
  }

  // The lowest set bit in [ref, end), or `end`, which is a multiple of 64.
  uint32_t FindAtOrAfter(uint32_t ref, uint32_t end) const {
    if (ref >= end) return end;
    uint32_t index = ref / 64;
    uint64_t word = words_[index] & (~uint64_t{0} << (ref % 64));
    while (word == 0) {
      if (++index == end / 64) return end;
      word = words_[index];
    }
    return (index * 64) + std::countr_zero(word);
  }

  static constexpr size_t kWordsPerBlock = kBlockSize / kObjectAlignment / 64;

 private:
  uint64_t* words_;
};

inline constexpr uint32_t kRefsPerBlock = kBlockSize >> kRefShift;
inline uint32_t BlockOf(uint32_t ref) { return ref / kRefsPerBlock; }
inline uint32_t FirstRefOf(uint32_t block) { return block * kRefsPerBlock; }

// A range of blocks, with non-moving allocation into the gaps between its old objects.
struct Region {
  uint32_t first = 0;
  uint32_t limit = 0;
  uint32_t frontier = 0;     // No block from here on has been used.
  uint32_t lowest_free = 0;  // No block below it is free.
  uint32_t used_blocks = 0;

  std::vector<uint32_t> sparse_blocks;  // Old blocks with gaps worth reusing.
};

// Free memory in an old block, which one thread at a time allocates from.
struct Gap {
  uint32_t top = 0;
  uint32_t end = 0;
  uint32_t block_end = 0;
};

class Spaces {
 public:
  static Result<std::unique_ptr<Spaces>> Create(const HeapOptions& options);
  Spaces(uint8_t* mapping, const HeapOptions& heap_options);
  ~Spaces();

  HeapObject* At(uint32_t ref) const { return DecompressNonNull<HeapObject>(cage, ref); }
  uint8_t* cards() const { return cage + kCardTableOffset; }
  bool InImage(uint32_t ref) const { return ref < FirstRefOf(metadata.first); }

  // Zero if there are not that many consecutive free blocks. They are not cleared.
  uint32_t TakeBlocks(Region& region, uint32_t count, BlockState state);
  void FreeBlocks(Region& region, uint32_t first, uint32_t count);
  void ClearBlocks(uint32_t first, uint32_t count);
  // Hands the pages of free blocks back to the system, but for the lowest `keep` of them.
  void ReleaseFreeBlocks(Region& region, uint32_t keep);

  // Room for an old object of at most kLargeObjectSize, neither cleared nor marked as a start; zero if the region is
  // full.
  uint32_t AllocateOld(Region& region, Gap& gap, uint32_t refs) {
    if (gap.top + refs > gap.end && !FindGap(region, gap, refs)) return 0;
    return std::exchange(gap.top, gap.top + refs);
  }

  // The old, large or image object that covers this address, or zero.
  uint32_t FindSettledObject(uint32_t ref) const;

  const HeapOptions options;
  uint8_t* cage;
  Block* blocks;
  Bitmap starts;        // Of old objects, metadata and large objects.
  Bitmap image_starts;  // Mapped from the image.
  Bitmap marks;
  uint32_t image_end = kImageHeapStart >> kRefShift;
  Region metadata;
  Region java;
  Gap metadata_gap;
  std::vector<Gap> promotion_gaps;  // One for each member of the crew.
  Crew crew;

  std::mutex mutex;
  std::vector<uint32_t> young_blocks;  // A large object's first only.
  size_t young_bytes = 0;
  size_t last_promoted_bytes = SIZE_MAX;
  size_t young_budget = 0;    // A young collection is due when this much is allocated.
  size_t full_trigger = 0;    // A full one is due when old objects and metadata together reach this.
  size_t old_bytes = 0;       // What the last marking found, and all that has been promoted since.
  size_t metadata_bytes = 0;  // Likewise. As in HotSpot, they do not count against the heap's limit.
  AllocationBuffer overflow;  // For objects that would waste too much of a thread's buffer.
  bool is_arena = false;
  int64_t budget_set_at = 0;
  int64_t nanos_under_budget = 0;  // Spent on young collections since then.
  HeapStatistics statistics;

 private:
  bool FindGap(Region& region, Gap& gap, uint32_t refs);

  uint8_t* mapping_;
  std::mutex gap_mutex_;
};

}  // namespace coldbrew
