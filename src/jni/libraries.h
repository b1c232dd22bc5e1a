// Loading native libraries. The JDK's own load on first need, so that an image can claim to have loaded them.
#pragma once
#include <string>
#include <string_view>

#include "base/error.h"
#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// Given a file name such as "libnio.so", makes sure that the JDK's library of that name and those it depends on
// exist as files, and returns its path. It runs unmanaged, and fails if the JDK has no such library.
using JdkLibraryLocator = Result<std::string> (*)(std::string_view file_name);
// For the whole process. Without one, the libraries are in ${java.home}/lib.
void SetJdkLibraryLocator(JdkLibraryLocator locator);
// Tells the locator that Java is about to look for this file, which may not be the JDK's.
void PrepareJdkLibrary(Thread& thread, std::string_view file_name);

// BootLoader.loadLibrary: notes the name ("nio") in Roots::boot_libraries, and loads it unless an image is recorded.
void RequestBootLibrary(Thread& thread, std::string_view name);
// The function for a boot class's native method in libjava or a requested library, or null.
void* FindBootFunction(Thread& thread, Method* method);

// dlopen, which throws UnsatisfiedLinkError.
void* OpenLibrary(Thread& thread, const std::string& path);

struct LoadedLibrary {
  void* handle = nullptr;
  int32_t jni_version = 0;
};

// These run JNI_OnLoad, in which FindClass uses `loader`, and JNI_OnUnload.
LoadedLibrary LoadJniLibrary(Thread& thread, const std::string& path, Loader* loader);
void UnloadJniLibrary(Thread& thread, void* handle);

}  // namespace coldbrew
