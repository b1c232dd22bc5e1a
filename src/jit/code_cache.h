// The JIT's code, in [kJitCodeStart, kCodeEnd). It is written through a second mapping of the same pages, so no address
// is both writable and executable. A method keeps every version of its code alive, since a frame may still be running
// any of them; their room is reused once its class is unloaded.
#pragma once
#include <vector>

#include "jit/code_map.h"

namespace coldbrew {

class CodeCache {
 public:
  ~CodeCache();

  // Null if there is no room, or the system refuses executable memory. One thread at a time.
  CodeMap* Install(Thread& thread, Method* method, const LoweredMethod& lowered, const lir::CompiledUnit& unit,
                   MetaRefs<HeapObject>* movable_objects);
  // The map of the code at this cage offset. Takes no lock.
  CodeMap* Find(uint32_t offset) const;
  // Both for a full collection.
  void VisitRoots(RootVisitor& visitor);
  void ReclaimDeadCode();

 private:
  struct Range {
    uint32_t start;
    uint32_t size;
    uint32_t map;  // Zero if it is free.
  };

  bool Map(uint8_t* cage);
  // Zero if there is no room.
  uint32_t Allocate(uint32_t size);

  uint8_t* cage_ = nullptr;
  uint8_t* writable_ = nullptr;
  uint32_t* map_of_granule_ = nullptr;
  std::vector<Range> used_;
  std::vector<Range> free_;  // Descending, so that the lowest is tried first and is cheap to remove.
};

}  // namespace coldbrew
