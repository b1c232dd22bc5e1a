// What both collections share: the work list, and the order in which weak things are given up.
#pragma once
#include <vector>

#include "heap/spaces.h"

namespace coldbrew {

struct CollectionRequest {
  FunctionRef<void(RootVisitor&)> roots;
  uint32_t* pending_references;
  bool clear_soft_references;
};

// Copies the young objects that are reachable to the old space, and frees the young blocks.
void CollectYoung(Spaces& spaces, const CollectionRequest& request);
// Marks and sweeps old objects and metadata. There must be no young objects.
void CollectFull(Spaces& spaces, const CollectionRequest& request);
// Aborts at a reference that leads to no object, or that the card table has missed.
void VerifyHeap(const Spaces& spaces, bool include_image);

// Calls `visit(ref)` for each address that these bytes could mean: a 4-byte reference, a pointer into the
// cage, or a distance from its base, which compiled code may hold in place of either. Only a real pointer may lead
// deep into a large object: a huge array spans so many values that some number would always keep it alive.
template <typename Visit>
void ForEachCandidate(const Spaces& spaces, const void* begin, const void* end, Visit&& visit) {
  auto visit_number = [&](uint32_t ref) {
    if (BlockOf(ref) < spaces.java.frontier && spaces.blocks[BlockOf(ref)].state != BlockState::kContinued) visit(ref);
  };
  const auto* last = static_cast<const uint32_t*>(end);
  for (const auto* word = static_cast<const uint32_t*>(begin); word < last; ++word) {
    visit_number(*word);
    if (word + 1 == last || reinterpret_cast<uintptr_t>(word) % 8 != 0) continue;
    auto wide = LoadUnaligned<uint64_t>(word);
    auto ref = static_cast<uint32_t>(wide >> kRefShift);
    if (wide - reinterpret_cast<uintptr_t>(spaces.cage) < kCageSize) visit(ref);
    if (wide >= kJavaHeapStart && wide < kCageSize) visit_number(ref);
  }
}

// One member of the crew. Policy supplies:
//   Keep(slot), which sees to it that the slot's object will live and the slot be updated, perhaps by adding work;
//   Process(item), which does a piece of that work, and Target(item), the memory that it will need;
//   Survives(slot), which only asks, and updates the slot if so; and kTracesClasses.
template <typename Policy>
class Tracer : public RootVisitor {
 public:
  void Weak(uint32_t* slot) final { weak_roots_.push_back(slot); }

 protected:
  Tracer(Spaces& spaces, const CollectionRequest& request) : spaces_(spaces), cage_(spaces.cage), request_(request) {}
  ~Tracer() = default;

  HeapObject* At(uint32_t ref) const { return DecompressNonNull<HeapObject>(cage_, ref); }
  Policy& policy() { return static_cast<Policy&>(*this); }

  [[gnu::always_inline]] void Scan(HeapObject* object, const void* low = nullptr, const void* high = nullptr) {
    ForEachSlot(object, [this] [[gnu::always_inline]] (uint32_t* slot) { policy().Keep(slot); }, low, high);
    if (object->is_metadata()) return;
    if constexpr (Policy::kTracesClasses) policy().Keep(&object->class_word);
    if (object->shape()->is_reference()) [[unlikely]] {
      Discover(object);
    }
  }

  // Scans the settled objects that overlap a card.
  void ScanCard(size_t card) {
    auto first = static_cast<uint32_t>(card * 64);
    const void* low = At(first);
    const void* high = static_cast<const uint8_t*>(low) + kCardSize;
    uint32_t covering = spaces_.FindSettledObject(first);
    if (covering != 0 && covering != first) Scan(At(covering), low, high);
    const Bitmap& starts = spaces_.InImage(first) ? spaces_.image_starts : spaces_.starts;
    for (uint64_t bits = starts.words()[card]; bits != 0; bits &= bits - 1) {
      Scan(At(first + std::countr_zero(bits)), low, high);
    }
  }

  // Calls `visit(card)` for each card in [first_ref, end_ref) that is not clean.
  template <typename Visit>
  void ForEachUsedCard(uint32_t first_ref, uint32_t end_ref, Visit&& visit) {
    const uint8_t* cards = spaces_.cards();
    size_t end = (size_t{end_ref} + 63) / 64;
    for (size_t group = first_ref / 64; group < end; group += 8) {
      if (LoadUnaligned<uint64_t>(cards + group) == 0) continue;
      for (size_t card = group; card < std::min(group + 8, end); ++card) {
        if (cards[card] != 0) visit(card);
      }
    }
  }

