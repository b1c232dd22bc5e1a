// What the collector knows of objects: the header, how big they are and where their references lie.
#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "heap/cage.h"

namespace coldbrew {

struct Shape;

// Anything in the cage: a Java object, or metadata.
struct HeapObject {
  // A Java object's class, as a reference. No class lies this low, so smaller values describe metadata.
  uint32_t class_word;
  // A Java object's lock bits and identity hash; the size in bytes of metadata.
  uint32_t status;

  HeapObject() = delete;
  HeapObject(const HeapObject&) = delete;
  HeapObject& operator=(const HeapObject&) = delete;

  bool is_metadata() const { return class_word < (kImageHeapStart >> kRefShift); }
  Shape* shape() const { return DecompressNonNull<Shape>(CageOf(this), class_word); }

  template <typename T>
  T& at(size_t offset) const {
    return *reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(this) + offset);
  }
};

inline constexpr uint32_t kHeaderSize = sizeof(HeapObject);
inline constexpr uint32_t kLockedBit = 1;
inline constexpr uint32_t kContendedBit = 2;  // A thread may be parked, waiting for the lock.
inline constexpr int kHashShift = 2;          // The hash is zero until first asked for.

inline constexpr uint32_t kArrayLengthOffset = 8;
constexpr uint32_t ArrayDataOffset(int element_shift) { return element_shift == 3 ? 16 : 12; }
constexpr size_t ArraySize(int element_shift, size_t length) {
  return AlignUp(ArrayDataOffset(element_shift) + (length << element_shift), kObjectAlignment);
}

// A java.lang.Class object holds its class's statics after its own fields, references first.
inline constexpr uint32_t kMirrorClassOffset = 8;
inline constexpr uint32_t kMirrorSizeOffset = 12;
inline constexpr uint32_t kMirrorStaticRefCountOffset = 16;

// Fields of java.lang.ref.Reference. The referent is left out of the shape's references.
inline constexpr uint32_t kReferentOffset = 8;
inline constexpr uint32_t kNextReferenceOffset = 16;
inline constexpr uint32_t kDiscoveredOffset = 20;

enum class MetaKind : uint8_t {
  kBytes = 1,
  kRefs,
  kSymbol,
  kClass,
  kMethod,
  kField,
  kLinkedCall,
  kProfile,
  kRecord,  // Any other structure.
};

// Non-moving VM data. Its references are `leading` slots after the header and all slots from `tail` on.
struct Meta : HeapObject {
  static constexpr uint32_t Tag(MetaKind kind, size_t leading_refs, size_t tail_offset) {
    return static_cast<uint32_t>(static_cast<uint32_t>(kind) | leading_refs << 8 | tail_offset / 4 << 16);
  }
  MetaKind meta_kind() const { return static_cast<MetaKind>(class_word & 0xFF); }
  uint32_t leading_refs() const { return (class_word >> 8) & 0xFF; }
  uint32_t tail_offset() const { return (class_word >> 16) * 4; }
  uint32_t byte_size() const { return status; }
};

// An array of plain values, 8-byte aligned.
template <typename T>
struct MetaData : Meta {
  using Element = T;
  static constexpr uint32_t Layout() { return Tag(MetaKind::kBytes, 0, 0); }
  uint32_t size() const { return (status - kHeaderSize) / sizeof(T); }
  T* begin() const { return &at<T>(kHeaderSize); }
  T* end() const { return begin() + size(); }
  std::span<T> span() const { return {begin(), size()}; }
};

template <typename T>
struct MetaRefs : Meta {
  using Element = Ref<T>;
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRefs, 0, kHeaderSize); }
  uint32_t size() const { return (status - kHeaderSize) / sizeof(Ref<T>); }
  Ref<T>* begin() const { return &at<Ref<T>>(kHeaderSize); }
  Ref<T>* end() const { return begin() + size(); }
  Ref<T>& operator[](size_t index) const { return begin()[index]; }
};

enum class ShapeKind : uint8_t {
  kInstance,
  kPrimitiveArray,
  kObjectArray,
  kMirror,
  kSoftReference,
  kWeakReference,
  kFinalReference,
  kPhantomReference,
};

// The part of a class that describes its instances to the collector.
struct Shape : Meta {
  Ref<MetaData<uint32_t>> far_refs;  // Offsets of the references that `near_refs` cannot express, or null.
  uint32_t instance_size;
  uint64_t near_refs;  // Bit n is set if offset 4n holds a reference.
  ShapeKind shape_kind;
  uint8_t element_shift;

  bool is_array() const { return shape_kind == ShapeKind::kPrimitiveArray || shape_kind == ShapeKind::kObjectArray; }
  bool is_reference() const { return shape_kind >= ShapeKind::kSoftReference; }
};

inline size_t SizeOf(const HeapObject* object) {
  if (object->is_metadata()) return AlignUp(object->status, kObjectAlignment);
  const Shape* shape = object->shape();
  if (shape->is_array()) return ArraySize(shape->element_shift, object->at<uint32_t>(kArrayLengthOffset));
  return shape->shape_kind == ShapeKind::kMirror ? object->at<uint32_t>(kMirrorSizeOffset) : shape->instance_size;
}

// Calls `visit(uint32_t* slot)` for each strong reference, which leaves out the class word and referents.
// Long runs of references are clipped to [low, high).
template <typename Visit>
[[gnu::always_inline]] inline void ForEachSlot(HeapObject* object, Visit&& visit, const void* low = nullptr,
                                               const void* high = nullptr) {
  auto* words = reinterpret_cast<uint32_t*>(object);
  auto visit_run = [&](uint32_t* first, uint32_t* end) {
    if (low != nullptr) {
      first = std::max(first, static_cast<uint32_t*>(const_cast<void*>(low)));
      end = std::min(end, static_cast<uint32_t*>(const_cast<void*>(high)));
    }
    for (uint32_t* slot = first; slot < end; ++slot) visit(slot);
  };
  if (object->is_metadata()) [[unlikely]] {
    const auto* meta = static_cast<Meta*>(object);
    visit_run(words + 2, words + 2 + meta->leading_refs());
    if (meta->tail_offset() != 0) visit_run(words + meta->tail_offset() / 4, words + meta->byte_size() / 4);
    return;
  }
  const Shape* shape = object->shape();
  if (shape->shape_kind == ShapeKind::kObjectArray) {
    visit_run(words + 3, words + 3 + words[2]);
    return;
  }
  for (uint64_t refs = shape->near_refs; refs != 0; refs &= refs - 1) visit(words + std::countr_zero(refs));
  if (shape->far_refs.bits() != 0) [[unlikely]] {
    for (uint32_t offset : shape->far_refs->span()) visit(words + offset / 4);
  }
  if (shape->shape_kind == ShapeKind::kMirror) [[unlikely]] {
    uint32_t* statics = words + shape->instance_size / 4;
    visit_run(statics, statics + words[kMirrorStaticRefCountOffset / 4]);
  }
}

}  // namespace coldbrew
