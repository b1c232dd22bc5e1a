// The invocation interface: attaching and detaching native threads.
#include "jni/environment.h"
#include "runtime/isolate.h"
#include "runtime/java_thread.h"
#include "runtime/known.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

constinit KnownMethod shut_down("java/lang/Shutdown", "shutdown");

jint GetEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  Thread* thread = Thread::Current();
  if (thread == nullptr) return JNI_EDETACHED;
  if (!IsSupportedJniVersion(version)) return JNI_EVERSION;
  thread->RunManaged([&] { *env = static_cast<JNIEnv*>(&EnvironmentOf(*thread)); });
  return JNI_OK;
}

template <bool IsDaemon>
jint Attach(JavaVM* vm, void** env, void* raw_arguments) {
  if (Thread::Current() != nullptr) return GetEnv(vm, env, kJniVersion);
  Isolate* isolate = PrimaryIsolate();
  if (isolate == nullptr) return JNI_ERR;
  JavaVMAttachArgs arguments = {};
  if (auto* given = static_cast<JavaVMAttachArgs*>(raw_arguments);
      given != nullptr && IsSupportedJniVersion(given->version)) {
    arguments = *given;
  }
  Thread& thread = Thread::Attach(*isolate, IsDaemon);
  if (!CreateJavaThread(thread, FromJni(thread, arguments.group), arguments.name == nullptr ? "" : arguments.name)) {
    thread.TakeException();
    thread.Detach();
    return JNI_ERR;
  }
  if (!IsDaemon) isolate->threads().AddNonDaemon();
  *env = static_cast<JNIEnv*>(&EnvironmentOf(thread));
  thread.LeaveForForeignCode();
  return JNI_OK;
}

jint Detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::Current();
  if (thread == nullptr) return JNI_OK;
  if (thread->activation != nullptr) return JNI_ERR;
  thread->Bind();
  EndJavaThread(*thread);
  ThreadList& threads = thread->isolate().threads();
  bool is_daemon = thread->is_daemon;
  thread->Detach();
  if (!is_daemon) threads.RemoveNonDaemon();
  return JNI_OK;
}

// Waits for the other non-daemon threads and runs the shutdown hooks. The isolate's memory stays.
jint Destroy(JavaVM* vm) {
  void* env = nullptr;
  if (Detach(vm) != JNI_OK || Attach<true>(vm, &env, nullptr) != JNI_OK) return JNI_ERR;
  Enter(static_cast<JNIEnv*>(env), [](Thread& thread) {
    thread.isolate().threads().WaitForNonDaemons(thread);
    shut_down.Call(thread);
  });
  return Detach(vm);
}

constexpr JNIInvokeInterface_ kFunctions = {
    .DestroyJavaVM = &Destroy,
    .AttachCurrentThread = &Attach<false>,
    .DetachCurrentThread = &Detach,
    .GetEnv = &GetEnv,
    .AttachCurrentThreadAsDaemon = &Attach<true>,
};

constinit JavaVM java_vm = {&kFunctions};

}  // namespace

JavaVM* TheJavaVm() { return &java_vm; }

}  // namespace coldbrew

jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  bool exists = coldbrew::PrimaryIsolate() != nullptr;
  if (exists && capacity > 0) *vms = coldbrew::TheJavaVm();
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}

jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  jint version = static_cast<JavaVMInitArgs*>(arguments)->version;
  return version != JNI_VERSION_1_1 && coldbrew::IsSupportedJniVersion(version) ? JNI_OK : JNI_ERR;
}
