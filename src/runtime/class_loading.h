// Finding, defining, linking and initialising classes (JVMS chapter 5).
#pragma once
#include <string_view>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// The record of a java.lang.ClassLoader, made on first use. Null gives the boot loader's.
Loader* LoaderOf(Thread& thread, Object* class_loader);

// Names are internal ("java/lang/String", "[I"). Nothing is loaded and nothing thrown.
Class* FindLoadedClass(Thread& thread, Loader* loader, std::string_view name);
// Null with no exception pending if the boot loader has no such class.
Class* FindBootClass(Thread& thread, std::string_view name);
// As Class.forName does, so a missing class is a ClassNotFoundException.
Class* FindClass(Thread& thread, Loader* loader, std::string_view name);
// As resolution does, so a missing class is a NoClassDefFoundError.
Class* LoadClass(Thread& thread, Loader* loader, std::string_view name);
// Likewise, for a field descriptor or "V".
Class* LoadClassOfDescriptor(Thread& thread, Loader* loader, std::string_view descriptor);

// Throws if that would be more than 255 dimensions.
Class* ArrayClassOf(Thread& thread, Class* component);
Class* PrimitiveClass(Thread& thread, BasicType type);

struct ClassDefinition {
  ByteSpan bytes;         // Copied.
  std::string_view name;  // The name expected, or empty. A hidden class takes this name whatever its bytes say.
  Loader* loader = nullptr;
  Object* protection_domain = nullptr;
  bool is_hidden = false;
  Class* nest_host = nullptr;  // Of a hidden nestmate.
  Object* class_data = nullptr;
  bool is_trusted = false;  // From the JDK itself, so not worth checking.
};
Class* DefineClass(Thread& thread, const ClassDefinition& definition);

// Verifies it and its supertypes.
[[nodiscard]] bool LinkClass(Thread& thread, Class* klass);

[[nodiscard]] bool InitializeSlow(Thread& thread, Class* klass);
// True also while this very thread is initialising it.
[[nodiscard]] inline bool Initialize(Thread& thread, Class* klass) {
  return klass->is_initialized() || InitializeSlow(thread, klass);
}
// Gives static fields their values from before the initialiser: zero, or the ConstantValue.
[[nodiscard]] bool ResetStatics(Thread& thread, Class* klass);

uint32_t HashOfClass(const HeapObject* klass);

}  // namespace coldbrew
