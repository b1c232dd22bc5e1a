// A hash set in the cage. Hashes come from content, so the set is valid wherever an image puts its entries.
// Reads take no lock.
#pragma once
#include <mutex>
#include <vector>

#include "base/function_ref.h"
#include "heap/layout.h"

namespace coldbrew {

class Thread;

struct Table : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(Table, frozen)); }
  using HashOf = uint32_t (*)(const HeapObject*);

  uint32_t live_count;
  Ref<MetaRefs<HeapObject>> frozen;  // The image's entries, kept apart so that its pages stay clean.
  Ref<MetaRefs<HeapObject>> live;

  template <typename T, typename Matches>
  T* Find(uint32_t hash, Matches&& matches) const {
    for (const MetaRefs<HeapObject>* slots : {frozen.get(), live.get()}) {
      if (slots == nullptr) continue;
      uint32_t mask = slots->size() - 1;
      for (uint32_t index = hash & mask; HeapObject* entry = (*slots)[index]; index = (index + 1) & mask) {
        if (matches(static_cast<T*>(entry))) return static_cast<T*>(entry);
      }
    }
    return nullptr;
  }

  // Returns the entry that matches, adding what `make` gives if there is none. `make` must not reach a safepoint.
  template <typename T, typename Matches, typename Make>
  T* FindOrAdd(Thread& thread, uint32_t hash, HashOf hash_of, Matches&& matches, Make&& make) {
    if (T* found = Find<T>(hash, matches)) return found;
    std::scoped_lock lock(WriterMutex());
    if (T* found = Find<T>(hash, matches)) return found;
    T* entry = make();
    Add(thread, entry, hash_of);
    return entry;
  }

  void ForEach(FunctionRef<void(HeapObject*)> visit) const;
  // For a table that must not keep its entries alive: a collection takes them out, and puts back the survivors.
  std::vector<uint32_t> TakeLiveEntries();
  void RestoreLiveEntries(Thread& thread, std::span<const uint32_t> entries, HashOf hash_of);
  // Moves all entries to the frozen part, for an image.
  void Freeze(Thread& thread, HashOf hash_of);

 private:
  static std::mutex& WriterMutex();
  void Add(Thread& thread, HeapObject* entry, HashOf hash_of);
};

}  // namespace coldbrew
