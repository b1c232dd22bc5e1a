// A thread's JNIEnv, and what the files that fill its function table share.
#pragma once
#include <jni.h>

#include <type_traits>
#include <vector>

#include "jni/handles.h"

namespace coldbrew {

inline constexpr jint kJniVersion = JNI_VERSION_24;
bool IsSupportedJniVersion(jint version);

struct JniEnvironment : JNIEnv {
  Thread* thread;
  size_t first_local = 0;            // Where the current frame begins in Thread::pins.
  std::vector<size_t> outer_frames;  // The values of first_local that PushLocalFrame has replaced.
  Loader* loader = nullptr;          // What FindClass uses; null outside any native method.
};

JniEnvironment& CreateEnvironment(Thread& thread);

inline JniEnvironment& EnvironmentOf(Thread& thread) {
  return thread.jni_environment != nullptr ? *static_cast<JniEnvironment*>(thread.jni_environment)
                                           : CreateEnvironment(thread);
}

inline Thread& ThreadOf(JNIEnv* env) { return *static_cast<JniEnvironment*>(env)->thread; }

// The process has one, which acts on the calling thread's isolate.
JavaVM* TheJavaVm();
// The isolate that AttachCurrentThread joins: the first to use JNI that still exists, or null.
Isolate* PrimaryIsolate();

// One visit to native code, whose local references end with it.
class NativeFrame {
 public:
  NativeFrame(Thread& thread, Loader* loader)
      : env_(EnvironmentOf(thread)),
        pin_count_(thread.pins.size()),
        outer_frame_count_(env_.outer_frames.size()),
        first_local_(std::exchange(env_.first_local, pin_count_)),
        loader_(std::exchange(env_.loader, loader)) {
    ++thread.native_frames;
  }
  ~NativeFrame() {
    --env_.thread->native_frames;
    env_.thread->pins.resize(pin_count_);
    env_.outer_frames.resize(outer_frame_count_);
    env_.first_local = first_local_;
    env_.loader = loader_;
  }
  NativeFrame(const NativeFrame&) = delete;
  NativeFrame& operator=(const NativeFrame&) = delete;

  JNIEnv* env() const { return &env_; }

 private:
  JniEnvironment& env_;
  size_t pin_count_;
  size_t outer_frame_count_;
  size_t first_local_;
  Loader* loader_;
};

// Runs the body of a JNI function in the managed state. An object that it returns becomes a local reference.
template <typename Return = void, typename Body>
Return Enter(JNIEnv* env, Body&& body) {
  Thread& thread = ThreadOf(env);
  if constexpr (std::is_void_v<Return>) {
    thread.RunManaged([&] { body(thread); });
  } else {
    Return result{};
    thread.RunManaged([&] {
      if constexpr (std::is_convertible_v<decltype(body(thread)), Object*>) {
        result = static_cast<Return>(NewLocalRef(thread, body(thread)));
      } else {
        result = body(thread);
      }
    });
    return result;
  }
}

// Calls X(Name, type) for each primitive type of JNI.
#define CB_JNI_PRIMITIVES(X) \
  X(Boolean, jboolean)       \
  X(Byte, jbyte) X(Char, jchar) X(Short, jshort) X(Int, jint) X(Long, jlong) X(Float, jfloat) X(Double, jdouble)

void AddObjectFunctions(JNINativeInterface_& table);
void AddMemberFunctions(JNINativeInterface_& table);
void AddArrayFunctions(JNINativeInterface_& table);

}  // namespace coldbrew
