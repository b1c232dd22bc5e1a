#include "heap/spaces.h"

#include "base/virtual_memory.h"

namespace coldbrew {
namespace {

constexpr size_t kBitmapBytes = kCageSize / kObjectAlignment / 8;
constexpr size_t kBlockTableBytes = (kCageSize >> kBlockShift) * sizeof(Block);
constexpr size_t kCardTableBytes = -int64_t{kCardTableOffset};
constexpr size_t kSideTableBytes = kCardTableBytes + kBlockTableBytes + (2 * kBitmapBytes);
// A short run touches too little memory to repay clearing a huge page.
constexpr size_t kSmallPagePrefix = 512 * kKiB;
constexpr size_t kHugePageSize = 2 * kMiB;
constexpr uint32_t kSmallestUsefulGap = 128 >> kRefShift;

void SetRange(Region& region, uint64_t start, uint64_t end) {
  region.first = region.frontier = region.lowest_free = static_cast<uint32_t>(start >> kBlockShift);
  region.limit = static_cast<uint32_t>(end >> kBlockShift);
}

}  // namespace

Result<std::unique_ptr<Spaces>> Spaces::Create(const HeapOptions& options) {
  auto mapping = ReserveAligned(kSideTableBytes, kCageSize, kCageSize);
  if (!mapping) return Fail("cannot reserve the heap's address range: {}", mapping.error().message);
  return std::make_unique<Spaces>(*mapping, options);
}

Spaces::Spaces(uint8_t* mapping, const HeapOptions& heap_options)
    : options(heap_options),
      cage(mapping + kSideTableBytes),
      blocks(reinterpret_cast<Block*>(cards() - kBlockTableBytes)),
      starts(reinterpret_cast<uint64_t*>(mapping)),
      marks(reinterpret_cast<uint64_t*>(mapping + kBitmapBytes)),
      promotion_gaps(heap_options.collector_threads),
      crew(heap_options.collector_threads),
      mapping_(mapping) {
  Protect(cage, kCodeEnd, Access::kNone);
  SetRange(metadata, kImageHeapStart, kMetadataEnd);
  // The last block is left out so that the end of every block is a reference.
  SetRange(java, kJavaHeapStart + kHugePageSize - kSmallPagePrefix, kCageSize - kBlockSize);
  PreferHugePages(cage + kJavaHeapStart + kHugePageSize, kCageSize - kJavaHeapStart - kHugePageSize);
}

Spaces::~Spaces() { Unmap(mapping_, kSideTableBytes + kCageSize); }

uint32_t Spaces::TakeBlocks(Region& region, uint32_t count, BlockState state) {
  while (region.lowest_free < region.frontier && blocks[region.lowest_free].state != BlockState::kFree) {
    ++region.lowest_free;
  }
  uint32_t first = region.lowest_free;
  for (uint32_t next = first; next < region.frontier && next - first < count; ++next) {
    if (blocks[next].state != BlockState::kFree) first = next + 1;
  }
  if (uint64_t{first} + count > region.limit) return 0;
  region.frontier = std::max(region.frontier, first + count);
  region.used_blocks += count;
  blocks[first].state = state;
  blocks[first].amount = count;
  for (uint32_t i = 1; i < count; ++i) {
    blocks[first + i].state = BlockState::kContinued;
    blocks[first + i].amount = i;
  }
  return first;
}

void Spaces::FreeBlocks(Region& region, uint32_t first, uint32_t count) {
  for (uint32_t block = first; block < first + count; ++block) blocks[block] = {BlockState::kFree, true, 0};
  region.used_blocks -= count;
  region.lowest_free = std::min(region.lowest_free, first);
}

void Spaces::ClearBlocks(uint32_t first, uint32_t count) {
  for (uint32_t block = first; block < first + count; ++block) {
    if (blocks[block].is_dirty) std::memset(static_cast<void*>(At(FirstRefOf(block))), 0, kBlockSize);
  }
}

void Spaces::ReleaseFreeBlocks(Region& region, uint32_t keep) {
  uint32_t block = region.lowest_free;
  for (; block < region.frontier && keep > 0; ++block) keep -= blocks[block].state == BlockState::kFree ? 1 : 0;
  // Only whole huge pages, which the system would otherwise have to split.
  constexpr uint32_t kRun = kHugePageSize / kBlockSize;
  for (block = AlignUp(block, kRun); block < region.frontier; block += kRun) {
    std::span<Block> run(blocks + block, kRun);
    if (!std::ranges::all_of(run, [](const Block& one) { return one.state == BlockState::kFree; })) continue;
    if (std::ranges::none_of(run, &Block::is_dirty)) continue;
    Discard(At(FirstRefOf(block)), kHugePageSize);
    for (Block& one : run) one.is_dirty = false;
  }
}

bool Spaces::FindGap(Region& region, Gap& gap, uint32_t refs) {
  // Larger objects would pass over too many gaps before one fits.
  constexpr uint32_t kLargestSearch = 1024 >> kRefShift;
  uint32_t next = gap.end;
  while (refs <= kLargestSearch) {
    while (next < gap.block_end) {
      uint32_t object = starts.FindAtOrAfter(next, gap.block_end);
      if (object - next >= std::max(refs, kSmallestUsefulGap)) {
        gap = {next, object, gap.block_end};
        return true;
      }
      next = object == gap.block_end ? object : object + (SizeOf(At(object)) >> kRefShift);
    }
    std::scoped_lock lock(gap_mutex_);
    if (region.sparse_blocks.empty()) break;
    next = FirstRefOf(region.sparse_blocks.back());
    gap.block_end = next + kRefsPerBlock;
    region.sparse_blocks.pop_back();
  }
  std::scoped_lock lock(gap_mutex_);
  uint32_t block = TakeBlocks(region, 1, BlockState::kOld);
  if (block == 0) return false;
  gap = {FirstRefOf(block), FirstRefOf(block + 1), FirstRefOf(block + 1)};
  return true;
}

uint32_t Spaces::FindSettledObject(uint32_t ref) const {
  constexpr uint32_t kImageStart = kImageHeapStart >> kRefShift;
  if (ref < kImageStart) return 0;
  if (InImage(ref)) return ref < image_end ? image_starts.FindAtOrBefore(ref, kImageStart) : 0;
  uint32_t block = BlockOf(ref);
  if (blocks[block].state == BlockState::kContinued) block -= blocks[block].amount;
  uint32_t object = 0;
  switch (blocks[block].state) {
    case BlockState::kOld: object = starts.FindAtOrBefore(ref, FirstRefOf(block)); break;
    case BlockState::kYoungLarge:
    case BlockState::kOldLarge: object = FirstRefOf(block); break;
    default: break;
  }
  return object != 0 && ref - object < (SizeOf(At(object)) >> kRefShift) ? object : 0;
}

}  // namespace coldbrew
