// BootLoader, and the classes through which Java loads native libraries.
#include <dlfcn.h>

#include "base/strings.h"
#include "jdk/native_support.h"
#include "jni/libraries.h"
#include "runtime/modules.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownField<Mirror*> library_owner("jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "fromClass");
constinit KnownField<int64_t> library_handle("jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "handle");
constinit KnownField<int32_t> library_version("jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "jniVersion");
constinit KnownField<int64_t> raw_handle("jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "handle");

// The modules that the JDK makes for proxies have no location, and their packages are not listed.
bool IsSystemPackage(Thread& thread, Package* package) {
  return package->has_classes && (package->module == nullptr || RecordOf(thread, package->module)->location != nullptr);
}

ObjectArray* GetSystemPackageNames(Thread& thread) {
  std::vector<Package*> packages;
  thread.isolate().roots().boot_loader->packages->ForEach([&](HeapObject* entry) {
    if (IsSystemPackage(thread, static_cast<Package*>(entry))) packages.push_back(static_cast<Package*>(entry));
  });
  return BuildArray(thread, thread.isolate().roots().string_class, packages.size(),
                    [&](size_t i) { return NewString(thread, packages[i]->name->view()); });
}

String* GetSystemPackageLocation(Thread& thread, String* name) {
  Package* package = FindPackage(thread, thread.isolate().roots().boot_loader, ToUtf8(name));
  if (package == nullptr || !IsSystemPackage(thread, package)) return nullptr;
  return package->module == nullptr ? NewString(thread, "") : RecordOf(thread, package->module)->location.get();
}

void LoadBootLibrary(Thread& thread, String* name) { RequestBootLibrary(thread, ToUtf8(name)); }

constexpr NativeMethod kBootLoaderMethods[] = {
    Bind<&GetSystemPackageNames>("getSystemPackageNames"),
    Bind<&GetSystemPackageLocation>("getSystemPackageLocation", kNone),
    Bind<&SetBootUnnamedModule>("setBootLoaderUnnamedModule0", kNone),
    Bind<&LoadBootLibrary>("loadLibrary", kNone),
};

bool Load(Thread& thread, Object* library, String* path, bool /*is_builtin*/, bool must_exist) {
  LoadedLibrary loaded = LoadJniLibrary(thread, ToUtf8(path), library_owner.Of(thread, library)->reflected->loader);
  if (loaded.handle == nullptr && !must_exist) thread.TakeException();
  library_handle.Of(thread, library) = reinterpret_cast<int64_t>(loaded.handle);
  library_version.Of(thread, library) = loaded.jni_version;
  return loaded.handle != nullptr;
}

void Unload(Thread& thread, String* /*path*/, bool /*is_builtin*/, int64_t handle) {
  UnloadJniLibrary(thread, reinterpret_cast<void*>(handle));
}

constexpr NativeMethod kLibrariesMethods[] = {
    Bind<&Load>("load"),
    Bind<&Unload>("unload"),
    Bind<&Always<kNull>>("findBuiltinLib", kNone),  // No library is linked in statically.
};

int64_t FindEntry(Thread& /*thread*/, int64_t handle, String* name) {
  return reinterpret_cast<int64_t>(dlsym(reinterpret_cast<void*>(handle), ToUtf8(name).c_str()));
}

constexpr NativeMethod kLibraryMethods[] = {Bind<&FindEntry>("findEntry0")};

bool LoadRaw(Thread& thread, Object* library, String* path) {
  void* handle = OpenLibrary(thread, ToUtf8(path));
  thread.TakeException();
  raw_handle.Of(thread, library) = reinterpret_cast<int64_t>(handle);
  return handle != nullptr;
}

void UnloadRaw(Thread& thread, String* /*path*/, int64_t handle) {
  thread.RunUnmanaged([&] { dlclose(reinterpret_cast<void*>(handle)); });
}

constexpr NativeMethod kRawLibrariesMethods[] = {Bind<&LoadRaw>("load0"), Bind<&UnloadRaw>("unload0")};

}  // namespace

extern const NativeClass kBootLoaderNatives{"jdk/internal/loader/BootLoader", kBootLoaderMethods};
extern const NativeClass kNativeLibrariesNatives{"jdk/internal/loader/NativeLibraries", kLibrariesMethods};
extern const NativeClass kNativeLibraryNatives{"jdk/internal/loader/NativeLibrary", kLibraryMethods};
extern const NativeClass kRawNativeLibrariesNatives{"jdk/internal/loader/RawNativeLibraries", kRawLibrariesMethods};

}  // namespace coldbrew
