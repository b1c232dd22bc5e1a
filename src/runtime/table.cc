#include "runtime/table.h"

#include "runtime/allocate.h"

namespace coldbrew {
namespace {

using Slots = MetaRefs<HeapObject>;

void Insert(const Slots& slots, HeapObject* entry, uint32_t hash) {
  uint32_t mask = slots.size() - 1;
  uint32_t index = hash & mask;
  while (slots[index].bits() != 0) index = (index + 1) & mask;
  slots[index] = entry;
}

void VisitEntries(const Slots* slots, FunctionRef<void(HeapObject*)> visit) {
  if (slots == nullptr) return;
  for (HeapObject* entry : *slots) {
    if (entry != nullptr) visit(entry);
  }
}

// At most half full, so that a search for an absent entry soon meets a free slot.
Slots* NewSlots(Thread& thread, uint32_t entries) {
  return NewMetaRefs<HeapObject>(thread, std::bit_ceil(std::max(2 * entries + 1, 16U)));
}

}  // namespace

std::mutex& Table::WriterMutex() {
  static constinit std::mutex mutex;
  return mutex;
}

void Table::Add(Thread& thread, HeapObject* entry, HashOf hash_of) {
  if (live == nullptr || 2 * (live_count + 1) > live->size()) {
    Slots* larger = NewSlots(thread, live_count + 1);
    VisitEntries(live, [&](HeapObject* old) { Insert(*larger, old, hash_of(old)); });
    live = larger;
  }
  Insert(*live, entry, hash_of(entry));
  ++live_count;
}

void Table::ForEach(FunctionRef<void(HeapObject*)> visit) const {
  VisitEntries(frozen, visit);
  VisitEntries(live, visit);
}

std::vector<uint32_t> Table::TakeLiveEntries() {
  std::vector<uint32_t> entries;
  VisitEntries(live, [&](HeapObject* entry) { entries.push_back(Compress(entry)); });
  live = nullptr;
  live_count = 0;
  return entries;
}

void Table::RestoreLiveEntries(Thread& thread, std::span<const uint32_t> entries, HashOf hash_of) {
  live = NewSlots(thread, static_cast<uint32_t>(entries.size() - std::ranges::count(entries, 0)));
  for (uint32_t entry : entries) {
    if (entry != 0) Add(thread, thread.Decode<HeapObject>(entry), hash_of);
  }
}

void Table::Freeze(Thread& thread, HashOf hash_of) {
  uint32_t count = 0;
  ForEach([&](HeapObject* /*entry*/) { ++count; });
  Slots* all = NewSlots(thread, count);
  ForEach([&](HeapObject* entry) { Insert(*all, entry, hash_of(entry)); });
  frozen = all;
  live = nullptr;
  live_count = 0;
}

}  // namespace coldbrew
