// The runtime, class loading, memory and collector beans.
#include <unistd.h>

#include <ctime>

#include "base/file.h"
#include "base/os_thread.h"
#include "base/strings.h"
#include "jdk/native_support.h"
#include "jdk/thread_dump.h"
#include "jni/handles.h"
#include "options/launch_options.h"
#include "runtime/java_thread.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constexpr const char* kVm = "sun/management/VMManagementImpl";
constexpr const char* kFactory = "sun/management/ManagementFactoryHelper";
constinit KnownClass vm_class(kVm);
constinit KnownMethod runtime_arguments("jdk/internal/misc/VM", "getRuntimeArguments");
constinit KnownMethod create_pool(kFactory, "createMemoryPool");
constinit KnownMethod create_collector(kFactory, "createGarbageCollector");
constinit KnownMethod new_usage("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");
constinit KnownClass pool_class("java/lang/management/MemoryPoolMXBean");
constinit KnownClass manager_class("java/lang/management/MemoryManagerMXBean");
constinit KnownField<bool> pool_is_heap("sun/management/MemoryPoolImpl", "isHeap");
constinit KnownField<String*> manager_name("sun/management/MemoryManagerImpl", "name");
constinit KnownField<bool> thread_is_daemon("java/lang/Thread$FieldHolder", "daemon");
constinit KnownField<Object*> thread_holder("java/lang/Thread", "holder");

constexpr int64_t kUnknown = -1;
constexpr int64_t kNanosPerMilli = 1'000'000;
constexpr std::string_view kYoungCollector = "Coldbrew Young";
constexpr std::string_view kFullCollector = "Coldbrew Full";

struct Management final : IsolateExtension {
  explicit Management(Isolate& isolate) : heap(isolate.heap()) {}
  void OnCollected(bool /*full*/) override { used_after_collection = heap.statistics().used_bytes; }

  Heap& heap;
  VmMutex mutex;
  jobject pools = nullptr;
  jobject managers = nullptr;
  size_t used_after_collection = 0;
  size_t peak_used[2] = {};  // Of the metadata and the heap, whenever they were asked for.
  int64_t start_millis = 0;
};

String* Version(Thread& thread) { return NewString(thread, "4.0"); }

void DeclareSupport(Thread& thread) {
  Class* vm = vm_class.Get(thread);
  for (const char* name : {"currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport", "objectMonitorUsageSupport",
                           "synchronizerUsageSupport"}) {
    vm->mirror->at<bool>(vm->FindField(name)->offset) = true;
  }
}

// The kernel knows when the process began, which spares every start from noting it.
int64_t Uptime(Thread& /*thread*/) {
  constexpr size_t kStartFieldAfterName = 20;
  std::string status = ReadFile("/proc/self/stat").value_or(")");
  std::vector<std::string_view> fields = Split(std::string_view(status).substr(status.rfind(')')), ' ');
  if (fields.size() <= kStartFieldAfterName) return 0;
  auto start =
      static_cast<int64_t>(ParseUnsigned(fields[kStartFieldAfterName]).value_or(0)) * 1000 / sysconf(_SC_CLK_TCK);
  timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  return now.tv_sec * 1000 + now.tv_nsec / kNanosPerMilli - start;
}

int64_t StartTime(Thread& thread) {
  int64_t& start = thread.isolate().Extension<Management>().start_millis;
  if (start == 0) start = WallClockMillis() - Uptime(thread);
  return start;
}

int32_t ProcessId(Thread& /*thread*/) { return getpid(); }
int32_t ProcessorCount(Thread& thread) { return thread.isolate().options().ProcessorCount(); }
Object* VmArguments(Thread& thread) { return runtime_arguments.Call<Object*>(thread); }
int64_t ClassCount(Thread& thread) { return thread.isolate().roots().class_count; }

template <bool DaemonsOnly>
int32_t ThreadCount(Thread& thread) {
  PinScope pins(thread);
  return static_cast<int32_t>(std::ranges::count_if(LivePlatformThreads(thread, pins), [&](Object* each) {
    return !DaemonsOnly || thread_is_daemon.Of(thread, thread_holder.Of(thread, each));
  }));
}

