// Continuation and VirtualThread.
#include "jdk/native_support.h"
#include "runtime/continuation.h"

namespace coldbrew {
namespace {

// The reasons that Continuation.pinnedReason knows.
constexpr int32_t kNotPinned = 0;
constexpr int32_t kInCriticalSection = 2;
constexpr int32_t kUnderNativeFrame = 3;

void EnterSpecial(Thread& thread, Object* continuation, bool /*is_resuming*/, bool is_virtual_thread) {
  Continuation::Run(thread, continuation, is_virtual_thread);
}

int32_t PinnedReason(Thread& thread) {
  if (thread.continuation == nullptr) return kNotPinned;
  if (thread.continuation->critical_sections != 0) return kInCriticalSection;
  return thread.native_frames != 0 ? kUnderNativeFrame : kNotPinned;
}

int32_t DoYield(Thread& thread) {
  int32_t reason = PinnedReason(thread);
  if (reason == kNotPinned) thread.continuation->Yield();
  return reason;
}

void Pin(Thread& thread) {
  if (thread.continuation != nullptr) ++thread.continuation->critical_sections;
}

void Unpin(Thread& thread) {
  if (thread.continuation == nullptr) return;
  if (thread.continuation->critical_sections == 0) return void(thread.Throw(kIllegalStateException, "not pinned"));
  --thread.continuation->critical_sections;
}

// The JDK's own versions look at stack chunks, which do not exist here.
bool IsStarted(Thread& thread, Object* self) { return Continuation::Of(thread, self) != nullptr; }

bool IsEmpty(Thread& thread, Object* self) {
  Continuation* continuation = Continuation::Of(thread, self);
  return continuation == nullptr || continuation == thread.continuation;
}

constexpr NativeMethod kContinuationMethods[] = {
    kRegisterNatives,
    Bind<&EnterSpecial>("enterSpecial"),
    Bind<&DoYield>("doYield"),
    Bind<&Pin>("pin"),
    Bind<&Unpin>("unpin"),
    Bind<&PinnedReason>("isPinned0"),
    Bind<&IsStarted>("isStarted"),
    Bind<&IsEmpty>("isEmpty"),
};

constexpr NativeMethod kVirtualThreadMethods[] = {
    kRegisterNatives,
    Bind<&Continuation::TakeWoken>("takeVirtualThreadListToUnblock"),
    Bind<&Ignore>("postPinnedEvent"),
    Bind<&Ignore>("notifyJvmtiStart"),
    Bind<&Ignore>("notifyJvmtiEnd"),
    Bind<&Ignore>("notifyJvmtiMount"),
    Bind<&Ignore>("notifyJvmtiUnmount"),
    Bind<&Ignore>("notifyJvmtiDisableSuspend"),
};

}  // namespace

extern const NativeClass kContinuationNatives{"jdk/internal/vm/Continuation", kContinuationMethods};
extern const NativeClass kVirtualThreadNatives{"java/lang/VirtualThread", kVirtualThreadMethods};

}  // namespace coldbrew
