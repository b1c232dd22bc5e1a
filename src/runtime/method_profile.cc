#include "runtime/method_profile.h"

#include "runtime/allocate.h"

namespace coldbrew {

MethodProfile* EnsureProfile(Thread& thread, Method* method) {
  if (method->profile == nullptr) {
    auto* profile = NewMeta<MethodProfile>(thread, method->code_length * (sizeof(uint32_t) + 1));
    profile->types = NewMetaRefs<Class>(thread, method->code_length);
    method->profile.CompareAndExchange(nullptr, profile);
  }
  return method->profile;
}

}  // namespace coldbrew