int32_t PeakThreadCount(Thread& thread) {
  StartDeferredThreads(thread);
  return static_cast<int32_t>(thread.isolate().threads().peak_count());
}

int64_t StartedThreadCount(Thread& thread) {
  StartDeferredThreads(thread);
  return static_cast<int64_t>(thread.isolate().threads().started_count());
}

constexpr NativeMethod kVmMethods[] = {
    Bind<&Version>("getVersion0"),
    Bind<&DeclareSupport>("initOptionalSupportFields"),
    Bind<&Always<false>>("isThreadContentionMonitoringEnabled"),
    Bind<&Always<true>>("isThreadCpuTimeEnabled"),
    Bind<&Always<false>>("isThreadAllocatedMemoryEnabled"),
    Bind<&Always<false>>("getVerboseClass"),
    Bind<&Always<false>>("getVerboseGC"),
    Bind<&ClassCount>("getTotalClassCount"),
    Bind<&Always<int64_t{0}>>("getUnloadedClassCount"),  // Not counted.
    Bind<&ProcessId>("getProcessId"),
    Bind<&VmArguments>("getVmArguments0"),
    Bind<&StartTime>("getStartupTime"),
    Bind<&Uptime>("getUptime0"),
    Bind<&ProcessorCount>("getAvailableProcessors"),
    Bind<&StartedThreadCount>("getTotalThreadCount"),
    Bind<&ThreadCount<false>>("getLiveThreadCount"),
    Bind<&ThreadCount<true>>("getDaemonThreadCount"),
    Bind<&PeakThreadCount>("getPeakThreadCount"),
};

// A copy of an array of two beans that is made once.
Object* Beans(Thread& thread, jobject Management::* cache, const KnownClass& type, FunctionRef<Object*(size_t)> make) {
  auto& management = thread.isolate().Extension<Management>();
  VmLock lock(thread, management.mutex);
  if (management.*cache == nullptr)
    management.*cache = NewGlobalRef(thread, BuildArray(thread, type.Get(thread), 2, make), false);
  return thread.has_exception() ? nullptr : Clone(thread, FromJni(thread, management.*cache));
}

Object* Pools(Thread& thread) {
  return Beans(thread, &Management::pools, pool_class, [&](size_t i) {
    return create_pool.Call<Object*>(thread, NewString(thread, i == 0 ? "Metaspace" : "Heap"), i != 0, kUnknown,
                                     kUnknown);
  });
}

Object* Managers(Thread& thread) {
  // The JDK's extended beans exist only if the module jdk.management does.
  Class* extended = FindBootClass(thread, "com/sun/management/internal/GarbageCollectorExtImpl");
  Method* create = extended != nullptr ? extended->FindMethod("createGarbageCollector") : create_collector.Get(thread);
  if (!Initialize(thread, create->holder)) return nullptr;
  return Beans(thread, &Management::managers, manager_class, [&](size_t i) {
    return Call<Object*>(thread, create, NewString(thread, i == 0 ? kYoungCollector : kFullCollector), nullptr);
  });
}

Object* NewUsage(Thread& thread, bool is_heap, size_t used) {
  HeapStatistics heap = thread.isolate().heap().statistics();
  size_t committed = std::max(used, is_heap ? heap.committed_bytes : 0);
  return new_usage.New(thread, kUnknown, used, committed,
                       is_heap ? static_cast<int64_t>(std::max(heap.max_bytes, committed)) : kUnknown);
}

size_t SampleUsed(Thread& thread, bool is_heap) {
  HeapStatistics heap = thread.isolate().heap().statistics();
  size_t used = is_heap ? heap.used_bytes : heap.metadata_bytes;
  size_t& peak = thread.isolate().Extension<Management>().peak_used[is_heap ? 1 : 0];
  peak = std::max(peak, used);
  return used;
}

