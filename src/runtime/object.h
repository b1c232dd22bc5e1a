// Java objects and arrays as C++ sees them.
#pragma once
#include <cstdint>
#include <span>
#include <type_traits>

#include "heap/layout.h"

namespace coldbrew {

struct Class;

// A local variable, operand or argument. A long or double takes two, as one unaligned 64-bit value.
using Slot = uint32_t;
// A result: a reference, an int or a float in the low half, or a long or a double.
using RawValue = uint64_t;

struct Object : HeapObject {
  Class* klass() const { return DecompressNonNull<Class>(CageOf(this), class_word); }
};

struct Array : Object {
  int32_t length;
};

// How a field or element of C++ type T is stored: pointers as references.
template <typename T>
using Stored = std::conditional_t<std::is_pointer_v<T>, Ref<std::remove_pointer_t<T>>, T>;

template <typename T>
struct ArrayOf : Array {
  Stored<T>* begin() const { return &at<Stored<T>>(sizeof(Stored<T>) == 8 ? 16 : 12); }
  Stored<T>* end() const { return begin() + length; }
  Stored<T>& operator[](size_t index) const { return begin()[index]; }
  std::span<Stored<T>> span() const { return {begin(), static_cast<size_t>(length)}; }
};

using ObjectArray = ArrayOf<Object*>;
using ByteArray = ArrayOf<uint8_t>;
using CharArray = ArrayOf<char16_t>;
using IntArray = ArrayOf<int32_t>;
using LongArray = ArrayOf<int64_t>;

// The layout is checked against the class when it loads.
struct String : Object {
  static constexpr uint8_t kLatin1 = 0;
  static constexpr uint8_t kUtf16 = 1;

  Ref<ByteArray> value;
  int32_t hash;
  uint8_t coder;
  bool hash_is_zero;

  int32_t length() const { return value->length >> coder; }
  char16_t CharAt(int32_t index) const {
    const uint8_t* data = value->begin();
    return coder == kLatin1 ? data[index] : LoadUnaligned<char16_t>(data + (size_t{2} * index));
  }
};

// A java.lang.Class. It never moves, and holds the statics of the class that it reflects.
struct Mirror : Object {
  Ref<Class> reflected;
  uint32_t size;
  uint32_t static_ref_count;
};
static_assert(offsetof(Mirror, reflected) == kMirrorClassOffset && offsetof(Mirror, size) == kMirrorSizeOffset &&
              offsetof(Mirror, static_ref_count) == kMirrorStaticRefCountOffset);

}  // namespace coldbrew
