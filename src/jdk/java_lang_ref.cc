// Reference, PhantomReference and Finalizer.
#include "jdk/native_support.h"
#include "options/launch_options.h"
#include "runtime/java_thread.h"

namespace coldbrew {
namespace {

using enum Effects;

bool RefersTo(Thread& /*thread*/, Object* self, Object* object) {
  return self->at<Ref<Object>>(kReferentOffset) == object;
}

void Clear(Thread& /*thread*/, Object* self) { self->at<Ref<Object>>(kReferentOffset) = nullptr; }

// Only a collection adds to the list, and none can begin in here.
Object* TakePending(Thread& thread) {
  Ref<Object>& pending = thread.isolate().roots().pending_references;
  Object* first = pending;
  pending = nullptr;
  return first;
}

bool HasPending(Thread& thread) { return thread.isolate().roots().pending_references != nullptr; }

constexpr NativeMethod kReferenceMethods[] = {
    Bind<&RefersTo>("refersTo0", kHeap),
    Bind<&Clear>("clear0", kHeap),
    Bind<&TakePending>("getAndClearReferencePendingList"),
    Bind<&HasPending>("hasReferencePendingList"),
    Bind<&WaitForPendingReferences>("waitForReferencePendingList"),
};

constexpr NativeMethod kPhantomMethods[] = {Bind<&RefersTo>("refersTo0", kHeap), Bind<&Clear>("clear0", kHeap)};

bool IsFinalizationEnabled(Thread& thread) { return thread.isolate().options().enable_finalization; }

constexpr NativeMethod kFinalizerMethods[] = {
    Bind<&IsFinalizationEnabled>("isFinalizationEnabled", kNone),
    Bind<&Ignore>("reportComplete", kNone),
};

}  // namespace

extern const NativeClass kReferenceNatives{"java/lang/ref/Reference", kReferenceMethods};
extern const NativeClass kPhantomReferenceNatives{"java/lang/ref/PhantomReference", kPhantomMethods};
extern const NativeClass kFinalizerNatives{"java/lang/ref/Finalizer", kFinalizerMethods};

}  // namespace coldbrew
