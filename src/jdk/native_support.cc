#include "jdk/native_support.h"

namespace coldbrew {

ObjectArray* BuildArray(Thread& thread, Class* component, size_t count, FunctionRef<Object*(size_t)> element) {
  if (thread.has_exception()) return nullptr;
  ObjectArray* array = NewObjectArray(thread, component, static_cast<int32_t>(count));
  for (size_t i = 0; i < count && !thread.has_exception(); ++i) (*array)[i] = element(i);
  return thread.has_exception() ? nullptr : array;
}

ObjectArray* NewObjectArrayOf(Thread& thread, std::initializer_list<Object*> elements) {
  return BuildArray(thread, thread.isolate().roots().object_class, elements.size(),
                    [&](size_t i) { return elements.begin()[i]; });
}

std::string ToInternalName(const String* name) {
  std::string text = ToUtf8(name);
  std::ranges::replace(text, '.', '/');
  return text;
}

}  // namespace coldbrew
