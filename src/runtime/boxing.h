// Primitive values as java.lang.Integer and its kin.
#pragma once
#include "runtime/class.h"
#include "runtime/invoke.h"

namespace coldbrew {

// As valueOf does. A reference comes back unchanged, and void as null.
Object* Box(Thread& thread, BasicType type, RawValue value);
// The primitive type in a box, or kReference if the object is no box.
BasicType BoxedType(Thread& thread, const Object* object);
RawValue Unbox(Thread& thread, const Object* box);

// A field or element, with values narrower than an int extended as Java would. A store has its barrier.
inline RawValue LoadValue(const void* address, BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return LoadUnaligned<uint8_t>(address);
    case BasicType::kByte: return ToRaw(LoadUnaligned<int8_t>(address));
    case BasicType::kChar: return LoadUnaligned<uint16_t>(address);
    case BasicType::kShort: return ToRaw(LoadUnaligned<int16_t>(address));
    case BasicType::kLong:
    case BasicType::kDouble: return LoadUnaligned<uint64_t>(address);
    default: return LoadUnaligned<uint32_t>(address);
  }
}

inline void StoreValue(void* address, BasicType type, RawValue value) {
  switch (type) {
    case BasicType::kBoolean: return StoreUnaligned<uint8_t>(address, value & 1);
    case BasicType::kByte: return StoreUnaligned<uint8_t>(address, value);
    case BasicType::kChar:
    case BasicType::kShort: return StoreUnaligned<uint16_t>(address, value);
    case BasicType::kLong:
    case BasicType::kDouble: return StoreUnaligned(address, value);
    case BasicType::kReference: return static_cast<Ref<Object>*>(address)->set_bits(value);
    default: return StoreUnaligned<uint32_t>(address, value);
  }
}

}  // namespace coldbrew
