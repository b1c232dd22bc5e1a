// System, Runtime and Shutdown.
#include "base/os_thread.h"
#include "base/system.h"
#include "jdk/native_support.h"
#include "options/launch_options.h"
#include "runtime/monitor.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownField<Object*> system_in("java/lang/System", "in");
constinit KnownField<Object*> system_out("java/lang/System", "out");
constinit KnownField<Object*> system_err("java/lang/System", "err");

template <KnownField<Object*>& Stream>
void SetStream(Thread& thread, Object* stream) {
  Stream.Static(thread) = stream;
}

int64_t CurrentTimeMillis(Thread& /*thread*/) { return WallClockMillis(); }

int64_t NanoTime(Thread& /*thread*/) { return MonotonicNanoseconds(); }

int32_t IdentityHashCode(Thread& thread, Object* object) {
  return object == nullptr ? 0 : IdentityHash(thread, object);
}

String* MapLibraryName(Thread& thread, String* name) {
  constexpr int32_t kLongestName = 240;
  if (!RequireNonNull(thread, name)) return nullptr;
  if (name->length() > kLongestName) return thread.Throw(kIllegalArgumentException, "name too long");
  return NewString(thread, "lib" + ToUtf8(name) + ".so");
}

constexpr NativeMethod kSystemMethods[] = {
    kRegisterNatives,
    Bind<&SetStream<system_in>>("setIn0"),
    Bind<&SetStream<system_out>>("setOut0"),
    Bind<&SetStream<system_err>>("setErr0"),
    Bind<&CurrentTimeMillis>("currentTimeMillis"),
    Bind<&NanoTime>("nanoTime"),
    Bind<&CopyArray>("arraycopy", kHeap),
    Bind<&IdentityHashCode>("identityHashCode", kNone),
    Bind<&MapLibraryName>("mapLibraryName", kNone),
};

int32_t ProcessorCount(Thread& thread, Object* /*self*/) { return thread.isolate().options().ProcessorCount(); }

int64_t TotalMemory(Thread& thread, Object* /*self*/) {
  return static_cast<int64_t>(thread.isolate().heap().statistics().committed_bytes);
}

int64_t FreeMemory(Thread& thread, Object* /*self*/) {
  HeapStatistics heap = thread.isolate().heap().statistics();
  return static_cast<int64_t>(heap.committed_bytes - std::min(heap.used_bytes, heap.committed_bytes));
}

int64_t MaxMemory(Thread& thread, Object* /*self*/) {
  return static_cast<int64_t>(thread.isolate().heap().statistics().max_bytes);
}

void CollectGarbage(Thread& thread, Object* /*self*/) {
  if (thread.isolate().options().explicit_gc) thread.isolate().Collect(thread, Collection::kFull);
}

constexpr NativeMethod kRuntimeMethods[] = {
    Bind<&ProcessorCount>("availableProcessors"),
    Bind<&TotalMemory>("totalMemory"),
    Bind<&FreeMemory>("freeMemory"),
    Bind<&MaxMemory>("maxMemory"),
    Bind<&CollectGarbage>("gc"),
};

void Halt(Thread& thread, int32_t status) { thread.isolate().Halt(thread, status); }

constexpr NativeMethod kShutdownMethods[] = {Bind<&Ignore>("beforeHalt"), Bind<&Halt>("halt0")};

}  // namespace

extern const NativeClass kSystemNatives{"java/lang/System", kSystemMethods};
extern const NativeClass kRuntimeNatives{"java/lang/Runtime", kRuntimeMethods};
extern const NativeClass kShutdownNatives{"java/lang/Shutdown", kShutdownMethods};

}  // namespace coldbrew
