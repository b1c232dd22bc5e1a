// What the tables of built-in methods have in common.
#pragma once
#include <string>
#include <string_view>

#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/native.h"
#include "runtime/throwables.h"

namespace coldbrew {

inline void Ignore(Thread& /*thread*/) {}

template <auto Value>
auto Always(Thread& /*thread*/) {
  return Value;
}

inline constexpr Object* kNull = nullptr;

// The tables need no registering.
inline constexpr NativeMethod kRegisterNatives = Bind<&Ignore>("registerNatives", Effects::kNone);

// Throws NullPointerException and returns false if any argument is null.
template <typename... Pointers>
[[nodiscard]] bool RequireNonNull(Thread& thread, Pointers... pointers) {
  return ((pointers != nullptr) && ...) || static_cast<bool>(thread.Throw(kNullPointerException));
}

inline Mirror* MirrorOrNull(Class* klass) { return klass == nullptr ? nullptr : klass->mirror.get(); }

// An array of `element(0)` to `element(count - 1)`, or null as soon as something throws.
ObjectArray* BuildArray(Thread& thread, Class* component, size_t count, FunctionRef<Object*(size_t)> element);
ObjectArray* NewObjectArrayOf(Thread& thread, std::initializer_list<Object*> elements);

// "java.lang.String" gives "java/lang/String".
std::string ToInternalName(const String* name);

}  // namespace coldbrew
