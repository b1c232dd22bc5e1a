// The JIT's code, in [kJitCodeStart, kCodeEnd). It is written through a second mapping of the same pages, so no address
// is both writable and executable. Code is never freed, since a frame may still be running it.
#pragma once
#include <atomic>

#include "jit/code_map.h"

namespace coldbrew {

class CodeCache {
 public:
  ~CodeCache();

  // Null if there is no room, or the system refuses executable memory. One thread at a time.
  CodeMap* Install(Thread& thread, const LoweredMethod& lowered, const lir::CompiledUnit& unit,
                   MetaRefs<HeapObject>* movable_objects);
  // The map of the code at this cage offset. Takes no lock.
  CodeMap* Find(uint32_t offset) const;
  void VisitRoots(RootVisitor& visitor);

 private:
  struct Entry {
    uint32_t start;
    uint32_t map;
  };

  bool Map(uint8_t* cage);

  uint8_t* cage_ = nullptr;
  uint8_t* writable_ = nullptr;
  uint32_t top_ = kJitCodeStart;
  Entry* entries_ = nullptr;
  std::atomic<size_t> entry_count_ = 0;
};

}  // namespace coldbrew
