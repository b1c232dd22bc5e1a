#include "image/latent.h"

#include <algorithm>

#include "options/launch_options.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"

namespace coldbrew {
namespace {

constinit KnownMethod kGetProperty{"java/lang/System", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;"};
constinit KnownField<Object*> kProperties{"java/lang/System", "props"};
constinit KnownClass kPropertiesClass{"java/util/Properties"};

struct Publication : IsolateExtension {
  explicit Publication(Isolate& isolate) : logs(isolate.options().HasDebugSwitch("log-latent")) {}
  VmMutex mutex;
  bool logs;
};

bool PropertyIs(Thread& thread, Object* name, const String* expected) {
  // A subclass could run any code, and the lock is held.
  if (kProperties.Static(thread)->klass() != kPropertiesClass.Get(thread)) return false;
  auto* value = kGetProperty.Call<String*>(thread, name);
  if (thread.TakeException() != nullptr) return false;
  return value == nullptr || expected == nullptr ? value == expected : ToUtf16(value) == ToUtf16(expected);
}

bool Holds(Thread& thread, const Guard& guard, Object* subject, Object* expected) {
  switch (guard.kind) {
    case Guard::Kind::kBits: return std::memcmp(&subject->at<uint8_t>(guard.offset), &guard.bits, guard.size) == 0;
    case Guard::Kind::kReference: return subject->at<Ref<Object>>(guard.offset) == expected;
    case Guard::Kind::kProperty: return PropertyIs(thread, subject, static_cast<String*>(expected));
    case Guard::Kind::kThread: return thread.Decode(thread.java_thread) == subject;
    case Guard::Kind::kAssertions: break;
  }
  const Class* klass = static_cast<Mirror*>(subject)->reflected;
  return thread.isolate().options().AreAssertionsEnabled(klass->name->view(), false) == (guard.bits != 0);
}

// Adds the groups that a first use of `klass` would publish, needs first. Nothing is changed yet.
bool Validate(Thread& thread, Class* klass, std::vector<RecordedGroup*>& valid) {
  auto* group = static_cast<RecordedGroup*>(klass->recorded_group.get());
  if (group == nullptr) return false;
  if (klass->is_initialized() || std::ranges::count(valid, group) != 0) return true;
  if (!group->allows_any_entry && (*group->members)[0] != klass) return false;
  const Ref<Object>* objects = group->guard_objects->begin();
  for (const Guard& guard : *group->guards) {
    if (!Holds(thread, guard, objects[0], objects[1])) return false;
    objects += 2;
  }
  if (!std::ranges::all_of(*group->needs, [&](Class* need) { return Validate(thread, need, valid); })) return false;
  valid.push_back(group);
  return true;
}

void SetStates(const RecordedGroup* group, InitState state) {
  for (Class* member : *group->members) {
    if (state != InitState::kInitialized) member->recorded_group = nullptr;
    std::atomic_ref(member->init_state).store(state);
  }
}

}  // namespace

bool PublishLatent(Thread& thread, Class* klass) {
  auto& publication = thread.isolate().Extension<Publication>();
  VmLock lock(thread, publication.mutex);
  if (klass->init_state != InitState::kLatent) return false;
  std::vector<RecordedGroup*> valid;
  if (!Validate(thread, klass, valid)) {
    if (publication.logs) Log("[latent] discarded {}", klass->JavaName());
    SetStates(static_cast<RecordedGroup*>(klass->recorded_group.get()), InitState::kLinked);
    return false;
  }
  for (const RecordedGroup* group : valid) SetStates(group, InitState::kInitialized);
  return true;
}

}  // namespace coldbrew
