// What resolve.cc and resolve_dynamic.cc share. A reference that failed to resolve fails the same way ever after.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// `key` is a constant's index, or kCallSiteKeys plus an invokedynamic instruction's offset in the class file.
inline constexpr uint32_t kCallSiteKeys = 1 << 16;

// Throws and returns true if it failed before.
bool RepeatFailure(Thread& thread, Class* from, uint32_t key);
// Notes the pending exception if it is a LinkageError.
Thrown RememberFailure(Thread& thread, Class* from, uint32_t key);

// Stores `result`, or notes the pending exception if it is null. If another thread did either first, that outcome
// becomes this thread's too.
[[nodiscard]] bool SettleResolution(Thread& thread, Class* from, uint16_t index, HeapObject* result);

// The constant's entry in Class::resolved, from `resolve` if it is empty. The first thread to finish wins.
template <typename T, typename Resolve>
T* ResolveOnce(Thread& thread, Class* from, uint16_t index, Resolve&& resolve) {
  Ref<HeapObject>& entry = (*from->resolved)[index];
  if (entry == nullptr) {
    if (RepeatFailure(thread, from, index)) return nullptr;
    if (!SettleResolution(thread, from, index, resolve())) return nullptr;
  }
  return static_cast<T*>(entry.get());
}

// Links a call of MethodHandle.invoke, a VarHandle access mode or the like.
Meta* LinkPolymorphicCall(Thread& thread, Class* from, Method* declared, std::string_view descriptor);
// The declaration that `name` means in this class if it is signature-polymorphic, or null.
Method* FindPolymorphicMethod(Class* klass, std::string_view name);
// Resolves a method reference without linking a signature-polymorphic one or caching the result.
Method* ResolveMethodReference(Thread& thread, Class* from, uint16_t index);
Field* ResolveFieldReference(Thread& thread, Class* from, uint16_t index);

}  // namespace coldbrew
