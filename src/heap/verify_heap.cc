#include "base/check.h"
#include "heap/tracer.h"

namespace coldbrew {
namespace {

void VerifySlot(const Spaces& spaces, uint32_t holder, const uint32_t* slot) {
  uint32_t ref = *slot;
  if (ref == 0) return;
  uint8_t card = spaces.cards()[CageOffset(slot) >> kCardShift];
  BlockState state = spaces.blocks[BlockOf(ref)].state;
  const char* problem = nullptr;
  if (state == BlockState::kYoung || state == BlockState::kYoungLarge) {
    if (card != kDirtyCard) problem = "is young, but its card is clean";
  } else if (spaces.FindSettledObject(ref) != ref) {
    problem = "is no object";
  } else if (spaces.InImage(holder) && !spaces.InImage(ref) && card == 0) {
    problem = "is outside the image, but its card is clean";
  }
  if (problem == nullptr) return;
  const HeapObject* object = spaces.At(holder);
  Fatal("heap verifier: {:#x} at offset {} of object {:#x} (class word {:#x}) {}", ref,
        CageOffset(slot) - CageOffset(object), holder, object->class_word, problem);
}

void VerifyRange(const Spaces& spaces, const Bitmap& starts, uint32_t first, uint32_t end) {
  for (uint32_t ref = starts.FindAtOrAfter(first, end); ref != end; ref = starts.FindAtOrAfter(ref + 1, end)) {
    HeapObject* object = spaces.At(ref);
    if (!object->is_metadata()) {
      VerifySlot(spaces, ref, &object->class_word);
      if (object->shape()->is_reference()) VerifySlot(spaces, ref, &object->at<uint32_t>(kReferentOffset));
    }
    ForEachSlot(object, [&](const uint32_t* slot) { VerifySlot(spaces, ref, slot); });
  }
}

}  // namespace

void VerifyHeap(const Spaces& spaces, bool include_image) {
  if (include_image) VerifyRange(spaces, spaces.image_starts, kImageHeapStart >> kRefShift, spaces.image_end);
  for (const Region* region : {&spaces.metadata, &spaces.java}) {
    VerifyRange(spaces, spaces.starts, FirstRefOf(region->first), FirstRefOf(region->frontier));
  }
}

}  // namespace coldbrew
