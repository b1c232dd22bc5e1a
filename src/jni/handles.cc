#include "jni/handles.h"

#include <deque>
#include <map>
#include <mutex>

#include "base/check.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

// The low bits of a handle.
enum Tag : uint8_t { kPlain, kGlobal, kWeak, kToken, kInstanceField = kWeak };

Tag TagOf(const void* handle) { return static_cast<Tag>(reinterpret_cast<uintptr_t>(handle) & 3); }

template <typename T>
T* Untag(const void* handle) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(handle) & ~uintptr_t{3});
}

template <typename Handle>
Handle WithTag(const void* address, Tag tag) {
  return reinterpret_cast<Handle>(reinterpret_cast<uintptr_t>(address) | tag);
}

// A boot class, and perhaps the position of a method or field in it. Tokens are never freed.
struct Token {
  std::string_view holder;
  uint32_t member;
  std::atomic<Class*> last_found;  // In whichever isolate used it last.
};

struct Tokens {
  std::mutex mutex;
  std::map<std::pair<std::string, uint32_t>, Token> all;
};

Tokens& AllTokens() {
  static auto* tokens = new Tokens;
  return *tokens;
}

bool HasToken(Class* klass) { return klass->is_boot() && !klass->ElementClass()->is_hidden && !klass->is_primitive(); }

template <typename Handle>
Handle TokenFor(Class* holder, uint32_t member) {
  std::lock_guard lock(AllTokens().mutex);
  auto [entry, is_new] = AllTokens().all.try_emplace({std::string(holder->name->view()), member});
  if (is_new) {
    entry->second.holder = entry->first.first;
    entry->second.member = member;
  }
  return WithTag<Handle>(&entry->second, kToken);
}

class Slots {
 public:
  uint32_t* Add(uint32_t reference) {
    if (free_.empty()) return &slots_.emplace_back(reference);
    uint32_t* slot = free_.back();
    free_.pop_back();
    *slot = reference;
    return slot;
  }
  void Remove(uint32_t* slot) {
    *slot = 0;
    free_.push_back(slot);
  }
  std::deque<uint32_t>& all() { return slots_; }

 private:
  std::deque<uint32_t> slots_;
  std::vector<uint32_t*> free_;
};

struct GlobalRefs final : IsolateExtension {
  explicit GlobalRefs(Isolate& /*isolate*/) {}
  // Another isolate may get the same cage.
  ~GlobalRefs() override {
    std::lock_guard lock(AllTokens().mutex);
    for (auto& [key, token] : AllTokens().all) token.last_found = nullptr;
  }

  void VisitRoots(RootVisitor& visitor) override {
    for (uint32_t& slot : strong.all()) {
      if (slot != 0) visitor.Exact(&slot);
    }
    for (uint32_t& slot : weak.all()) {
      if (slot != 0) visitor.Weak(&slot);
    }
  }

  std::mutex mutex;  // Never held across a safepoint.
  Slots strong;
  Slots weak;
};

Class* HolderOf(Thread& thread, Token& token) {
  Class* holder = token.last_found.load(std::memory_order_acquire);
  if (CageOf(holder) == thread.cage) return holder;
  thread.isolate().Extension<GlobalRefs>();
  Object* pending = thread.TakeException();
  holder = LoadClass(thread, thread.isolate().roots().boot_loader, token.holder);
  CB_CHECK(holder != nullptr);
  thread.Throw(pending);
  token.last_found.store(holder, std::memory_order_release);
  return holder;
}

}  // namespace

jobjectRefType RefTypeOf(jobject reference) {
  if (reference == nullptr) return JNIInvalidRefType;
  return TagOf(reference) == kPlain  ? JNILocalRefType
         : TagOf(reference) == kWeak ? JNIWeakGlobalRefType
                                     : JNIGlobalRefType;
}

Object* ResolveGlobalRef(Thread& thread, jobject reference) {
  if (TagOf(reference) == kToken) return HolderOf(thread, *Untag<Token>(reference))->mirror;
  return thread.Decode(*Untag<uint32_t>(reference));
}

jobject NewGlobalRef(Thread& thread, Object* object, bool is_weak) {
  if (object == nullptr) return nullptr;
  if (!is_weak && object->klass() == thread.isolate().roots().mirror_class) {
    Class* klass = static_cast<Mirror*>(object)->reflected;
    if (HasToken(klass)) return TokenFor<jobject>(klass, 0);
  }
  auto& globals = thread.isolate().Extension<GlobalRefs>();
  std::lock_guard lock(globals.mutex);
  return WithTag<jobject>((is_weak ? globals.weak : globals.strong).Add(Compress(object)), is_weak ? kWeak : kGlobal);
}

void DeleteGlobalRef(Thread& thread, jobject reference) {
  if (TagOf(reference) != kGlobal && TagOf(reference) != kWeak) return;
  auto& globals = thread.isolate().Extension<GlobalRefs>();
  std::lock_guard lock(globals.mutex);
  (TagOf(reference) == kWeak ? globals.weak : globals.strong).Remove(Untag<uint32_t>(reference));
}

jmethodID IdOf(Method* method) {
  return HasToken(method->holder) ? TokenFor<jmethodID>(method->holder, method->slot)
                                  : WithTag<jmethodID>(method, kPlain);
}

Method* MethodOfId(Thread& thread, jmethodID id) {
  if (TagOf(id) == kPlain) return Untag<Method>(id);
  Token& token = *Untag<Token>(id);
  return (*HolderOf(thread, token)->methods.get())[token.member];
}

jfieldID IdOf(Field* field) {
  if (!field->is_static()) return reinterpret_cast<jfieldID>(uintptr_t{field->offset} << 2 | kInstanceField);
  if (!HasToken(field->holder)) return WithTag<jfieldID>(field, kPlain);
  uint32_t position = 0;
  while ((*field->holder->fields.get())[position] != field) ++position;
  return TokenFor<jfieldID>(field->holder, position);
}

Field* FieldOfId(Thread& thread, Class* klass, jfieldID id) {
  if (TagOf(id) == kPlain) return Untag<Field>(id);
  if (TagOf(id) == kToken) return (*HolderOf(thread, *Untag<Token>(id))->fields.get())[Untag<Token>(id)->member];
  for (; klass != nullptr; klass = klass->super) {
    for (Field* field : *klass->fields.get()) {
      if (!field->is_static() && field->offset == OffsetOfInstanceField(id)) return field;
    }
  }
  return nullptr;
}

}  // namespace coldbrew
