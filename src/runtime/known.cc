#include "runtime/known.h"

#include "base/check.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

constinit std::atomic<uint32_t> last_id = 0;

// Boot classes are never unloaded and metadata never moves, so the cache needs no care from the collector.
template <typename T, typename Find>
T* Cached(Thread& thread, std::atomic<uint32_t>& id, Find&& find) {
  std::atomic<uint32_t>* known = thread.isolate().known;
  if (T* found = thread.Decode<T>(known[id.load(std::memory_order_relaxed)].load(std::memory_order_acquire))) {
    return found;
  }
  if (uint32_t none = 0; id == 0) id.compare_exchange_strong(none, ++last_id);
  CB_CHECK(id < Isolate::kMaxKnown);
  T* found = find();
  known[id].store(Compress(found), std::memory_order_release);
  return found;
}

Class* RequireBootClass(Thread& thread, const char* name) {
  Object* pending = thread.TakeException();
  Class* klass = FindBootClass(thread, name);
  if (klass == nullptr) Fatal("the JDK has no usable class {}", name);
  thread.Throw(pending);
  return klass;
}

}  // namespace

Class* KnownClass::Get(Thread& thread) const {
  return Cached<Class>(thread, id_, [&] { return RequireBootClass(thread, name_); });
}

Class* KnownClass::Initialized(Thread& thread) const {
  Class* klass = Get(thread);
  return Initialize(thread, klass) ? klass : nullptr;
}

Method* KnownMethod::Get(Thread& thread) const {
  return Cached<Method>(thread, id_, [&] {
    Method* method = RequireBootClass(thread, holder_)->FindMethod(name_, descriptor_);
    if (method == nullptr) Fatal("the JDK has no method {}.{}{}", holder_, name_, descriptor_);
    return method;
  });
}

Method* KnownMethod::Target(Thread& thread, uint32_t receiver) const {
  Method* method = Get(thread);
  if (!method->is_static()) return SelectTarget(thread, method, thread.Decode(receiver));
  return Initialize(thread, method->holder) ? method : nullptr;
}

Object* KnownMethod::NewUninitialized(Thread& thread) const { return Instantiate(thread, Get(thread)->holder); }

Field* KnownFieldBase::Get(Thread& thread) const {
  Class* holder = holder_.Get(thread);
  Field* field = holder->FindField(name_);
  if (field == nullptr) Fatal("the JDK has no field {}.{}", holder->name->view(), name_);
  return field;
}

uint32_t KnownFieldBase::FindOffset(Thread& thread) const { return offset_ = Get(thread)->offset; }

}  // namespace coldbrew
