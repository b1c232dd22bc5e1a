#include "jni/libraries.h"

#include <dlfcn.h>

#include <clocale>
#include <deque>

#include "base/check.h"
#include "jni/environment.h"
#include "jni/native_calls.h"
#include "runtime/allocate.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit KnownMethod java_home("jdk/internal/util/StaticProperty", "javaHome");
constinit KnownMethod jnu_encoding("jdk/internal/util/StaticProperty", "jnuEncoding");

struct BootLibrary {
  std::string name;
  VmMutex mutex;  // Held while it loads and initialises, which runs Java code.
  std::atomic<Thread*> loading_thread = nullptr;
  bool is_done = false;
  void* handle = nullptr;
};

struct BootLibraries final : IsolateExtension {
  explicit BootLibraries(Isolate& /*isolate*/) {}

  VmMutex mutex;  // Also guards Roots::boot_libraries.
  std::deque<BootLibrary> all;
  std::vector<Method*> started_natives;  // Of Roots::deferred_natives.
};

BootLibrary& LibraryNamed(Thread& thread, std::string_view name) {
  auto& libraries = thread.isolate().Extension<BootLibraries>();
  VmLock lock(thread, libraries.mutex);
  auto found = std::ranges::find(libraries.all, name, &BootLibrary::name);
  return found != libraries.all.end() ? *found : libraries.all.emplace_back(std::string(name));
}

bool IsRequested(Thread& thread, std::string_view name) {
  MetaRefs<Symbol>* requested = thread.isolate().roots().boot_libraries;
  return requested != nullptr && std::ranges::any_of(*requested, [&](Symbol* each) { return each->view() == name; });
}

void* FindFunction(void* handle, const Method* method) {
  if (handle == nullptr) return nullptr;
  void* function = dlsym(handle, JniSymbolName(method, false).c_str());
  return function != nullptr ? function : dlsym(handle, JniSymbolName(method, true).c_str());
}

// What libjava would have done during a boot that went through it.
void InitializeLibJava(Thread& thread, void* handle) {
  std::string encoding = ToUtf8(jnu_encoding.Call<String*>(thread));
  NativeFrame frame(thread, thread.isolate().roots().boot_loader);
  thread.RunUnmanaged([&] {
    std::setlocale(LC_ALL, "");
    reinterpret_cast<void (*)(JNIEnv*, const char*)>(dlsym(handle, "InitializeEncoding"))(frame.env(),
                                                                                          encoding.c_str());
    for (const char* name : {"FileDescriptor", "FileInputStream", "FileOutputStream"}) {
      void* init_ids = dlsym(handle, fmt::format("Java_java_io_{}_initIDs", name).c_str());
      jclass klass = thread.has_exception() ? nullptr : frame.env()->FindClass(fmt::format("java/io/{}", name).c_str());
      if (klass != nullptr) reinterpret_cast<void (*)(JNIEnv*, jclass)>(init_ids)(frame.env(), klass);
    }
  });
}

void RunDeferredNatives(Thread& thread, void* handle) {
  MetaRefs<Method>* deferred = thread.isolate().roots().deferred_natives;
  if (deferred == nullptr) return;
  auto& libraries = thread.isolate().Extension<BootLibraries>();
  for (Method* method : *deferred) {
    if (thread.has_exception() || FindFunction(handle, method) == nullptr) continue;
    {
      // A handle also finds the functions of the libraries that it depends on.
      VmLock lock(thread, libraries.mutex);
      if (std::ranges::count(libraries.started_natives, method) != 0) continue;
      libraries.started_natives.push_back(method);
    }
    CB_CHECK(method->argument_slots == 0);
    Call(thread, method);
  }
}

