#include "jit/code_cache.h"

#include <algorithm>

#include "base/check.h"
#include "base/virtual_memory.h"

namespace coldbrew {
namespace {

constexpr size_t kCapacity = kCodeEnd - kJitCodeStart;
constexpr uint32_t kGranule = 64;
constexpr size_t kTableBytes = kCapacity / kGranule * sizeof(uint32_t);

}  // namespace

CodeCache::~CodeCache() {
  if (writable_ != nullptr) Unmap(writable_, kCapacity);
  if (map_of_granule_ != nullptr) Unmap(map_of_granule_, kTableBytes);
}

bool CodeCache::Map(uint8_t* cage) {
  cage_ = cage;
  free_ = {{kJitCodeStart, kCapacity, 0}};
  map_of_granule_ = reinterpret_cast<uint32_t*>(Reserve(kTableBytes).value_or(nullptr));
  if (map_of_granule_ != nullptr)
    writable_ = MapCodeWithWritableView(cage + kJitCodeStart, kCapacity).value_or(nullptr);
  return writable_ != nullptr;
}

uint32_t CodeCache::Allocate(uint32_t size) {
  auto fit = std::find_if(free_.rbegin(), free_.rend(), [size](const Range& range) { return range.size >= size; });
  if (fit == free_.rend()) return 0;
  uint32_t start = std::exchange(fit->start, fit->start + size);
  fit->size -= size;
  if (fit->size == 0) free_.erase(std::next(fit).base());
  return start;
}

CodeMap* CodeCache::Install(Thread& thread, Method* method, const LoweredMethod& lowered, const lir::CompiledUnit& unit,
                            MetaRefs<HeapObject>* movable_objects) {
  if (cage_ == nullptr ? !Map(thread.cage) : writable_ == nullptr) return nullptr;
  CB_CHECK(unit.alignment <= kGranule);
  // One more byte, for the return address of a call that ends the code.
  uint32_t size = AlignUp(static_cast<uint32_t>(unit.code.size()) + 1, kGranule);
  uint32_t start = Allocate(size);
  if (start == 0) return nullptr;

  auto placement = lir::Placement::Contiguous(unit, start, writable_ + (start - kJitCodeStart));
  lir::Place(unit, placement, [&](lir::Symbol symbol) {
    auto [kind, object] = lowered.symbols[Index(symbol)];
    if (kind == CodeSymbol::Kind::kReference) return Compress(object);
    return static_cast<uint32_t>(CageOffset(kind == CodeSymbol::Kind::kMovableTable ? movable_objects : object));
  });
  CodeMapBuilder builder;
  builder.Add(lowered, unit, placement);
  CodeMap* map = builder.Build(thread);
  std::vector<HeapObject*> kept = {movable_objects, method->compiled};
  for (const CodeSymbol& symbol : lowered.symbols) kept.push_back(symbol.object);
  map->kept = NewMetaRefsOf(thread, kept);
  method->compiled = map;
  used_.push_back({start, size, Compress(map)});
  std::fill_n(map_of_granule_ + ((start - kJitCodeStart) / kGranule), size / kGranule, Compress(map));
  return map;
}

CodeMap* CodeCache::Find(uint32_t offset) const {
  return Decompress<CodeMap>(cage_, map_of_granule_[(offset - kJitCodeStart) / kGranule]);
}

void CodeCache::VisitRoots(RootVisitor& visitor) {
  for (Range& range : used_) visitor.Weak(&range.map);
}

void CodeCache::ReclaimDeadCode() {
  auto is_dead = [](const Range& range) { return range.map == 0; };
  std::vector<Range> ranges = std::exchange(free_, {});
  std::ranges::copy_if(used_, std::back_inserter(ranges), is_dead);
  std::erase_if(used_, is_dead);
  std::ranges::sort(ranges, std::greater(), &Range::start);
  for (const Range& range : ranges) {
    if (!free_.empty() && range.start + range.size == free_.back().start) {
      free_.back() = {range.start, range.size + free_.back().size, 0};
    } else {
      free_.push_back(range);
    }
  }
}

}  // namespace coldbrew
