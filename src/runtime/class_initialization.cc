// Linking, and the initialisation procedure of JVMS 5.5.
#include <algorithm>

#include "base/futex.h"
#include "classfile/attributes.h"
#include "runtime/boxing.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/loader_constraints.h"
#include "runtime/observer.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

constinit KnownMethod kNewInitializerError{kExceptionInInitializerError, "<init>", "(Ljava/lang/Throwable;)V"};
constinit KnownField<String*> kThreadName{"java/lang/Thread", "name"};

// Who is initialising what. One lock serves all classes, since it is held only to change a state.
struct Initializers : IsolateExtension {
  explicit Initializers(Isolate& /*isolate*/) {}

  std::mutex mutex;
  std::vector<std::pair<Class*, Thread*>> running;
  std::atomic<uint32_t> finished = 0;
  uint32_t waiting = 0;
};

void SetState(Class* klass, InitState state) { std::atomic_ref(klass->init_state).store(state); }

// An overriding method shares its descriptor with the loader of the method that it overrides.
bool ConstrainOverrides(Thread& thread, Class* klass) {
  if (klass->loader->is_builtin || klass->is_interface()) return true;
  auto constrain = [&](Method* declared, Method* selected) {
    return ConstrainOverride(thread, klass, declared, selected);
  };
  for (uint32_t index = 0; index < klass->super->vtable_length; ++index) {
    if (!constrain(klass->super->vtable()[index], klass->vtable()[index])) return false;
  }
  for (Class* interface : *klass->interface_table) {
    if (interface == nullptr || klass->is_abstract()) continue;
    for (Method* method : *interface->methods) {
      if (method->dispatch == Dispatch::kInterface && !constrain(method, klass->Select(method))) return false;
    }
  }
  return true;
}

bool InitializeInterfacesWithDefaults(Thread& thread, Class* klass) {
  return std::ranges::all_of(*klass->interfaces, [&](Class* interface) {
    return InitializeInterfacesWithDefaults(thread, interface) &&
           (!interface->declares_default_methods || Initialize(thread, interface));
  });
}

bool RunInitializers(Thread& thread, Class* klass) {
  if (!ResetStatics(thread, klass)) return false;
  if (!klass->is_interface()) {
    if (klass->super != nullptr && !Initialize(thread, klass->super)) return false;
    if (!InitializeInterfacesWithDefaults(thread, klass)) return false;
  }
  if (Method* initializer = klass->FindMethod("<clinit>", "()V")) Call(thread, initializer);
  return !thread.has_exception();
}

// Later users get a summary as their error's cause: the exception itself would keep its whole stack alive.
void RecordFailure(Thread& thread, Class* klass) {
  bool is_error = PendingExceptionIs(thread, "java/lang/Error");
  Object* cause = thread.TakeException();
  Object* current = thread.Decode(thread.java_thread);
  std::string description = DescribeThrowable(thread, cause);
  thread.Throw(kExceptionInInitializerError, "Exception {} [in thread \"{}\"]",
               description.substr(0, description.find("; caused by ")),
               current == nullptr ? "" : ToUtf8(kThreadName.Of(thread, current)));
  klass->init_error = thread.TakeException();
  if (Object* error = is_error ? cause : kNewInitializerError.New(thread, cause)) thread.Throw(error);
}

enum class Claim : uint8_t { kGranted, kUnneeded, kFailed, kLatent };

Claim ClaimInitialization(Thread& thread, Class* klass) {
  auto& initializers = thread.isolate().Extension<Initializers>();
  std::unique_lock lock(initializers.mutex);
  while (klass->init_state == InitState::kInitializing) {
    if (std::ranges::count(initializers.running, std::pair(klass, &thread)) != 0) return Claim::kUnneeded;
    uint32_t seen = initializers.finished;
    ++initializers.waiting;
    lock.unlock();
    thread.RunUnmanaged([&] { FutexWait(initializers.finished, seen); });
    lock.lock();
    --initializers.waiting;
  }
  if (klass->init_state == InitState::kInitialized) return Claim::kUnneeded;
  if (klass->init_state == InitState::kFailed) return Claim::kFailed;
  if (klass->init_state == InitState::kLatent) return Claim::kLatent;
  SetState(klass, InitState::kInitializing);
  initializers.running.emplace_back(klass, &thread);
  return Claim::kGranted;
}

bool RunProcedure(Thread& thread, Class* klass) {
  switch (ClaimInitialization(thread, klass)) {
    case Claim::kUnneeded: return true;
    case Claim::kLatent: return thread.isolate().hooks.publish_latent(thread, klass) || RunProcedure(thread, klass);
    case Claim::kFailed:
      return thread.ThrowWithCause(kNoClassDefFoundError, "Could not initialize class " + klass->JavaName(),
                                   klass->init_error);
    case Claim::kGranted: break;
  }
  // Those who wait for the class hold their carriers, so a virtual thread must keep its own.
  ++thread.native_frames;
  bool succeeded = RunInitializers(thread, klass);
  --thread.native_frames;
  // The recorder undoes a failure, so that the run meets it afresh.
  if (!succeeded && !thread.isolate().is_recording()) RecordFailure(thread, klass);
  auto& initializers = thread.isolate().Extension<Initializers>();
  std::scoped_lock lock(initializers.mutex);
  SetState(klass, succeeded ? InitState::kInitialized : InitState::kFailed);
  std::erase(initializers.running, std::pair(klass, &thread));
  ++initializers.finished;
  if (initializers.waiting != 0) FutexWakeAll(initializers.finished);
  return succeeded;
}

}  // namespace

bool LinkClass(Thread& thread, Class* klass) {
  if (klass->init_state != InitState::kLoaded) return true;
  if (klass->super != nullptr && !LinkClass(thread, klass->super)) return false;
  for (Class* interface : *klass->interfaces) {
    if (!LinkClass(thread, interface)) return false;
  }
  auto* verify = thread.isolate().hooks.verify;
  if (!klass->is_verified && verify != nullptr && !verify(thread, klass)) return false;
  if (!ConstrainOverrides(thread, klass)) return false;
  InitState loaded = InitState::kLoaded;
  std::atomic_ref(klass->init_state).compare_exchange_strong(loaded, InitState::kLinked);
  return true;
}

bool InitializeSlow(Thread& thread, Class* klass) {
  if (!thread.CheckStack() || !LinkClass(thread, klass)) return false;
  auto run = [&] { return RunProcedure(thread, klass); };
  ExecutionObserver* observer = thread.isolate().hooks.observer;
  return observer == nullptr ? run() : observer->Initialize(thread, klass, run);
}

bool ResetStatics(Thread& thread, Class* klass) {
  for (Field* field : *klass->fields) {
    if (!field->is_static()) continue;
    uint16_t constant = FindIndexAttribute(klass->constants(), field->attributes, "ConstantValue");
    RawValue value = constant == 0 ? 0 : LoadConstant(thread, klass, constant);
    if (constant != 0 && thread.has_exception()) return false;
    StoreValue(&klass->mirror->at<uint8_t>(field->offset), field->type, value);
  }
  return true;
}

}  // namespace coldbrew