Object* Usage(Thread& thread, Object* /*self*/, bool is_heap) {
  return NewUsage(thread, is_heap, SampleUsed(thread, is_heap));
}
Object* PoolUsage(Thread& thread, Object* pool) { return Usage(thread, pool, pool_is_heap.Of(thread, pool)); }

size_t& PeakOf(Thread& thread, Object* pool) {
  return thread.isolate().Extension<Management>().peak_used[pool_is_heap.Of(thread, pool) ? 1 : 0];
}

Object* PeakUsage(Thread& thread, Object* pool) {
  SampleUsed(thread, pool_is_heap.Of(thread, pool));
  return NewUsage(thread, pool_is_heap.Of(thread, pool), PeakOf(thread, pool));
}

void ResetPeakUsage(Thread& thread, Object* pool) { PeakOf(thread, pool) = 0; }

Object* CollectionUsage(Thread& thread, Object* pool) {
  if (!pool_is_heap.Of(thread, pool)) return nullptr;
  return NewUsage(thread, true, thread.isolate().Extension<Management>().used_after_collection);
}

template <uint64_t HeapStatistics::* Young, uint64_t HeapStatistics::* Full, int64_t Unit>
int64_t CollectorStatistic(Thread& thread, Object* self) {
  bool is_young = ToUtf8(manager_name.Of(thread, self)) == kYoungCollector;
  return static_cast<int64_t>(thread.isolate().heap().statistics().*(is_young ? Young : Full)) / Unit;
}

constexpr NativeMethod kMemoryMethods[] = {
    Bind<&Pools>("getMemoryPools0"),
    Bind<&Managers>("getMemoryManagers0"),
    Bind<&Usage>("getMemoryUsage0"),
};
constexpr NativeMethod kPoolMethods[] = {
    Bind<&PoolUsage>("getUsage0"),
    Bind<&PeakUsage>("getPeakUsage0"),
    Bind<&ResetPeakUsage>("resetPeakUsage0"),
    Bind<&CollectionUsage>("getCollectionUsage0"),
    Bind<&Managers>("getMemoryManagers0"),
};
constexpr NativeMethod kManagerMethods[] = {Bind<&Pools>("getMemoryPools0")};
constexpr NativeMethod kCollectorMethods[] = {
    Bind<&CollectorStatistic<&HeapStatistics::young_collections, &HeapStatistics::full_collections, 1>>(
        "getCollectionCount"),
    Bind<&CollectorStatistic<&HeapStatistics::young_nanos, &HeapStatistics::full_nanos, kNanosPerMilli>>(
        "getCollectionTime"),
};

// Single collections are not recorded, so there is no last one to show, and listeners hear of none.
constexpr NativeMethod kExtendedCollectorMethods[] = {
    Bind<&Always<kNull>>("getLastGcInfo"),
    Bind<&Ignore>("setNotificationEnabled"),
};

ObjectArray* NoNames(Thread& thread) { return NewObjectArray(thread, thread.isolate().roots().string_class, 0); }

// None of HotSpot's flags exists.
constexpr NativeMethod kFlagMethods[] = {
    Bind<&NoNames>("getAllFlagNames"),
    Bind<&Always<0>>("getFlags", Effects::kOutside, "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I"),
    Bind<&Always<0>>("getInternalFlagCount"),
};

}  // namespace

extern const NativeClass kVmManagementNatives{kVm, kVmMethods};
extern const NativeClass kMemoryBeanNatives{"sun/management/MemoryImpl", kMemoryMethods};
extern const NativeClass kMemoryPoolNatives{"sun/management/MemoryPoolImpl", kPoolMethods};
extern const NativeClass kMemoryManagerNatives{"sun/management/MemoryManagerImpl", kManagerMethods};
extern const NativeClass kCollectorBeanNatives{"sun/management/GarbageCollectorImpl", kCollectorMethods};
extern const NativeClass kExtendedCollectorNatives{"com/sun/management/internal/GarbageCollectorExtImpl",
                                                   kExtendedCollectorMethods};
extern const NativeClass kFlagNatives{"com/sun/management/internal/Flag", kFlagMethods};

}  // namespace coldbrew
