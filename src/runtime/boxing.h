// Primitive values as java.lang.Integer and its kin.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// As valueOf does. A reference comes back unchanged, and void as null.
Object* Box(Thread& thread, BasicType type, RawValue value);
// The primitive type in a box, or kReference if the object is no box.
BasicType BoxedType(Thread& thread, const Object* object);
RawValue Unbox(Thread& thread, const Object* box);

// A field or element, with values narrower than an int extended as Java would. A store has its barrier.
RawValue LoadValue(const void* address, BasicType type);
void StoreValue(void* address, BasicType type, RawValue value);

}  // namespace coldbrew
