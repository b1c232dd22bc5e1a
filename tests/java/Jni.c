#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define CALL(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)

static JavaVM* vm;
static jclass own;
static jweak weak;

static jint JNICALL registered(JNIEnv* env, jclass c, jint value) { return value * 3; }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* loaded_by, void* unused) {
  JNIEnv* env;
  vm = loaded_by;
  (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8);
  own = CALL(NewGlobalRef, CALL(FindClass, "Jni"));
  JNINativeMethod method = {"registered", "(I)I", registered};
  CALL(RegisterNatives, own, &method, 1);
  return JNI_VERSION_21;
}

static void say(JNIEnv* env, jobject what) {
  CALL(CallStaticVoidMethod, own, CALL(GetStaticMethodID, own, "say", "(Ljava/lang/Object;)V"), what);
}

static void say_exception(JNIEnv* env) {
  jthrowable thrown = CALL(ExceptionOccurred);
  CALL(ExceptionClear);
  say(env, thrown);
}

#define SAY(...)                              \
  do {                                        \
    char line[256];                           \
    snprintf(line, sizeof line, __VA_ARGS__); \
    say(env, CALL(NewStringUTF, line));       \
  } while (0)

JNIEXPORT jdouble JNICALL Java_Jni_spill(JNIEnv* env, jobject self, jbyte a, jfloat b, jchar c, jdouble d, jshort e,
                                         jlong f, jboolean g, jintArray h, jfloat i, jfloat j, jfloat k, jfloat l,
                                         jfloat m, jfloat n, jfloat o, jint p) {
  return a + b + c + d + e + f + g + CALL(GetArrayLength, h) + i + j + k + l + m + n + o + p;
}
JNIEXPORT jbyte JNICALL Java_Jni_over_1loaded__I(JNIEnv* env, jclass c, jint value) { return (jbyte)value; }
JNIEXPORT jfloat JNICALL Java_Jni_over_1loaded___3Ljava_lang_String_2(JNIEnv* env, jclass c, jarray a) { return 1.5f; }

JNIEXPORT void JNICALL Java_Jni_members(JNIEnv* env, jobject self) {
  jfieldID wide = CALL(GetFieldID, own, "wide", "J");
  jfieldID label = CALL(GetStaticFieldID, own, "label", "Ljava/lang/String;");
  CALL(SetLongField, self, wide, CALL(GetLongField, self, wide) << 33);
  CALL(SetStaticObjectField, own, label, CALL(NewStringUTF, "caf\xc3\xa9"));
  jmethodID describe = CALL(GetMethodID, own, "describe", "(ZBCSFJD)Ljava/lang/String;");
  say(env, CALL(CallObjectMethod, self, describe, 1, -2, 'c', -4, 5.5f, (jlong)6, 7.25));
  jvalue values[] = {{.z = 0}, {.b = -1}, {.c = 'x'}, {.s = 2}, {.f = 3}, {.j = -4}, {.d = 5}};
  say(env, CALL(CallNonvirtualObjectMethodA, self, own, describe, values));
  jobject reflected = CALL(ToReflectedMethod, own, describe, JNI_FALSE);
  say(env, reflected);
  say(env, CALL(ToReflectedField, own, wide, JNI_FALSE));
  jclass integer = CALL(FindClass, "java/lang/Integer");
  jobject boxed = CALL(NewObject, integer, CALL(GetMethodID, integer, "<init>", "(I)V"), 12);
  SAY("%d %d %.1f %d %d", CALL(FromReflectedMethod, reflected) == describe,
      CALL(GetStaticIntField, integer, CALL(GetStaticFieldID, integer, "SIZE", "I")),
      CALL(CallFloatMethod, boxed, CALL(GetMethodID, CALL(GetSuperclass, integer), "floatValue", "()F")),
      CALL(IsInstanceOf, boxed, own), CALL(IsAssignableFrom, integer, CALL(FindClass, "java/lang/Comparable")));
  CALL(MonitorEnter, self);
  CALL(CallVoidMethod, self, CALL(GetMethodID, own, "notify", "()V"));
  SAY("%d", CALL(MonitorExit, self));
}

