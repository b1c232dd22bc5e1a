// Operations on the JDK's objects that JNI shares with the built-in methods.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// What a java.lang.reflect.Method, Constructor or Field stands for.
Method* MethodOfExecutable(Thread& thread, Object* executable);
Field* FieldOfReflected(Thread& thread, Object* field);

// Whether it is MethodHandle.invoke or one of its kin, which only a call site can give a meaning.
bool IsSignaturePolymorphic(const Method* method);

// An object whose constructor has not run. Throws InstantiationException where `new` would throw an error.
Object* AllocateInstance(Thread& thread, Class* klass);

// A ByteBuffer over memory that it does not own.
Object* NewDirectBuffer(Thread& thread, const void* address, int64_t capacity);
// Null and -1 unless the object is a direct buffer.
uint8_t* DirectBufferAddress(Thread& thread, Object* buffer);
int64_t DirectBufferCapacity(Thread& thread, Object* buffer);

}  // namespace coldbrew
