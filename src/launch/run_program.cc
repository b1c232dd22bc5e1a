#include "launch/run_program.h"

#include <unistd.h>

#include "base/os_thread.h"
#include "image/refresh.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/java_thread.h"
#include "runtime/known.h"
#include "runtime/resolve.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constexpr const char* kLauncherHelper = "sun/launcher/LauncherHelper";
constinit KnownMethod kCheckAndLoadMain{kLauncherHelper, "checkAndLoadMain"};
constinit KnownMethod kShowSettings{kLauncherHelper, "showSettings"};
constinit KnownMethod kListModules{kLauncherHelper, "listModules"};
constinit KnownMethod kDescribeModule{kLauncherHelper, "describeModule"};
constinit KnownMethod kPrintVersion{"java/lang/VersionProps", "print", "(Z)V"};
constinit KnownMethod kShutDown{"java/lang/Shutdown", "shutdown"};

// The first thread's stack serves unless -Xss asks for more than this.
constexpr size_t kFirstThreadJavaStack = 2 * kMiB;

Class* LoadMainClass(Thread& thread) {
  const auto* record = static_cast<StartRecord*>(thread.isolate().roots().image_start.get());
  if (record != nullptr && record->main_class != nullptr) return record->main_class;
  const LaunchOptions& options = thread.isolate().options();
  // It reports any problem as `java` would, and exits.
  auto* mirror = kCheckAndLoadMain.Call<Mirror*>(thread, true, static_cast<int32_t>(options.mode),
                                                 NewPlatformString(thread, options.main));
  return mirror == nullptr ? nullptr : mirror->reflected.get();
}

void CallMain(Thread& thread, Class* main_class) {
  const std::vector<std::string>& words = thread.isolate().options().arguments;
  ObjectArray* arguments =
      NewObjectArray(thread, thread.isolate().roots().string_class, static_cast<int32_t>(words.size()));
  for (size_t i = 0; i < words.size() && !thread.has_exception(); ++i)
    (*arguments)[i] = NewPlatformString(thread, words[i]);
  if (thread.has_exception() || !Initialize(thread, main_class)) return;
  Method* main = FindMainMethod(main_class);
  if (main->is_static()) return Call(thread, main, arguments);
  Object* instance = Instantiate(thread, main_class);
  if (instance != nullptr) Call(thread, main_class->FindMethod("<init>", "()V"), instance);
  if (!thread.has_exception()) CallVirtual(thread, main, instance, arguments);
}

// False if it failed.
bool PerformAction(Thread& thread) {
  const LaunchOptions& options = thread.isolate().options();
  if (!options.show_settings.empty()) {
    kShowSettings.Call(thread, true, NewString(thread, options.show_settings), options.initial_heap_bytes,
                       options.max_heap_bytes, options.thread_stack_bytes);
  }
  if (options.version_stream != OutputStream::kNone) {
    kPrintVersion.Call(thread, options.version_stream == OutputStream::kStandardError);
  }
  if (options.action == LaunchAction::kListModules) kListModules.Call(thread);
  if (options.action == LaunchAction::kDescribeModule) {
    kDescribeModule.Call(thread, NewPlatformString(thread, options.main));
  }
  if (options.action == LaunchAction::kRunMain || options.action == LaunchAction::kDryRun) {
    Class* main_class = LoadMainClass(thread);
    if (main_class != nullptr && options.action == LaunchAction::kRunMain) CallMain(thread, main_class);
  }
  return !thread.has_exception();
}

Error Run(const LaunchOptions& options, const StartSources& sources) {
  Result<Thread*> started = StartIsolate(options, sources);
  if (!started) return started.error();
  Thread& thread = **started;
  int status = PerformAction(thread) ? 0 : 1;
  // The main thread ends, so that others can join it; shutdown hooks need a live one to start them.
  EndJavaThread(thread);
  bool has_java_thread = CreateJavaThread(thread, nullptr, "DestroyJavaVM");
  thread.pending_exception = 0;
  thread.isolate().threads().WaitForNonDaemons(thread);
  if (has_java_thread) kShutDown.Call(thread);
  thread.isolate().Halt(thread, status);
}

}  // namespace

Method* FindMainMethod(Class* main_class) {
  for (const char* descriptor : {"([Ljava/lang/String;)V", "()V"}) {
    Method* main = LookUpMethod(main_class, "main", descriptor);
    if (main != nullptr && !main->is_private()) return main;
  }
  return nullptr;
}

Error RunProgram(const LaunchOptions& options, const StartSources& sources) {
  if (options.thread_stack_bytes <= kFirstThreadJavaStack) return Run(options, sources);
  std::pair arguments(&options, &sources);
  auto run = [](void* opaque) -> void* {
    auto [run_options, run_sources] = *static_cast<decltype(arguments)*>(opaque);
    Log("coldbrew: {}", Run(*run_options, *run_sources).message);
    _exit(1);
  };
  if (Result<> started = StartOsThread(4 * options.thread_stack_bytes, run, &arguments); !started) {
    return {"cannot make a thread with the stack that -Xss asks for: " + started.error().message};
  }
  while (true) pause();
}

}  // namespace coldbrew
