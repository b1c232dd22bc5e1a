// One isolate's memory: its cage, allocation and collection. The caller stops the world around Collect.
#pragma once
#include <cstdint>
#include <memory>

#include "base/error.h"
#include "base/function_ref.h"
#include "heap/layout.h"

namespace coldbrew {

// Zeroed young memory that one thread allocates from. Both ends are references, so `top` is the next object.
struct AllocationBuffer {
  uint32_t top = 0;
  uint32_t end = 0;
};

class RootVisitor {
 public:
  // Whatever these bytes seem to point at, as a reference or a pointer, stays alive and in place.
  virtual void Ambiguous(const void* begin, const void* end) = 0;
  // A reference that the collector keeps alive and updates.
  virtual void Exact(uint32_t* slot) = 0;
  // A reference that is cleared when nothing else reaches the object. The slot must outlive the collection.
  virtual void Weak(uint32_t* slot) = 0;
  // False when only young objects are collected.
  virtual bool is_full() const = 0;

 protected:
  ~RootVisitor() = default;
};

enum class Collection : uint8_t { kYoung, kFull, kFullClearingSoftReferences };

struct HeapOptions {
  size_t max_bytes = 0;
  size_t initial_bytes = 0;
  uint32_t collector_threads = 1;
  bool stress = false;  // Asks for a collection at very short intervals.
  bool verify = false;  // Checks the whole heap around each collection.
  bool log = false;
};

struct HeapStatistics {
  size_t used_bytes = 0;
  size_t committed_bytes = 0;
  size_t max_bytes = 0;
  size_t metadata_bytes = 0;
  uint64_t young_collections = 0;
  uint64_t full_collections = 0;
  uint64_t young_nanos = 0;
  uint64_t full_nanos = 0;
};

class Spaces;

class Heap {
 public:
  static Result<std::unique_ptr<Heap>> Create(const HeapOptions& options);
  explicit Heap(std::unique_ptr<Spaces> spaces);
  ~Heap();

  uint8_t* cage() const { return cage_; }
  HeapStatistics statistics() const;

  // Declares the image's objects, already mapped at kImageHeapStart; they never move or die.
  // `bytes` is a multiple of kCardSize. A bitmap follows them, with a bit for each 8 bytes, set where an object begins.
  void AdoptImage(size_t bytes);
  bool InImage(const void* object) const { return CageOffset(object) < image_end_; }
  // True of image objects, metadata and class mirrors.
  static bool NeverMoves(const void* object) { return CageOffset(object) < kMetadataEnd; }

  // Zeroed memory, refilling `buffer` if that helps. Null means that a collection is due.
  HeapObject* TryAllocate(AllocationBuffer& buffer, size_t bytes);
  // Whether old objects alone leave no room for this much.
  bool IsTooFullFor(size_t bytes) const;
  // Zeroed non-moving memory, or null if the metadata range is full.
  HeapObject* TryAllocateMetadata(size_t bytes);

  // From here on nothing is collected, and objects lie in the order of their allocation. For image builds,
  // which allocate from one thread.
  void BecomeArena();
  bool is_arena() const;

  // Every allocation buffer must be dropped first. `wanted_bytes` is the allocation that waits for room.
  // Reference objects to enqueue are chained onto `*pending_references` through their `discovered` field.
  // Returns what it did, which may be more than was asked.
  Collection Collect(Collection collection, size_t wanted_bytes, FunctionRef<void(RootVisitor&)> roots,
                     uint32_t* pending_references);

 private:
  std::unique_ptr<Spaces> spaces_;
  uint8_t* cage_;
  uint64_t image_end_ = 0;
};

}  // namespace coldbrew
