// The small classes through which the JDK asks what this VM is and can do.
#include <unistd.h>

#include <ctime>

#include "base/system.h"
#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "options/launch_options.h"
#include "runtime/frames.h"

namespace coldbrew {
namespace {

using enum Effects;

Object* LatestUserDefinedLoader(Thread& thread) {
  Object* loader = nullptr;
  WalkStack(thread, [&](const JavaFrame& frame) {
    if (!frame.method->holder->loader->is_privileged) loader = frame.method->holder->loader->object;
    return loader == nullptr;
  });
  return loader;
}

template <auto Get>
int64_t Identity(Thread& /*thread*/) {
  return Get();
}

// Nanoseconds since the given second of the epoch, or -1 if that is too far off.
int64_t NanoTimeAdjustment(Thread& /*thread*/, int64_t seconds) {
  constexpr int64_t kRange = int64_t{1} << 32;
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (seconds <= now.tv_sec - kRange || seconds >= now.tv_sec + kRange) return -1;
  return (now.tv_sec - seconds) * 1'000'000'000 + now.tv_nsec;
}

ObjectArray* RuntimeArguments(Thread& thread) {
  const std::vector<std::string>& arguments = thread.isolate().options().vm_arguments;
  return BuildArray(thread, thread.isolate().roots().string_class, arguments.size(),
                    [&](size_t i) { return NewString(thread, arguments[i]); });
}

constexpr NativeMethod kVmMethods[] = {
    Bind<&Ignore>("initialize", kNone),
    Bind<&LatestUserDefinedLoader>("latestUserDefinedLoader0"),
    Bind<&Identity<&getuid>>("getuid"),
    Bind<&Identity<&geteuid>>("geteuid"),
    Bind<&Identity<&getgid>>("getgid"),
    Bind<&Identity<&getegid>>("getegid"),
    Bind<&NanoTimeAdjustment>("getNanoTimeAdjustment"),
    Bind<&RuntimeArguments>("getRuntimeArguments"),
};

// Images hold the whole heap, so the JDK's own archiving stays off.
constexpr NativeMethod kCdsMethods[] = {
    Bind<&Always<0>>("getCDSConfigStatus", kNone),
    Bind<&Ignore>("initializeFromArchive", kNone),
    Bind<&Always<int64_t{0}>>("getRandomSeedForDumping", kNone),
    Bind<&Always<false>>("needsClassInitBarrier0", kNone),
};

bool IsPreviewEnabled(Thread& thread) { return thread.isolate().options().enable_preview; }

constexpr NativeMethod kPreviewMethods[] = {Bind<&IsPreviewEnabled>("isPreviewEnabled", kNone)};
constexpr NativeMethod kContinuationSupportMethods[] = {Bind<&Always<true>>("isSupported0", kNone)};
constexpr NativeMethod kForeignLinkerSupportMethods[] = {Bind<&Always<true>>("isSupported0", kNone)};

int32_t MaxLaneCount(Thread& /*thread*/, Mirror* element) {
  constexpr int32_t kVectorBytes = 16;
  return element->reflected->is_primitive() ? kVectorBytes >> Log2SizeOf(element->reflected->primitive_type) : -1;
}

String* CpuFeatures(Thread& thread) { return NewString(thread, ""); }

// The vector operations run as their Java fallbacks.
constexpr NativeMethod kVectorSupportMethods[] = {
    Bind<&Always<0>>("registerNatives", kNone),
    Bind<&MaxLaneCount>("getMaxLaneCount", kNone),
    Bind<&CpuFeatures>("getCPUFeatures", kNone),
};

constinit KnownMethod allocate_buffer("java/nio/ByteBuffer", "allocate");
constinit KnownField<ByteArray*> buffer_array("java/nio/ByteBuffer", "hb");

Object* NewCounterBuffer(Thread& thread, ByteSpan contents, int32_t size) {
  auto* buffer = allocate_buffer.Call<Object*>(thread, size);
  if (buffer != nullptr) std::ranges::copy(contents, buffer_array.Of(thread, buffer)->begin());
  return buffer;
}

Object* CreateLong(Thread& thread, Object* /*self*/, String* /*name*/, int32_t /*variability*/, int32_t /*units*/,
                   int64_t value) {
  return NewCounterBuffer(thread, {reinterpret_cast<uint8_t*>(&value), sizeof value}, sizeof value);
}

Object* CreateByteArray(Thread& thread, Object* /*self*/, String* /*name*/, int32_t /*variability*/, int32_t /*units*/,
                        ByteArray* value, int32_t size) {
  if (!RequireNonNull(thread, value)) return nullptr;
  return NewCounterBuffer(thread, value->span().first(std::clamp(size, 0, value->length)), size);
}

Object* Attach(Thread& thread, Object* /*self*/, int32_t /*process*/) {
  return thread.Throw(kIllegalArgumentException, "Coldbrew does not publish performance counters");
}

int64_t HighResolutionCounter(Thread& /*thread*/, Object* /*self*/) { return MonotonicNanoseconds(); }

// No other process can read the counters, so they live in the Java heap.
constexpr NativeMethod kPerfMethods[] = {
    kRegisterNatives,
    Bind<&CreateLong>("createLong", kNone),
    Bind<&CreateByteArray>("createByteArray", kNone),
    Bind<&Attach>("attach0"),
    Bind<&HighResolutionCounter>("highResCounter"),
    Bind<&Always<int64_t{1'000'000'000}>>("highResFrequency", kNone),
};

// Nothing reads the JDK's own counters. Keeping them would make every class load write to the image.
constexpr NativeMethod kPerfCounterMethods[] = {
    Bind<&Ignore>("<init>", kNone), Bind<&Always<int64_t{0}>>("get", kNone),    Bind<&Ignore>("set", kNone),
    Bind<&Ignore>("add", kNone),    Bind<&Ignore>("addElapsedTimeFrom", kNone),
};

}  // namespace

extern const NativeClass kVmNatives{"jdk/internal/misc/VM", kVmMethods};
extern const NativeClass kCdsNatives{"jdk/internal/misc/CDS", kCdsMethods};
extern const NativeClass kPreviewFeaturesNatives{"jdk/internal/misc/PreviewFeatures", kPreviewMethods};
extern const NativeClass kContinuationSupportNatives{"jdk/internal/vm/ContinuationSupport",
                                                     kContinuationSupportMethods};
extern const NativeClass kForeignLinkerSupportNatives{"jdk/internal/vm/ForeignLinkerSupport",
                                                      kForeignLinkerSupportMethods};
extern const NativeClass kVectorSupportNatives{"jdk/internal/vm/vector/VectorSupport", kVectorSupportMethods};
extern const NativeClass kPerfNatives{"jdk/internal/perf/Perf", kPerfMethods};
extern const NativeClass kPerfCounterNatives{"jdk/internal/perf/PerfCounter", kPerfCounterMethods};

}  // namespace coldbrew
