// The JNI functions for classes, exceptions, references, monitors and buffers.
#include "base/check.h"
#include "jni/environment.h"
#include "jni/java_objects.h"
#include "jni/native_calls.h"
#include "runtime/class_loading.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/modules.h"
#include "runtime/monitor.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

constinit KnownMethod system_class_loader("java/lang/ClassLoader", "getSystemClassLoader");
constinit KnownMethod print_stack_trace("java/lang/Throwable", "printStackTrace", "()V");
constinit KnownField<String*> thread_name("java/lang/Thread", "name");
constinit KnownClass virtual_thread("java/lang/BaseVirtualThread");

JniEnvironment& Own(JNIEnv* env) { return *static_cast<JniEnvironment*>(env); }

jint StatusOf(const Thread& thread) { return thread.has_exception() ? JNI_ERR : JNI_OK; }

void AddClassFunctions(JNINativeInterface_& table) {
  table.DefineClass = [](JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length) {
    return Enter<jclass>(env, [&](Thread& thread) -> Object* {
      Class* klass =
          DefineClass(thread, {.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)},
                               .name = name == nullptr ? "" : name,
                               .loader = LoaderOf(thread, FromJni(thread, loader))});
      return klass == nullptr ? nullptr : klass->mirror.get();
    });
  };
  table.FindClass = [](JNIEnv* env, const char* name) {
    return Enter<jclass>(env, [&](Thread& thread) -> Object* {
      if (name == nullptr) return thread.Throw(kNoClassDefFoundError, "No class name given");
      std::string_view text = name;
      if (text.starts_with('L') && text.ends_with(';')) text = ClassNameOfDescriptor(text);
      if (!(text.starts_with('[') ? IsValidFieldDescriptor(text) : IsValidClassName(text))) {
        return thread.Throw(kNoClassDefFoundError, "{}", text);
      }
      Loader* loader = Own(env).loader;
      if (loader == nullptr) loader = LoaderOf(thread, system_class_loader.Call<Object*>(thread));
      Class* klass = LoadClass(thread, loader, text);
      return klass != nullptr && Initialize(thread, klass) ? klass->mirror.get() : nullptr;
    });
  };
  table.GetSuperclass = [](JNIEnv* env, jclass mirror) {
    return Enter<jclass>(env, [&](Thread& thread) -> Object* {
      Class* klass = ClassFromJni(thread, mirror);
      return klass->is_interface() || klass->super == nullptr ? nullptr : klass->super->mirror.get();
    });
  };
  table.IsAssignableFrom = [](JNIEnv* env, jclass from, jclass to) {
    return Enter<jboolean>(
        env, [&](Thread& thread) { return ClassFromJni(thread, from)->IsSubtypeOf(ClassFromJni(thread, to)); });
  };
  table.GetObjectClass = [](JNIEnv* env, jobject object) {
    return Enter<jclass>(env, [&](Thread& thread) { return FromJni(thread, object)->klass()->mirror.get(); });
  };
  table.IsInstanceOf = [](JNIEnv* env, jobject reference, jclass mirror) {
    return Enter<jboolean>(env, [&](Thread& thread) {
      Object* object = FromJni(thread, reference);
      return object == nullptr || object->klass()->IsSubtypeOf(ClassFromJni(thread, mirror));
    });
  };
  table.AllocObject = [](JNIEnv* env, jclass mirror) {
    return Enter<jobject>(env, [&](Thread& thread) { return AllocateInstance(thread, ClassFromJni(thread, mirror)); });
  };
  table.GetModule = [](JNIEnv* env, jclass mirror) {
    return Enter<jobject>(env, [&](Thread& thread) -> Object* {
      if (mirror == nullptr) return thread.Throw(kNullPointerException, "class is null");
      return ModuleOf(thread, ClassFromJni(thread, mirror));
    });
  };
  table.RegisterNatives = [](JNIEnv* env, jclass mirror, const JNINativeMethod* methods, jint count) {
    return Enter<jint>(env, [&](Thread& thread) {
      for (jint i = 0; i < count && !thread.has_exception(); ++i) {
        RegisterNative(thread, ClassFromJni(thread, mirror), methods[i].name, methods[i].signature, methods[i].fnPtr);
      }
      return StatusOf(thread);
    });
  };
  table.UnregisterNatives = [](JNIEnv* env, jclass mirror) -> jint {
    Enter(env, [&](Thread& thread) { UnregisterNatives(thread, ClassFromJni(thread, mirror)); });
    return JNI_OK;
  };
}

void AddExceptionFunctions(JNINativeInterface_& table) {
  table.Throw = [](JNIEnv* env, jthrowable exception) -> jint {
    Enter(env, [&](Thread& thread) { thread.Throw(FromJni(thread, exception)); });
    return JNI_OK;
  };
  table.ThrowNew = [](JNIEnv* env, jclass type, const char* message) -> jint {
    env->ExceptionClear();
    jmethodID constructor = env->GetMethodID(type, "<init>", message == nullptr ? "()V" : "(Ljava/lang/String;)V");
    jstring text = constructor == nullptr ? nullptr : env->NewStringUTF(message);
    jobject exception = env->ExceptionCheck() ? nullptr : env->NewObject(type, constructor, text);
    return exception == nullptr ? JNI_ERR : env->Throw(static_cast<jthrowable>(exception));
  };
  table.ExceptionOccurred = [](JNIEnv* env) {
    return Enter<jthrowable>(env, [](Thread& thread) { return thread.exception(); });
  };
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean { return ThreadOf(env).has_exception(); };
  table.ExceptionClear = [](JNIEnv* env) { Enter(env, [](Thread& thread) { thread.TakeException(); }); };
  table.ExceptionDescribe = [](JNIEnv* env) {
    Enter(env, [](Thread& thread) {
      Object* exception = thread.TakeException();
      if (exception == nullptr) return;
      String* name = thread_name.Of(thread, thread.Decode(thread.java_thread));
      WriteToStandardError("Exception in thread \"" + ToUtf8(name) + "\" ");
      print_stack_trace.Call(thread, exception);
      thread.TakeException();
    });
  };
  table.FatalError = [](JNIEnv* /*env*/, const char* message) { Fatal("fatal error in a native method: {}", message); };
}

