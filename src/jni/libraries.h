// Loading native libraries. The JDK's own load on first need, so that an image can claim to have loaded them.
#pragma once
#include <string>
#include <string_view>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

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
