// Between the VM's classes and members and the objects of java.lang.reflect.
#pragma once
#include <string_view>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// The flags that reflection shows.
inline constexpr uint16_t kFieldModifiers = 0x50DF;
inline constexpr uint16_t kMethodModifiers = 0x1DFF;

// A java.lang.reflect.Method or Constructor.
Object* Reflect(Thread& thread, Method* method);
Object* Reflect(Thread& thread, Field* field);

// What Class.getName() returns.
String* NameOfClass(Thread& thread, Class* klass);

// These read the attribute table at offset `table` of the class file, and give null if the attribute is absent.
ByteArray* AttributeBytes(Thread& thread, Class* klass, uint32_t table, std::string_view name);
String* AttributeString(Thread& thread, Class* klass, uint32_t table, std::string_view name);

inline constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
inline constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

// Applies a widening primitive conversion, or none. Returns false if Java has no such conversion.
bool Widen(BasicType from, BasicType to, RawValue* value);

// Whether the frame only carries out a reflective or method handle call on behalf of an older one.
bool IsReflectionFrame(Thread& thread, Method* method);

}  // namespace coldbrew
