// How native code names objects, methods and fields. Everything here needs the managed state.
//
// A local reference is the object's address, kept valid by Thread::pins. The JDK's libraries serve all isolates and
// keep what they look up in C statics, so boot classes and their members are named by process-wide tokens.
#pragma once
#include <jni.h>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

inline bool IsLocalRef(jobject reference) { return (reinterpret_cast<uintptr_t>(reference) & 3) == 0; }
jobjectRefType RefTypeOf(jobject reference);

Object* ResolveGlobalRef(Thread& thread, jobject reference);

template <typename T = Object>
T* FromJni(Thread& thread, jobject reference) {
  return static_cast<T*>(IsLocalRef(reference) ? reinterpret_cast<Object*>(reference)
                                               : ResolveGlobalRef(thread, reference));
}

inline Class* ClassFromJni(Thread& thread, jclass reference) { return FromJni<Mirror>(thread, reference)->reflected; }

inline jobject NewLocalRef(Thread& thread, Object* object) {
  if (object != nullptr) thread.pins.push_back(object);
  return reinterpret_cast<jobject>(object);
}

jobject NewGlobalRef(Thread& thread, Object* object, bool is_weak);
void DeleteGlobalRef(Thread& thread, jobject reference);

jmethodID IdOf(Method* method);
Method* MethodOfId(Thread& thread, jmethodID id);

// An instance field's id is just its offset, so finding the field again takes a class that has it.
jfieldID IdOf(Field* field);
Field* FieldOfId(Thread& thread, Class* klass, jfieldID id);
inline uint32_t OffsetOfInstanceField(jfieldID id) { return reinterpret_cast<uintptr_t>(id) >> 2; }

}  // namespace coldbrew
