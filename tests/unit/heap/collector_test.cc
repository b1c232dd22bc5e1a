// Random mutators run against a model of the object graph; after any collection the two must still agree.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <random>
#include <set>

#include "heap/heap.h"

namespace coldbrew {
namespace {

constexpr uint32_t kIdOffset = 12;  // Of a node. An array keeps its id in a node, its first element.
constexpr uint32_t kLinkOffsets[] = {8, 16, 20};

// Runs a heap with no runtime: its objects are nodes with three links, arrays of links, and weak references.
class Mutator {
 public:
  explicit Mutator(size_t max_bytes = 64 * kMiB)
      : heap_(*Heap::Create({.max_bytes = max_bytes, .collector_threads = 3, .verify = true})) {
    node_ = NewShape(ShapeKind::kInstance, 0b110100);
    array_ = NewShape(ShapeKind::kObjectArray, 0);
    weak_ = NewShape(ShapeKind::kWeakReference, 0b111000);
    pending_ = NewMeta(MetaRefs<HeapObject>::Layout(), 16);
  }

  HeapObject* At(uint32_t ref) const { return Decompress<HeapObject>(heap_->cage(), ref); }
  Heap& heap() { return *heap_; }

  // Null if the heap is full.
  HeapObject* NewNode(uint32_t id) {
    HeapObject* node = Allocate(node_, 24);
    if (node != nullptr) node->at<uint32_t>(kIdOffset) = id;
    return node;
  }

  HeapObject* NewArray(uint32_t length) {
    HeapObject* array = Allocate(array_, ArraySize(2, length));
    if (array != nullptr) array->at<uint32_t>(kArrayLengthOffset) = length;
    return array;
  }

  HeapObject* NewWeak() { return Allocate(weak_, 24); }
  uint32_t pending() const { return pending_->at<uint32_t>(kHeaderSize); }

  void Collect(Collection collection) {
    buffer_ = {};
    auto visit = [this](RootVisitor& visitor) {
      visitor.Ambiguous(metadata_.data(), metadata_.data() + metadata_.size());
      visitor.Ambiguous(pinned.data(), pinned.data() + pinned.size());
      for (uint32_t& root : roots) visitor.Exact(&root);
    };
    heap_->Collect(collection, 0, visit, &pending_->at<uint32_t>(kHeaderSize));
  }

  std::vector<uint32_t> roots = std::vector<uint32_t>(16);
  std::vector<const void*> pinned;

 private:
  HeapObject* NewMeta(uint32_t layout, size_t bytes) {
    HeapObject* meta = metadata_.emplace_back(heap_->TryAllocateMetadata(bytes));
    meta->class_word = layout;
    meta->status = bytes;
    return meta;
  }

  Shape* NewShape(ShapeKind kind, uint64_t near_refs) {
    auto* shape = static_cast<Shape*>(NewMeta(Meta::Tag(MetaKind::kClass, 1, 0), sizeof(Shape)));
    shape->shape_kind = kind;
    shape->near_refs = near_refs;
    shape->instance_size = 24;
    shape->element_shift = 2;
    return shape;
  }

  HeapObject* Allocate(Shape* shape, size_t bytes) {
    HeapObject* object = nullptr;
    if (buffer_.top + (bytes / 8) <= buffer_.end) object = At(std::exchange(buffer_.top, buffer_.top + (bytes / 8)));
    if (object == nullptr) object = heap_->TryAllocate(buffer_, bytes);
    if (object == nullptr) Collect(Collection::kFull), object = heap_->TryAllocate(buffer_, bytes);
    if (object != nullptr) object->class_word = Compress(shape);
    return object;
  }

  std::unique_ptr<Heap> heap_;
  AllocationBuffer buffer_;
  std::vector<HeapObject*> metadata_;
  Shape* node_;
  Shape* array_;
  Shape* weak_;
  HeapObject* pending_;
};

Ref<HeapObject>& LinkAt(HeapObject* object, uint32_t offset) { return object->at<Ref<HeapObject>>(offset); }

uint32_t IdOf(HeapObject* object) {
  if (object == nullptr) return 0;
  return (object->shape()->is_array() ? LinkAt(object, ArrayDataOffset(2)).get() : object)->at<uint32_t>(kIdOffset);
}

class ModelledGraph {
 public:
  explicit ModelledGraph(uint64_t seed) : random_(seed) {}

  void Step() {
    uint32_t choice = random_() % 100;
    if (choice < 45) return Create(choice < 3);
    if (choice < 80) return Connect();
    if (choice < 94) return Follow();
    if (choice < 97) return Pin();
    mutator_.Collect(choice == 99 ? Collection::kFull : Collection::kYoung);
    Compare();
  }

 private:
  size_t AnyRoot() { return random_() % mutator_.roots.size(); }

  uint32_t AnyOffset(HeapObject* object) {
    if (!object->shape()->is_array()) return kLinkOffsets[random_() % 3];
    return ArrayDataOffset(2) + (4 * (1 + (random_() % (object->at<uint32_t>(kArrayLengthOffset) - 1))));
  }

