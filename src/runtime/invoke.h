// Calling Java from C++. None of these initialises the method's class.
#pragma once
#include <bit>
#include <type_traits>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// Runs exactly this method, whether it is compiled, interpreted or native.
RawValue Invoke(Thread& thread, Method* method, const Slot* arguments);
// The method that a call of `method` runs on this receiver; throws for null and for a missing interface.
Method* SelectTarget(Thread& thread, Method* method, Object* receiver);
// The method that a handle primitive other than linkToNative goes on to. linkTo* drops its last argument.
Method* SelectHandleTarget(Thread& thread, Method* primitive, const Slot* arguments);

template <typename T>
inline constexpr size_t kSlotsOf = std::is_arithmetic_v<T> && sizeof(T) == 8 ? 2 : 1;

template <typename T>
RawValue ToRaw(const T& value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (std::is_pointer_v<T>) {
    static_assert(std::is_base_of_v<HeapObject, std::remove_pointer_t<T>>);
    return Compress(value);
  } else if constexpr (std::is_class_v<T>) {
    return value.bits();
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<RawValue>(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<uint32_t>(value);
  } else {
    return static_cast<uint32_t>(static_cast<int32_t>(value));
  }
}

template <typename T>
T FromRaw(const Thread& thread, RawValue raw) {
  if constexpr (std::is_void_v<T>) {
    return;
  } else if constexpr (std::is_pointer_v<T>) {
    return thread.Decode<std::remove_pointer_t<T>>(static_cast<uint32_t>(raw));
  } else if constexpr (sizeof(T) == 8) {
    return std::bit_cast<T>(raw);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(static_cast<uint32_t>(raw));
  } else {
    return static_cast<T>(static_cast<uint32_t>(raw));
  }
}

// The C++ types must match the descriptor: int64_t for long, a pointer for a reference, and so on.
// The result is zero if an exception is pending.
template <typename Return = void, typename... Args>
Return Call(Thread& thread, Method* method, const Args&... args) {
  Slot slots[(kSlotsOf<Args> + ... + 1)];
  [[maybe_unused]] Slot* next = slots;
  ((StoreUnaligned(next, ToRaw(args)), next += kSlotsOf<Args>), ...);
  return FromRaw<Return>(thread, method == nullptr ? 0 : Invoke(thread, method, slots));
}

template <typename Return = void, typename... Args>
Return CallVirtual(Thread& thread, Method* method, Object* receiver, const Args&... args) {
  return Call<Return>(thread, SelectTarget(thread, method, receiver), receiver, args...);
}

}  // namespace coldbrew
