// What the JDK's libraries import from libjvm.so. They bind every symbol as they load, so all must exist, but most
// stand behind methods that are built in and can never be reached.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>

#include "base/check.h"
#include "base/system.h"

extern "C" {

// Unlike vsnprintf, it gives -1 if the text does not fit.
JNIEXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<intptr_t>(size) <= 0) return -1;
  int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

JNIEXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return std::vfprintf(file, format, arguments);
}

JNIEXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

JNIEXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

JNIEXPORT jlong JVM_NanoTime(JNIEnv* /*env*/, jclass /*unused*/) { return coldbrew::MonotonicNanoseconds(); }
JNIEXPORT jint JVM_ActiveProcessorCount() { return coldbrew::AvailableProcessors(); }
JNIEXPORT jlong JVM_MaxObjectInspectionAge() { return 0; }
JNIEXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }
JNIEXPORT char* JVM_NativePath(char* path) { return path; }
JNIEXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
JNIEXPORT jboolean JVM_IsUseContainerSupport() { return JNI_TRUE; }
JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv* env) { return env->NewStringUTF("/tmp"); }
JNIEXPORT jobject JVM_InitAgentProperties(JNIEnv* /*env*/, jobject properties) { return properties; }

// Whether a control group gives the process less than the machine has.
JNIEXPORT jboolean JVM_IsContainerized() {
  return coldbrew::AvailableProcessors() < sysconf(_SC_NPROCESSORS_ONLN) ||
         coldbrew::AvailableMemoryBytes() < static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

JNIEXPORT pthread_mutex_t* JVM_RawMonitorCreate() {
  return new pthread_mutex_t(PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP);
}
JNIEXPORT void JVM_RawMonitorDestroy(pthread_mutex_t* monitor) { delete monitor; }
JNIEXPORT jint JVM_RawMonitorEnter(pthread_mutex_t* monitor) { return pthread_mutex_lock(monitor); }
JNIEXPORT void JVM_RawMonitorExit(pthread_mutex_t* monitor) { pthread_mutex_unlock(monitor); }

// The management libraries ask only for the version as they load. The beans that Coldbrew has are built in, so the
// rest of the table serves those that it lacks.
JNIEXPORT const void* JVM_GetManagement(jint version) {
  using Function = intptr_t (*)(JNIEnv*);
  constexpr size_t kGetVersion = 2;
  static const jint kVersion = version;
  static const std::array<Function, 64> kTable = [] {
    std::array<Function, 64> table;
    table.fill([](JNIEnv* env) -> intptr_t {
      env->ThrowNew(env->FindClass("java/lang/UnsupportedOperationException"),
                    "Coldbrew lacks this management operation");
      return 0;
    });
    table[kGetVersion] = [](JNIEnv* /*env*/) -> intptr_t { return kVersion; };
    return table;
  }();
  return kTable.data();
}

#define CB_UNSUPPORTED(name)                                                                   \
  JNIEXPORT void JVM_##name() {                                                                \
    coldbrew::Abort("a native library called JVM_" #name ", which Coldbrew does not provide"); \
  }
#include "jni/unsupported_exports.inc"

}  // extern "C"