  // Each item waits in a short queue while the processor fetches its memory, which is most of the cost.
  void Drain() {
    constexpr size_t kQueueSize = 8;
    void* queue[kQueueSize];
    for (size_t head = 0, tail = 0;;) {
      for (; tail - head < kQueueSize && !work_.empty(); work_.pop_back()) {
        __builtin_prefetch(policy().Target(queue[tail++ % kQueueSize] = work_.back()), 1);
      }
      if (head == tail) return;
      policy().Process(queue[head++ % kQueueSize]);
      if (spaces_.crew.is_hungry() && work_.size() > 1 && !is_alone_) [[unlikely]] {
        spaces_.crew.Share(work_);
      }
    }
  }

  // Traces with the crew, each member of which first calls `begin` on a tracer of its own. This one is member zero's.
  template <typename Begin>
  void TraceTogether(bool wants_help, Begin&& begin) {
    std::mutex merging;
    std::vector<std::unique_ptr<Policy>> helpers;
    spaces_.crew.Run(wants_help, [&](uint32_t member) {
      Tracer* tracer = this;
      if (member != 0) {
        std::scoped_lock lock(merging);
        tracer = helpers.emplace_back(std::make_unique<Policy>(spaces_, request_, member)).get();
      }
      begin(tracer->policy());
      do {
        tracer->Drain();
      } while (spaces_.crew.Take(tracer->work_));
    });
    is_alone_ = true;
    for (const std::unique_ptr<Policy>& helper : helpers) {
      std::ranges::copy(helper->weak_roots_, std::back_inserter(weak_roots_));
      for (auto list : {&Tracer::weak_, &Tracer::final_, &Tracer::phantom_}) {
        std::ranges::copy((*helper).*list, std::back_inserter(this->*list));
      }
    }
  }

  // Finalisation can bring objects back, so it comes after weak references and before phantom ones.
  void Finish() {
    ClearDead(weak_);
    std::vector<HeapObject*> finalizable;
    for (HeapObject* reference : std::exchange(final_, {})) {
      if (!policy().Survives(Referent(reference))) finalizable.push_back(reference);
    }
    for (HeapObject* reference : finalizable) {
      auto& next = reference->at<uint32_t>(kNextReferenceOffset);
      if (next != 0) continue;
      next = Compress(reference);
      policy().Keep(Referent(reference));
      Enqueue(reference);
    }
    is_finalizing_ = true;
    Drain();
    ClearDead(weak_);
    ClearDead(phantom_);
    for (uint32_t* slot : weak_roots_) {
      if (*slot != 0 && !policy().Survives(slot)) *slot = 0;
    }
  }

  Spaces& spaces_;
  uint8_t* const cage_;
  const CollectionRequest& request_;
  WorkList work_;

 private:
  static uint32_t* Referent(HeapObject* reference) { return &reference->at<uint32_t>(kReferentOffset); }

  [[gnu::noinline]] void Discover(HeapObject* reference) {
    uint32_t* referent = Referent(reference);
    if (*referent == 0 || policy().Survives(referent)) return;
    switch (reference->shape()->shape_kind) {
      case ShapeKind::kSoftReference:
        if (!request_.clear_soft_references) break;
        [[fallthrough]];
      case ShapeKind::kWeakReference: weak_.push_back(reference); return;
      case ShapeKind::kPhantomReference: phantom_.push_back(reference); return;
      default:
        // A final reference that was enqueued before holds its object until the finaliser has run.
        if (is_finalizing_ || reference->at<uint32_t>(kNextReferenceOffset) != 0) break;
        final_.push_back(reference);
        return;
    }
    policy().Keep(referent);
  }

  void ClearDead(std::vector<HeapObject*>& references) {
    for (HeapObject* reference : std::exchange(references, {})) {
      uint32_t* referent = Referent(reference);
      if (*referent == 0 || policy().Survives(referent)) continue;
      *referent = 0;
      Enqueue(reference);
    }
  }

  void Enqueue(HeapObject* reference) {
    reference->at<Ref<HeapObject>>(kDiscoveredOffset).set_bits(*request_.pending_references);
    *request_.pending_references = Compress(reference);
    DirtyCard(request_.pending_references);
  }

  std::vector<HeapObject*> weak_;
  std::vector<HeapObject*> final_;
  std::vector<HeapObject*> phantom_;
  std::vector<uint32_t*> weak_roots_;
  bool is_finalizing_ = false;
  bool is_alone_ = false;
};

}  // namespace coldbrew
