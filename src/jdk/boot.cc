#include "jdk/boot.h"

#include <unistd.h>

#include "base/file.h"
#include "options/launch_options.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/java_thread.h"
#include "runtime/known.h"

namespace coldbrew {
namespace {

constexpr const char* kSystem = "java/lang/System";
constexpr const char* kUnsafeConstants = "jdk/internal/misc/UnsafeConstants";
constinit KnownMethod kNewSystemGroup{"java/lang/ThreadGroup", "<init>", "()V"};
constinit KnownMethod kNewGroup{"java/lang/ThreadGroup", "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit KnownField<int32_t> kAddressSize{kUnsafeConstants, "ADDRESS_SIZE0"};
constinit KnownField<int32_t> kPageSize{kUnsafeConstants, "PAGE_SIZE"};
constinit KnownField<bool> kUnalignedAccess{kUnsafeConstants, "UNALIGNED_ACCESS"};
constinit KnownMethod kPhase1{kSystem, "initPhase1"};
constinit KnownMethod kPhase2{kSystem, "initPhase2"};
constinit KnownMethod kPhase3{kSystem, "initPhase3"};
constinit KnownMethod kNewOutOfMemory{kOutOfMemoryError, "<init>", "(Ljava/lang/String;)V"};
constinit KnownField<Object*> kStackTrace{"java/lang/Throwable", "stackTrace"};
constinit KnownField<Object*> kSuppressed{"java/lang/Throwable", "suppressedExceptions"};

bool InitializeAll(Thread& thread, std::initializer_list<const char*> names) {
  return std::ranges::all_of(names, [&](const char* name) {
    Class* klass = LoadClass(thread, thread.isolate().roots().boot_loader, name);
    return klass != nullptr && Initialize(thread, klass);
  });
}

bool CreateMainThread(Thread& thread) {
  Roots& roots = thread.isolate().roots();
  Object* system_group = kNewSystemGroup.New(thread);
  if (system_group != nullptr) roots.main_group = kNewGroup.New(thread, system_group, NewString(thread, "main"));
  if (thread.has_exception() || !CreateJavaThread(thread, roots.main_group, "main")) return false;
  roots.main_thread = thread.Decode(thread.java_thread);
  return true;
}

bool PrepareForPhase1(Thread& thread) {
  if (!InitializeAll(thread, {kUnsafeConstants})) return false;
  kAddressSize.Static(thread) = sizeof(void*);
  kPageSize.Static(thread) = getpagesize();
  kUnalignedAccess.Static(thread) = true;
  return InitializeAll(thread, {"java/lang/String", kSystem, "java/lang/Class"}) && CreateMainThread(thread) &&
         InitializeAll(thread, {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"});
}

bool PrepareForPhase2(Thread& thread) {
  // These may first be thrown when there is no memory or stack left to load them.
  if (!InitializeAll(thread, {kOutOfMemoryError, kStackOverflowError, kNullPointerException, kNoClassDefFoundError,
                              kExceptionInInitializerError})) {
    return false;
  }
  Object* spare = kNewOutOfMemory.New(thread, NewString(thread, "Java heap space"));
  if (spare == nullptr) return false;
  // With these null a throwable is immutable, as one that many throws share must be.
  kStackTrace.Of(thread, spare) = nullptr;
  kSuppressed.Of(thread, spare) = nullptr;
  thread.isolate().roots().out_of_memory = spare;
  return InitializeAll(thread, {"java/lang/invoke/MethodHandle", "java/lang/invoke/ResolvedMethodName",
                                "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"});
}

}  // namespace

Result<> BootJdk(Thread& thread) {
  if (PrepareForPhase1(thread)) kPhase1.Call(thread);
  if (!thread.has_exception() && PrepareForPhase2(thread) && kPhase2.Call<int32_t>(thread, true, false) != 0) {
    return Fail("the module system did not start");
  }
  if (!thread.has_exception()) kPhase3.Call(thread);
  if (thread.has_exception())
    return Fail("the JDK did not start: {}", DescribeThrowable(thread, thread.TakeException()));
  return {};
}

void WarnOfMissingTemporaryFolder(Thread& thread) {
  std::optional<std::string_view> folder = thread.isolate().options().Property("java.io.tmpdir");
  if (folder && !IsFolder(std::string(*folder))) Log("WARNING: java.io.tmpdir directory does not exist");
}

}  // namespace coldbrew
