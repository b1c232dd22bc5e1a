// Loading constraints (JVMS 5.3.4): two loaders that share a member must agree on the classes in its descriptor.
#pragma once
#include <string_view>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// These throw LinkageError and return false.
[[nodiscard]] bool ConstrainLoaders(Thread& thread, Loader* first, Loader* second, std::string_view descriptor);
[[nodiscard]] bool ConstrainOverride(Thread& thread, Class* klass, Method* declared, Method* selected);
[[nodiscard]] bool CheckConstraintsOfNewClass(Thread& thread, Loader* loader, Class* klass);

}  // namespace coldbrew
