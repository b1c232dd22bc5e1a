// Making Java objects and metadata.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// These are safepoints, and throw OutOfMemoryError. None initialises the class.
HeapObject* AllocateSlow(Thread& thread, size_t bytes);

inline HeapObject* AllocateRaw(Thread& thread, size_t bytes) {
  uint64_t end = thread.buffer.top + (bytes >> kRefShift);
  if (end > thread.buffer.end) [[unlikely]] {
    return AllocateSlow(thread, bytes);
  }
  return DecompressNonNull<HeapObject>(thread.cage, std::exchange(thread.buffer.top, static_cast<uint32_t>(end)));
}

// Registers the object for finalisation if its class asks for that.
Object* AllocateObject(Thread& thread, Class* klass);
// What `new` does: refuses abstract classes, initialises the class, allocates.
Object* Instantiate(Thread& thread, Class* klass);
// Throws NegativeArraySizeException.
Array* AllocateArray(Thread& thread, Class* array_class, int32_t length);
Array* AllocateMultiArray(Thread& thread, Class* array_class, std::span<const int32_t> lengths);
Array* NewPrimitiveArray(Thread& thread, BasicType type, int32_t length);
ObjectArray* NewObjectArray(Thread& thread, Class* component, int32_t length);
ByteArray* NewByteArray(Thread& thread, ByteSpan contents);
// Object.clone() and System.arraycopy(), with their checks.
Object* Clone(Thread& thread, Object* object);
void CopyArray(Thread& thread, Object* source, int32_t source_start, Object* target, int32_t target_start,
               int32_t count);

// Metadata is zeroed and never moves. Making it is not a safepoint and does not fail, but it is collected
// like anything else once nothing reaches it.
Meta* AllocateMeta(Thread& thread, uint32_t layout, size_t bytes);

template <typename T>
T* NewMeta(Thread& thread, size_t extra_bytes = 0) {
  return static_cast<T*>(AllocateMeta(thread, T::Layout(), sizeof(T) + extra_bytes));
}

template <typename T>
MetaRefs<T>* NewMetaRefs(Thread& thread, size_t count) {
  return NewMeta<MetaRefs<T>>(thread, count * sizeof(Ref<T>));
}

template <typename T>
MetaData<T>* NewMetaData(Thread& thread, std::span<const T> contents) {
  auto* data = NewMeta<MetaData<T>>(thread, contents.size_bytes());
  std::ranges::copy(contents, data->begin());
  return data;
}

// Replaces a short list, which may be null, by a longer one.
template <typename T>
void Append(Thread& thread, Ref<MetaRefs<T>>& list, T* element) {
  uint32_t size = list == nullptr ? 0 : list->size();
  MetaRefs<T>* longer = NewMetaRefs<T>(thread, size + 1);
  for (uint32_t i = 0; i < size; ++i) (*longer)[i] = (*list.get())[i];
  (*longer)[size] = element;
  list = longer;
}

}  // namespace coldbrew
