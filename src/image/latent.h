// Initialisers that ran at build time but read something that a run can change. Their classes count as
// uninitialised until first use; then the recorded result is published if all that they read is still the same, and
// otherwise they run afresh.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// One thing that an initialiser read. Its subject and expected object are in RecordedGroup::guard_objects.
struct Guard {
  enum class Kind : uint8_t {
    kBits,        // `size` bytes at `offset` in the subject are `bits`.
    kReference,   // The reference at `offset` in the subject is the expected object.
    kProperty,    // System.getProperty(subject) equals the expected string.
    kAssertions,  // The command line enables assertions in the subject, a mirror, exactly if `bits` is non-zero.
    kThread,      // The current thread is the subject.
  };

  uint64_t bits = 0;
  uint32_t offset = 0;
  uint16_t size = 0;
  Kind kind = Kind::kBits;
  uint8_t unused = 0;  // Padding would make images differ.
};

// The classes of one initialisation cycle, or a single class.
struct RecordedGroup : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(RecordedGroup, members)); }

  bool allows_any_entry;  // Otherwise only a first use of members[0] gives what was recorded.
  Ref<MetaRefs<Class>> members;
  Ref<MetaRefs<Class>> needs;  // Latent classes that it used, which must be published too.
  Ref<MetaData<Guard>> guards;
  Ref<MetaRefs<Object>> guard_objects;  // Two for each guard.
};

// IsolateHooks::publish_latent.
bool PublishLatent(Thread& thread, Class* klass);

}  // namespace coldbrew
