// Allocation, and the policy that decides when to collect.
#include "heap/heap.h"

#include "base/system.h"
#include "heap/tracer.h"

namespace coldbrew {
namespace {

constexpr size_t kFirstYoungBudget = 8 * kMiB;
constexpr size_t kUsualYoungLimit = 128 * kMiB;
constexpr size_t kFirstFullTrigger = 96 * kMiB;
constexpr uint32_t kAcceptableWaste = 1024 >> kRefShift;
constexpr uint32_t kArenaStepBlocks = 32;
constexpr uint64_t kStressFullInterval = 16;

uint32_t BlocksFor(size_t bytes) { return static_cast<uint32_t>((bytes + kBlockSize - 1) >> kBlockShift); }

size_t Settled(const Spaces& spaces) { return spaces.old_bytes + spaces.metadata_bytes; }

size_t Room(const Spaces& spaces) {
  return spaces.options.max_bytes - std::min(spaces.old_bytes, spaces.options.max_bytes);
}

// The young space doubles when collecting it takes a noticeable share of the time, but not before that has cost more
// than touching the new memory will.
bool IsTimeToGrow(Spaces& spaces, int64_t now) {
  constexpr int64_t kNanosPerFreshByte = 2;
  constexpr int64_t kNoticeableShare = 25;
  if (spaces.nanos_under_budget < static_cast<int64_t>(spaces.young_budget) * kNanosPerFreshByte) return false;
  return std::exchange(spaces.nanos_under_budget, 0) * kNoticeableShare >
         now - std::exchange(spaces.budget_set_at, now);
}

void SetYoungBudget(Spaces& spaces, bool grows) {
  size_t budget =
      std::max({spaces.young_budget * (grows ? 2 : 1), kFirstYoungBudget, spaces.options.initial_bytes / 4});
  budget = std::min(budget, std::max({kUsualYoungLimit, spaces.old_bytes / 2, spaces.options.initial_bytes / 4}));
  if (spaces.options.stress) budget = std::max(2 * kBlockSize, spaces.old_bytes / 32);
  spaces.young_budget = std::min(budget, Room(spaces) / 2);
}

HeapObject* Bump(const Spaces& spaces, AllocationBuffer& buffer, size_t bytes) {
  return spaces.At(std::exchange(buffer.top, buffer.top + (bytes >> kRefShift)));
}

// A heap that is all but full would spend its time collecting, so the last of it is never granted.
bool FitsAtAll(const Spaces& spaces, size_t bytes) { return bytes + (spaces.options.max_bytes / 64) <= Room(spaces); }

// Zero if a collection is due.
uint32_t TakeYoungBlocks(Spaces& spaces, uint32_t count, BlockState state) {
  size_t bytes = size_t{count} * kBlockSize;
  // Straight after a collection, whatever fits in the heap is granted.
  bool fits = spaces.young_bytes == 0 ? FitsAtAll(spaces, bytes) : spaces.young_bytes + bytes <= spaces.young_budget;
  if (!fits && !spaces.is_arena) return 0;
  uint32_t block = spaces.TakeBlocks(spaces.java, count, state);
  if (block == 0) return 0;
  spaces.young_blocks.push_back(block);
  spaces.young_bytes += bytes;
  return block;
}

}  // namespace

Result<std::unique_ptr<Heap>> Heap::Create(const HeapOptions& options) {
  HeapOptions limited = options;
  // Promotion needs room beyond the limit, and gaps take some too.
  limited.max_bytes = std::min(options.max_bytes, (kCageSize - kJavaHeapStart) * 3 / 4);
  auto spaces = Spaces::Create(limited);
  if (!spaces) return std::unexpected(spaces.error());
  return std::make_unique<Heap>(std::move(*spaces));
}

Heap::Heap(std::unique_ptr<Spaces> spaces) : spaces_(std::move(spaces)), cage_(spaces_->cage) {
  spaces_->full_trigger = std::max(kFirstFullTrigger, spaces_->options.initial_bytes / 2);
  spaces_->budget_set_at = MonotonicNanoseconds();
  SetYoungBudget(*spaces_, false);
}

Heap::~Heap() = default;

HeapStatistics Heap::statistics() const {
  std::scoped_lock lock(spaces_->mutex);
  HeapStatistics result = spaces_->statistics;
  result.max_bytes = spaces_->options.max_bytes;
  result.used_bytes = std::min(spaces_->old_bytes + spaces_->young_bytes, result.max_bytes);
  result.committed_bytes = std::clamp(spaces_->old_bytes + spaces_->young_budget, result.used_bytes, result.max_bytes);
  result.metadata_bytes = spaces_->metadata.used_blocks * kBlockSize;
  return result;
}

void Heap::AdoptImage(size_t bytes) {
  image_end_ = kImageHeapStart + bytes;
  spaces_->image_end = static_cast<uint32_t>(image_end_ >> kRefShift);
  spaces_->image_starts = Bitmap(reinterpret_cast<uint64_t*>(cage_ + image_end_) - (kImageHeapStart >> kCardShift));
  Region& metadata = spaces_->metadata;
  metadata.first = metadata.frontier = metadata.lowest_free =
      BlocksFor(AlignUp(image_end_ + (bytes / 64), 2 * kBlockSize));
}

bool Heap::IsTooFullFor(size_t bytes) const {
  return spaces_->is_arena || !FitsAtAll(*spaces_, BlocksFor(bytes) * kBlockSize);
}

HeapObject* Heap::TryAllocate(AllocationBuffer& buffer, size_t bytes) {
  Spaces& spaces = *spaces_;
  std::unique_lock lock(spaces.mutex);
  bool is_large = bytes > kLargeObjectSize && !spaces.is_arena;
  if (!is_large && !spaces.is_arena && buffer.end - buffer.top > kAcceptableWaste) {
    if (spaces.overflow.top + (bytes >> kRefShift) > spaces.overflow.end) {
      uint32_t block = TakeYoungBlocks(spaces, 1, BlockState::kYoung);
      if (block == 0) return nullptr;
      spaces.ClearBlocks(block, 1);
      spaces.overflow = {FirstRefOf(block), FirstRefOf(block + 1)};
    }
    return Bump(spaces, spaces.overflow, bytes);
  }
  uint32_t count = BlocksFor(bytes) + (spaces.is_arena ? kArenaStepBlocks : 0);
  uint32_t block = TakeYoungBlocks(spaces, count, is_large ? BlockState::kYoungLarge : BlockState::kYoung);
  if (block == 0) return nullptr;
  lock.unlock();
  spaces.ClearBlocks(block, count);
  if (is_large) return spaces.At(FirstRefOf(block));
  buffer = {FirstRefOf(block), FirstRefOf(block + count)};
  return Bump(spaces, buffer, bytes);
}

HeapObject* Heap::TryAllocateMetadata(size_t bytes) {
  Spaces& spaces = *spaces_;
  std::scoped_lock lock(spaces.mutex);
  bytes = AlignUp(bytes, kObjectAlignment);
  uint32_t ref = bytes > kLargeObjectSize
                     ? FirstRefOf(spaces.TakeBlocks(spaces.metadata, BlocksFor(bytes), BlockState::kOldLarge))
                     : spaces.AllocateOld(spaces.metadata, spaces.metadata_gap, bytes >> kRefShift);
  if (ref == 0) return nullptr;
  spaces.starts.Set(ref);
  spaces.metadata_bytes += bytes;
  // Metadata counts towards the next collection too, or a program that only defines classes would never have one.
  if (spaces.young_bytes != 0) spaces.young_bytes += bytes;
  std::memset(static_cast<void*>(spaces.At(ref)), 0, bytes);
  return spaces.At(ref);
}

void Heap::BecomeArena() { spaces_->is_arena = true; }
bool Heap::is_arena() const { return spaces_->is_arena; }

Collection Heap::Collect(Collection collection, size_t wanted_bytes, FunctionRef<void(RootVisitor&)> roots,
                         uint32_t* pending_references) {
  Spaces& spaces = *spaces_;
  if (spaces.is_arena) return collection;
  HeapStatistics& statistics = spaces.statistics;
  CollectionRequest request{roots, pending_references, false};
  bool stress_full = spaces.options.stress && statistics.young_collections % kStressFullInterval == 0;
  if (spaces.options.verify) VerifyHeap(spaces, stress_full || collection != Collection::kYoung);

  int64_t start = MonotonicNanoseconds();
  size_t young_bytes = spaces.young_bytes;
  size_t old_before = spaces.old_bytes;
  CollectYoung(spaces, request);
  int64_t young_end = MonotonicNanoseconds();
  size_t promoted = spaces.old_bytes - old_before;
  spaces.last_promoted_bytes = promoted;
  ++statistics.young_collections;
  statistics.young_nanos += young_end - start;

  bool is_tight = Room(spaces) < wanted_bytes + (spaces.options.max_bytes / 16);
  if (collection == Collection::kYoung && (Settled(spaces) >= spaces.full_trigger || is_tight || stress_full)) {
    collection = Collection::kFull;
  }
  if (collection != Collection::kYoung) {
    request.clear_soft_references = collection == Collection::kFullClearingSoftReferences;
    CollectFull(spaces, request);
    spaces.full_trigger = std::max({kFirstFullTrigger, spaces.options.initial_bytes / 2, Settled(spaces) * 2});
    spaces.ReleaseFreeBlocks(spaces.java, BlocksFor(spaces.young_budget + (spaces.full_trigger - Settled(spaces)) / 2));
    ++statistics.full_collections;
    statistics.full_nanos += MonotonicNanoseconds() - young_end;
  }
  spaces.nanos_under_budget += young_end - start;
  SetYoungBudget(spaces, IsTimeToGrow(spaces, young_end));
  if (spaces.options.log) {
    Log("[gc] young {} KB, promoted {} KB in {} us; old {} KB{}; total {} us", young_bytes / kKiB, promoted / kKiB,
        (young_end - start) / 1000, spaces.old_bytes / kKiB, collection == Collection::kYoung ? "" : " after marking",
        (MonotonicNanoseconds() - start) / 1000);
  }
  if (spaces.options.verify) VerifyHeap(spaces, false);
  return collection;
}

}  // namespace coldbrew
