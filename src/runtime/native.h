// Methods that the VM implements itself, as one table for each Java class. An entry may name any method of a
// boot class: it replaces the JDK's native library, or the method's bytecode.
#pragma once
#include <span>
#include <utility>

#include "runtime/invoke.h"

namespace coldbrew {

// What the image recorder must know of a native method.
enum class Effects : uint8_t {
  kOutside,  // Touches the world, or VM state that an image lacks: never run at build time.
  kNone,     // Depends only on its arguments and on immutable metadata, and writes only objects that it makes.
  kHeap,     // Reads or writes its arguments' fields or elements, in a way that the recorder knows by name.
};

struct NativeMethod {
  const char* name;
  const char* descriptor;  // Empty if the name is not overloaded.
  RawValue (*call)(Thread& thread, const Slot* arguments);
  uint8_t argument_slots;  // Checked against the method when it is bound.
  Effects effects;
};

struct NativeClass {
  const char* name;
  std::span<const NativeMethod> methods;
};

namespace native_detail {

template <auto Function>
struct Thunk;

template <typename Return, typename... Args, Return (*Function)(Thread&, Args...)>
struct Thunk<Function> {
  static constexpr uint8_t kSlots = (kSlotsOf<Args> + ... + 0);

  template <typename T>
  static T Read(const Thread& thread, const Slot* slot) {
    return FromRaw<T>(thread, kSlotsOf<T> == 2 ? LoadUnaligned<RawValue>(slot) : *slot);
  }

  static constexpr size_t SlotOf(size_t index) {
    constexpr size_t kSizes[] = {kSlotsOf<Args>..., 0};
    size_t slot = 0;
    for (size_t i = 0; i < index; ++i) slot += kSizes[i];
    return slot;
  }

  static RawValue Run(Thread& thread, [[maybe_unused]] const Slot* slots) {
    return [&]<size_t... Index>(std::index_sequence<Index...>) -> RawValue {
      if constexpr (std::is_void_v<Return>) {
        Function(thread, Read<Args>(thread, slots + SlotOf(Index))...);
        return 0;
      } else {
        return ToRaw(Function(thread, Read<Args>(thread, slots + SlotOf(Index))...));
      }
    }(std::index_sequence_for<Args...>{});
  }
};

}  // namespace native_detail

// Function takes the thread, the receiver if there is one, then the arguments. It runs in the managed state.
// Java's byte is int8_t and its char is char16_t.
template <auto Function>
constexpr NativeMethod Bind(const char* name, Effects effects = Effects::kOutside, const char* descriptor = "") {
  using Thunk = native_detail::Thunk<Function>;
  return {name, descriptor, &Thunk::Run, Thunk::kSlots, effects};
}

// The table entry behind method->builtin, which is not zero.
const NativeMethod& BuiltinOf(const Isolate& isolate, const Method* method);
// Sets `builtin` in the methods of a new boot class.
void BindBuiltins(Thread& thread, Class* klass);

}  // namespace coldbrew
