// Who may use a class or a member (JVMS 5.4.4).
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// These throw IllegalAccessError and return false.
[[nodiscard]] bool CheckClassAccess(Thread& thread, Class* from, Class* target);
[[nodiscard]] bool CheckSupertypeAccess(Thread& thread, Class* klass, Class* super);
// `named` is the class that the reference names, which may be a subclass of the member's holder.
[[nodiscard]] bool CheckAccess(Thread& thread, Class* from, Class* named, Field* field);
[[nodiscard]] bool CheckAccess(Thread& thread, Class* from, Class* named, Method* method);

// A class whose claimed host is missing, or disowns it, is its own. Null only if the VM ran out of something.
Class* NestHostOf(Thread& thread, Class* klass);

}  // namespace coldbrew