  void Create(bool is_array) {
    size_t root = AnyRoot();
    mutator_.roots[root] = Compress(mutator_.NewNode(root_ids_[root] = ++last_id_));
    if (!is_array) return;
    HeapObject* array = mutator_.NewArray(2 + (random_() % (random_() % 2 == 0 ? 20 : 20000)));
    LinkAt(array, ArrayDataOffset(2)).set_bits(mutator_.roots[root]);
    mutator_.roots[root] = Compress(array);
  }

  void Connect() {
    size_t from = AnyRoot();
    size_t to = AnyRoot();
    HeapObject* object = mutator_.At(mutator_.roots[from]);
    if (object == nullptr) return;
    uint32_t offset = AnyOffset(object);
    LinkAt(object, offset).set_bits(mutator_.roots[to]);
    links_[root_ids_[from]][offset] = root_ids_[to];
  }

  void Follow() {
    size_t root = AnyRoot();
    HeapObject* object = mutator_.At(mutator_.roots[root]);
    if (object == nullptr) return;
    uint32_t offset = AnyOffset(object);
    mutator_.roots[root] = LinkAt(object, offset).bits();
    root_ids_[root] = links_[root_ids_[root]][offset];
  }

  // By a pointer into its middle, as compiled code may hold it.
  void Pin() {
    if (pins_.size() == 6) pins_.clear(), mutator_.pinned.clear();
    size_t root = AnyRoot();
    HeapObject* object = mutator_.At(mutator_.roots[root]);
    if (object == nullptr) return;
    pins_.emplace_back(object, root_ids_[root]);
    mutator_.pinned.push_back(&object->at<uint8_t>(random_() % SizeOf(object)));
  }

  void Compare() {
    std::vector<std::pair<HeapObject*, uint32_t>> work = pins_;
    for (size_t root = 0; root < mutator_.roots.size(); ++root)
      work.emplace_back(mutator_.At(mutator_.roots[root]), root_ids_[root]);
    std::map<uint32_t, HeapObject*> seen;
    while (!work.empty()) {
      auto [object, id] = work.back();
      work.pop_back();
      RC_ASSERT(IdOf(object) == id);
      auto [entry, is_new] = seen.emplace(id, object);
      RC_ASSERT(entry->second == object);
      if (!is_new || id == 0) continue;
      for (auto [offset, target] : links_[id]) work.emplace_back(LinkAt(object, offset), target);
    }
  }

  Mutator mutator_;
  std::mt19937_64 random_;
  uint32_t last_id_ = 0;
  std::map<size_t, uint32_t> root_ids_;
  std::map<uint32_t, std::map<uint32_t, uint32_t>> links_;
  std::vector<std::pair<HeapObject*, uint32_t>> pins_;
};

RC_GTEST_PROP(Collector, KeepsTheGraphAndLeavesPinnedObjectsInPlace, (uint64_t seed)) {
  ModelledGraph graph(seed);
  for (int step = 0; step < 1500; ++step) graph.Step();
}

TEST(Collector, ClearsAWeakReferenceOnlyOnceItsObjectIsUnreachable) {
  for (Collection collection : {Collection::kYoung, Collection::kFull}) {
    Mutator mutator;
    mutator.roots[0] = Compress(mutator.NewWeak());
    mutator.roots[1] = Compress(mutator.NewNode(7));
    LinkAt(mutator.At(mutator.roots[0]), kReferentOffset).set_bits(mutator.roots[1]);
    mutator.Collect(collection);
    EXPECT_EQ(IdOf(LinkAt(mutator.At(mutator.roots[0]), kReferentOffset)), 7U);
    EXPECT_EQ(mutator.pending(), 0U);
    mutator.roots[1] = 0;
    mutator.Collect(Collection::kFull);
    EXPECT_EQ(LinkAt(mutator.At(mutator.roots[0]), kReferentOffset).bits(), 0U);
    EXPECT_EQ(mutator.pending(), mutator.roots[0]);
  }
}

TEST(Collector, KeepsNoLargeArrayForANumberThatFallsInsideIt) {
  Mutator mutator;
  HeapObject* array = mutator.NewArray(1'000'000);
  uintptr_t number = Compress(array) + 100'000;
  mutator.pinned.push_back(std::bit_cast<const void*>(number));
  mutator.Collect(Collection::kFull);
  EXPECT_LT(mutator.heap().statistics().used_bytes, kMiB);
}

TEST(Collector, RefusesToPassItsLimitAndRecoversWhenObjectsDie) {
  Mutator mutator(8 * kMiB);
  size_t arrays = 0;
  while (HeapObject* array = mutator.NewArray(1000)) {
    LinkAt(array, ArrayDataOffset(2)).set_bits(std::exchange(mutator.roots[0], Compress(array)));
    ++arrays;
  }
  EXPECT_GT(arrays * ArraySize(2, 1000), 7 * kMiB);
  EXPECT_LE(arrays * ArraySize(2, 1000), 8 * kMiB);
  mutator.roots[0] = 0;
  EXPECT_NE(mutator.NewArray(1000), nullptr);
  EXPECT_LT(mutator.heap().statistics().used_bytes, kMiB);
}

}  // namespace
}  // namespace coldbrew