JNIEXPORT void JNICALL Java_Jni_errors(JNIEnv* env, jclass c) {
  CALL(FindClass, "no/Such");
  say_exception(env);
  CALL(GetStaticMethodID, own, "members", "()V");
  say_exception(env);
  CALL(GetFieldID, own, "absent", "I");
  say_exception(env);
  CALL(AllocObject, CALL(FindClass, "java/lang/Number"));
  say_exception(env);
  jint out[4];
  CALL(GetIntArrayRegion, CALL(NewIntArray, 2), 1, 2, out);
  say_exception(env);
  CALL(GetObjectArrayElement, CALL(NewObjectArray, 1, own, NULL), 1);
  say_exception(env);
  CALL(ThrowNew, CALL(FindClass, "java/io/IOException"), "from C");
}

JNIEXPORT jobject JNICALL Java_Jni_data(JNIEnv* env, jclass c, jstring text, jdoubleArray numbers, jobject buffer) {
  const char* utf = CALL(GetStringUTFChars, text, NULL);
  char region[16];
  CALL(GetStringUTFRegion, text, 1, 2, region);
  SAY("%d %d %zu %zu", CALL(GetStringLength, text), CALL(GetStringUTFLength, text), strlen(utf), strlen(region));
  CALL(ReleaseStringUTFChars, text, utf);
  jdouble* elements = CALL(GetDoubleArrayElements, numbers, NULL);
  elements[0] = 10;
  CALL(ReleaseDoubleArrayElements, numbers, elements, JNI_COMMIT);
  elements[1] = 20;
  CALL(ReleaseDoubleArrayElements, numbers, elements, JNI_ABORT);
  elements = CALL(GetPrimitiveArrayCritical, numbers, NULL);
  elements[2] = 30;
  CALL(ReleasePrimitiveArrayCritical, numbers, elements, 0);
  char* bytes = CALL(GetDirectBufferAddress, buffer);
  bytes[1] = (char)CALL(GetDirectBufferCapacity, buffer);
  return CALL(NewDirectByteBuffer, bytes + 1, 2);
}

JNIEXPORT jobject JNICALL Java_Jni_references(JNIEnv* env, jclass c, jobject watched) {
  weak = CALL(NewWeakGlobalRef, watched);
  jobject global = CALL(NewGlobalRef, CALL(NewStringUTF, "global"));
  CALL(PushLocalFrame, 200);
  jstring locals[100];
  for (int i = 0; i < 100; i++) {
    locals[i] = CALL(NewStringUTF, i == 40 ? "kept" : "other");
    CALL(DeleteLocalRef, CALL(NewByteArray, 10000));
  }
  CALL(CallStaticVoidMethod, own, CALL(GetStaticMethodID, own, "collect", "()V"));
  jobject kept = CALL(PopLocalFrame, locals[40]);
  SAY("%d %d %d %d", CALL(GetObjectRefType, kept), CALL(GetObjectRefType, global), CALL(GetObjectRefType, weak),
      CALL(IsSameObject, weak, watched));
  say(env, global);
  CALL(DeleteGlobalRef, global);
  return kept;
}

JNIEXPORT jboolean JNICALL Java_Jni_isCleared(JNIEnv* env, jclass c) { return CALL(IsSameObject, weak, NULL); }

static void* visit(void* unused) {
  JNIEnv* env;
  JavaVMAttachArgs arguments = {JNI_VERSION_1_8, "visitor", NULL};
  jint before = (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_1_8);
  (*vm)->AttachCurrentThread(vm, (void**)&env, &arguments);
  SAY("%d %d", before, CALL(IsSameObject, CALL(FindClass, "Jni"), own));
  CALL(CallStaticVoidMethod, own, CALL(GetStaticMethodID, own, "collect", "()V"));
  (*vm)->DetachCurrentThread(vm);
  return NULL;
}

JNIEXPORT void JNICALL Java_Jni_attach(JNIEnv* env, jclass c) {
  pthread_t thread;
  pthread_create(&thread, NULL, visit, NULL);
  pthread_join(thread, NULL);
  SAY("%d", (*vm)->DetachCurrentThread(vm));
}