// Null if it is missing or throws. To the thread that is initialising it, it counts as loaded.
void* LoadBootLibrary(Thread& thread, std::string_view name) {
  BootLibrary& library = LibraryNamed(thread, name);
  if (library.loading_thread == &thread) return library.handle;
  if (name != "java" && LoadBootLibrary(thread, "java") == nullptr) return nullptr;
  if (name == "nio" && IsRequested(thread, "net") && LoadBootLibrary(thread, "net") == nullptr) return nullptr;
  VmLock lock(thread, library.mutex);
  if (library.is_done) return library.handle;
  std::string path = fmt::format("{}/lib/lib{}.so", ToUtf8(java_home.Call<String*>(thread)), name);
  library.loading_thread = &thread;
  library.handle = LoadJniLibrary(thread, path, thread.isolate().roots().boot_loader).handle;
  if (library.handle != nullptr && name == "java") InitializeLibJava(thread, library.handle);
  if (library.handle != nullptr) RunDeferredNatives(thread, library.handle);
  library.loading_thread = nullptr;
  library.is_done = !thread.has_exception();
  return library.is_done ? library.handle : nullptr;
}

// Asking the right library first keeps the others unloaded.
std::string_view LikelyLibrary(std::string_view class_name) {
  if (class_name.starts_with("java/util/zip/")) return "zip";
  if (class_name.starts_with("sun/nio/") || class_name.starts_with("java/nio/")) return "nio";
  if (class_name.starts_with("java/net/") || class_name.starts_with("sun/net/")) return "net";
  return "java";
}

}  // namespace

void RequestBootLibrary(Thread& thread, std::string_view name) {
  {
    VmLock lock(thread, thread.isolate().Extension<BootLibraries>().mutex);
    if (!IsRequested(thread, name)) Append(thread, thread.isolate().roots().boot_libraries, InternSymbol(thread, name));
  }
  if (!thread.isolate().is_recording()) LoadBootLibrary(thread, name);
}

void* FindBootFunction(Thread& thread, Method* method) {
  auto find_in = [&](std::string_view name) {
    return thread.has_exception() ? nullptr : FindFunction(LoadBootLibrary(thread, name), method);
  };
  if (void* function = find_in(LikelyLibrary(method->holder->name->view()))) return function;
  if (MetaRefs<Symbol>* requested = thread.isolate().roots().boot_libraries) {
    for (Symbol* name : *requested) {
      if (void* function = find_in(name->view())) return function;
    }
  }
  return nullptr;
}

void* OpenLibrary(Thread& thread, const std::string& path) {
  void* handle = nullptr;
  thread.RunUnmanaged([&] { handle = dlopen(path.c_str(), RTLD_LAZY); });
  if (handle == nullptr) return thread.Throw(kUnsatisfiedLinkError, "{}: {}", path, std::string(dlerror()));
  return handle;
}

LoadedLibrary LoadJniLibrary(Thread& thread, const std::string& path, Loader* loader) {
  LoadedLibrary library = {OpenLibrary(thread, path), JNI_VERSION_1_1};
  if (library.handle == nullptr) return {};
  if (auto* on_load = reinterpret_cast<jint (*)(JavaVM*, void*)>(dlsym(library.handle, "JNI_OnLoad"))) {
    NativeFrame frame(thread, loader);
    thread.RunUnmanaged([&] { library.jni_version = on_load(TheJavaVm(), nullptr); });
  }
  if (!thread.has_exception() && !IsSupportedJniVersion(library.jni_version)) {
    thread.Throw(kUnsatisfiedLinkError, "unsupported JNI version 0x{:X} required by {}",
                 static_cast<uint32_t>(library.jni_version), path);
  }
  if (!thread.has_exception()) return library;
  thread.RunUnmanaged([&] { dlclose(library.handle); });
  return {};
}

void UnloadJniLibrary(Thread& thread, void* handle) {
  NativeFrame frame(thread, thread.isolate().roots().boot_loader);
  thread.RunUnmanaged([&] {
    if (auto* on_unload = reinterpret_cast<void (*)(JavaVM*, void*)>(dlsym(handle, "JNI_OnUnload"))) {
      on_unload(TheJavaVm(), nullptr);
    }
    dlclose(handle);
  });
}

}  // namespace coldbrew
