// Each hook takes its symbol from an assembler label, which keeps it apart from the C library's declaration of that
// name. file_hooks.map exports them.
#include "cli/file_hooks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/path.h"
#include "package/home.h"

namespace coldbrew {
namespace {

constinit PackagedHome* hooked_home = nullptr;
// Extraction itself uses the hooked functions.
constinit thread_local bool is_extracting = false;

template <typename Action>
void WithHome(Action action) {
  if (hooked_home == nullptr || is_extracting) return;
  int saved_errno = errno;
  is_extracting = true;
  action(*hooked_home);
  is_extracting = false;
  errno = saved_errno;
}

const char* Prepared(const char* path, PathUse use) {
  WithHome([&](PackagedHome& home) {
    if (path != nullptr && home.Contains(path)) path = home.Prepare(path, use);
  });
  return path;
}

const char* ToOpen(const char* path) { return Prepared(path, PathUse::kOpen); }
const char* ToInspect(const char* path) { return Prepared(path, PathUse::kInspect); }

void PrepareForSubprocess() {
  WithHome([](PackagedHome& home) { home.PrepareForSubprocess(); });
}

template <typename Function>
Function* Original(Function& /*hook*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

void InstallFileHooks(PackagedHome& home) { hooked_home = &home; }

#define CB_HOOK(symbol, declaration)                      \
  [[gnu::visibility("default")]] declaration asm(symbol); \
  declaration

// The variadic mode of the open functions arrives in a register like any other argument.
CB_HOOK("openat64", long OpenAt(int folder, const char* path, int flags, mode_t mode)) {
  return syscall(SYS_openat, folder, ToOpen(path), flags, mode);
}
CB_HOOK("openat", long OpenAt32(int folder, const char* path, int flags, mode_t mode)) {
  return OpenAt(folder, path, flags, mode);
}
CB_HOOK("open64", long Open(const char* path, int flags, mode_t mode)) { return OpenAt(AT_FDCWD, path, flags, mode); }
CB_HOOK("open", long Open32(const char* path, int flags, mode_t mode)) { return Open(path, flags, mode); }

CB_HOOK("fstatat64", long StatAt(int folder, const char* path, void* status, int flags)) {
  return syscall(SYS_newfstatat, folder, ToInspect(path), status, flags);
}
CB_HOOK("stat64", long Stat(const char* path, void* status)) { return StatAt(AT_FDCWD, path, status, 0); }
CB_HOOK("stat", long Stat32(const char* path, void* status)) { return Stat(path, status); }
CB_HOOK("lstat64", long StatLink(const char* path, void* status)) {
  return StatAt(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
CB_HOOK("lstat", long StatLink32(const char* path, void* status)) { return StatLink(path, status); }
// Libraries built for glibc before 2.33 call these.
CB_HOOK("__xstat64", long OldStat(int /*version*/, const char* path, void* status)) { return Stat(path, status); }
CB_HOOK("__lxstat64", long OldStatLink(int /*version*/, const char* path, void* status)) {
  return StatLink(path, status);
}
CB_HOOK("statx", long StatExtended(int folder, const char* path, int flags, unsigned mask, void* status)) {
  return syscall(SYS_statx, folder, ToInspect(path), flags, mask, status);
}
CB_HOOK("access", long Access(const char* path, int mode)) {
  return syscall(SYS_faccessat, AT_FDCWD, ToInspect(path), mode);
}

CB_HOOK("realpath", char* ResolvePath(const char* path, char* buffer)) {
  // A stand-in must not give itself away. The home's own path has no links to resolve.
  char* resolved = ToInspect(path) == path ? canonicalize_file_name(path) : strdup(NormalizePath(path).c_str());
  if (resolved == nullptr || buffer == nullptr) return resolved;
  std::snprintf(buffer, PATH_MAX, "%s", resolved);
  std::free(resolved);
  return buffer;
}

CB_HOOK("opendir", DIR* OpenFolder(const char* path)) {
  auto descriptor = static_cast<int>(Open(path, O_RDONLY | O_DIRECTORY | O_NONBLOCK | O_CLOEXEC, 0));
  return descriptor < 0 ? nullptr : fdopendir(descriptor);
}

CB_HOOK("fopen64", void* OpenStream(const char* path, const char* mode)) {
  static auto* original = Original(OpenStream, "fopen64");
  return original(ToOpen(path), mode);
}
CB_HOOK("fopen", void* OpenStream32(const char* path, const char* mode)) { return OpenStream(path, mode); }

// The loader searches according to who called it, so the caller's return address must stay.
CB_HOOK("dlopen", void* LoadLibrary(const char* path, int flags)) {
  static auto* original = Original(LoadLibrary, "dlopen");
  [[clang::musttail]] return original(ToOpen(path), flags);
}

CB_HOOK("posix_spawn",
        int Spawn(pid_t* child, const char* path, void* actions, void* attributes, char** argv, char** envp)) {
  static auto* original = Original(Spawn, "posix_spawn");
  PrepareForSubprocess();
  return original(child, path, actions, attributes, argv, envp);
}

CB_HOOK("fork", pid_t Fork()) {
  static auto* original = Original(Fork, "fork");
  PrepareForSubprocess();
  return original();
}

// The child borrows the caller's stack, so no frame of this function may outlast the call.
CB_HOOK("vfork", pid_t ForkSharingMemory()) {
  static auto* original = Original(ForkSharingMemory, "vfork");
  PrepareForSubprocess();
  [[clang::musttail]] return original();
}

}  // namespace coldbrew
