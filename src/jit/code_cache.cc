#include "jit/code_cache.h"

#include <algorithm>

#include "base/virtual_memory.h"

namespace coldbrew {
namespace {

constexpr size_t kCapacity = kCodeEnd - kJitCodeStart;
constexpr size_t kMinAlignment = 16;
constexpr size_t kMaxEntries = kCapacity / kMinAlignment;

}  // namespace

CodeCache::~CodeCache() {
  if (writable_ != nullptr) Unmap(writable_, kCapacity);
  if (entries_ != nullptr) Unmap(entries_, kMaxEntries * sizeof(Entry));
}

bool CodeCache::Map(uint8_t* cage) {
  cage_ = cage;
  entries_ = reinterpret_cast<Entry*>(Reserve(kMaxEntries * sizeof(Entry)).value_or(nullptr));
  if (entries_ != nullptr) writable_ = MapCodeWithWritableView(cage + kJitCodeStart, kCapacity).value_or(nullptr);
  return writable_ != nullptr;
}

CodeMap* CodeCache::Install(Thread& thread, const LoweredMethod& lowered, const lir::CompiledUnit& unit,
                            MetaRefs<HeapObject>* movable_objects) {
  if (cage_ == nullptr ? !Map(thread.cage) : writable_ == nullptr) return nullptr;
  uint32_t start = AlignUp(top_, std::max<size_t>(unit.alignment, kMinAlignment));
  if (start + unit.code.size() > kCodeEnd) return nullptr;
  top_ = start + static_cast<uint32_t>(unit.code.size());

  auto placement = lir::Placement::Contiguous(unit, start, writable_ + (start - kJitCodeStart));
  lir::Place(unit, placement, [&](lir::Symbol symbol) {
    auto [kind, object] = lowered.symbols[Index(symbol)];
    if (kind == CodeSymbol::Kind::kReference) return Compress(object);
    return static_cast<uint32_t>(CageOffset(kind == CodeSymbol::Kind::kMovableTable ? movable_objects : object));
  });
  CodeMapBuilder builder;
  builder.Add(lowered, unit, placement);
  CodeMap* map = builder.Build(thread);
  std::vector<HeapObject*> kept = {movable_objects};
  for (const CodeSymbol& symbol : lowered.symbols) kept.push_back(symbol.object);
  map->kept = NewMetaRefsOf(thread, kept);
  entries_[entry_count_] = {start, Compress(map)};
  ++entry_count_;
  return map;
}

CodeMap* CodeCache::Find(uint32_t offset) const {
  std::span<const Entry> entries(entries_, entry_count_);
  return Decompress<CodeMap>(cage_, std::prev(std::ranges::upper_bound(entries, offset, {}, &Entry::start))->map);
}

void CodeCache::VisitRoots(RootVisitor& visitor) {
  for (Entry& entry : std::span(entries_, entry_count_)) visitor.Exact(&entry.map);
}

}  // namespace coldbrew