void AddReferenceFunctions(JNINativeInterface_& table) {
  table.PushLocalFrame = [](JNIEnv* env, jint capacity) -> jint {
    if (capacity < 0) return JNI_ERR;
    Own(env).outer_frames.push_back(std::exchange(Own(env).first_local, ThreadOf(env).pins.size()));
    return JNI_OK;
  };
  table.PopLocalFrame = [](JNIEnv* env, jobject result) {
    return Enter<jobject>(env, [&](Thread& thread) {
      JniEnvironment& own = Own(env);
      if (!own.outer_frames.empty()) {
        thread.pins.resize(std::exchange(own.first_local, own.outer_frames.back()));
        own.outer_frames.pop_back();
      }
      return FromJni(thread, result);
    });
  };
  table.EnsureLocalCapacity = [](JNIEnv* /*env*/, jint capacity) -> jint { return capacity < 0 ? JNI_ERR : JNI_OK; };
  table.NewLocalRef = [](JNIEnv* env, jobject object) {
    return Enter<jobject>(env, [&](Thread& thread) { return FromJni(thread, object); });
  };
  table.DeleteLocalRef = [](JNIEnv* env, jobject object) {
    Enter(env, [&](Thread& thread) {
      for (size_t i = thread.pins.size(); i-- > Own(env).first_local;) {
        if (thread.pins[i] != reinterpret_cast<Object*>(object)) continue;
        thread.pins[i] = thread.pins.back();
        return thread.pins.pop_back();
      }
    });
  };
  table.NewGlobalRef = [](JNIEnv* env, jobject object) {
    return Enter<jobject>(env, [&](Thread& thread) { return NewGlobalRef(thread, FromJni(thread, object), false); });
  };
  table.NewWeakGlobalRef = [](JNIEnv* env, jobject object) {
    return Enter<jobject>(env, [&](Thread& thread) { return NewGlobalRef(thread, FromJni(thread, object), true); });
  };
  table.DeleteGlobalRef = [](JNIEnv* env, jobject object) {
    Enter(env, [&](Thread& thread) { DeleteGlobalRef(thread, object); });
  };
  table.DeleteWeakGlobalRef = table.DeleteGlobalRef;
  table.GetObjectRefType = [](JNIEnv* /*env*/, jobject object) { return RefTypeOf(object); };
  table.IsSameObject = [](JNIEnv* env, jobject first, jobject second) {
    return Enter<jboolean>(env, [&](Thread& thread) { return FromJni(thread, first) == FromJni(thread, second); });
  };
}

template <void (*Operation)(Thread&, Object*)>
jint OnMonitor(JNIEnv* env, jobject reference) {
  return Enter<jint>(env, [&](Thread& thread) {
    Object* earlier = thread.TakeException();
    if (Object* object = FromJni(thread, reference)) {
      Operation(thread, object);
    } else {
      thread.Throw(kNullPointerException);
    }
    jint status = StatusOf(thread);
    if (status == JNI_OK) thread.Throw(earlier);
    return status;
  });
}

}  // namespace

void AddObjectFunctions(JNINativeInterface_& table) {
  AddClassFunctions(table);
  AddExceptionFunctions(table);
  AddReferenceFunctions(table);
  table.GetVersion = [](JNIEnv* /*env*/) { return kJniVersion; };
  table.GetJavaVM = [](JNIEnv* /*env*/, JavaVM** vm) -> jint {
    *vm = TheJavaVm();
    return JNI_OK;
  };
  table.MonitorEnter = &OnMonitor<&MonitorEnter>;
  table.MonitorExit = &OnMonitor<&MonitorExit>;
  table.IsVirtualThread = [](JNIEnv* env, jobject object) {
    return Enter<jboolean>(env,
                           [&](Thread& thread) { return virtual_thread.IsInstance(thread, FromJni(thread, object)); });
  };
  table.NewDirectByteBuffer = [](JNIEnv* env, void* address, jlong capacity) {
    return Enter<jobject>(env, [&](Thread& thread) { return NewDirectBuffer(thread, address, capacity); });
  };
  table.GetDirectBufferAddress = [](JNIEnv* env, jobject buffer) {
    return Enter<void*>(env, [&](Thread& thread) { return DirectBufferAddress(thread, FromJni(thread, buffer)); });
  };
  table.GetDirectBufferCapacity = [](JNIEnv* env, jobject buffer) {
    return Enter<jlong>(env, [&](Thread& thread) { return DirectBufferCapacity(thread, FromJni(thread, buffer)); });
  };
}

}  // namespace coldbrew
