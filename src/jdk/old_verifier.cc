// libverify reads a class through the JVM_* functions here. It checks each constant's tag before it asks for more.
#include "jdk/old_verifier.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "classfile/attributes.h"
#include "classfile/code.h"
#include "jdk/boot_classes.h"
#include "jni/environment.h"
#include "jni/libraries.h"
#include "runtime/class_loading.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

// What VerifyClassForMajorVersion returns.
enum Verdict : jboolean { kRefused, kAccepted, kOutOfMemory, kMalformed };

constexpr jint kNoSuchMember = -1;

struct ExceptionTableEntry {
  jint start_bci;
  jint end_bci;
  jint handler_bci;
  jint catch_type_index;
};

// JVM_ReleaseUTF frees it.
const char* Copy(std::string_view text) { return strndup(text.data(), text.size()); }

// Classes do not move, and their bytes and members never change, so they may be read outside the managed state.
Class* ClassOf(JNIEnv* env, jclass reference) {
  return Enter<Class*>(env, [&](Thread& thread) { return ClassFromJni(thread, reference); });
}

Method* MethodAt(JNIEnv* env, jclass klass, jint index) { return (*ClassOf(env, klass)->methods)[index]; }
MemberRef MemberAt(JNIEnv* env, jclass klass, jint index) { return ClassOf(env, klass)->constants().member_ref(index); }

std::optional<IndexList> ThrownBy(const Method* method) {
  return FindIndexListAttribute(method->holder->constants(), method->attributes, "Exceptions");
}

}  // namespace

Class* LoadAsSeenBy(Thread& thread, Class* from, std::string_view name) {
  return name == from->constants().class_name(from->this_index) ? from : LoadClass(thread, from->loader, name);
}

bool VerifyByInference(Thread& thread, Class* klass) {
  void* library = OpenLibrary(thread, JavaHome(thread.isolate()) + "/lib/libverify.so");
  if (library == nullptr) return false;
  auto* verify =
      reinterpret_cast<Verdict (*)(JNIEnv*, jobject, char*, jint, jint)>(dlsym(library, "VerifyClassForMajorVersion"));
  NativeFrame frame(thread, klass->loader);
  jobject mirror = NewLocalRef(thread, klass->mirror);
  char message[1024] = {};
  Verdict verdict = kRefused;
  thread.RunUnmanaged([&] { verdict = verify(frame.env(), mirror, message, sizeof message, klass->major_version); });
  if (verdict == kAccepted || thread.has_exception()) return !thread.has_exception();
  const char* error = verdict == kMalformed     ? kClassFormatError
                      : verdict == kOutOfMemory ? kOutOfMemoryError
                                                : kVerifyError;
  return thread.Throw(error, "{}", message);
}

extern "C" {

JNIEXPORT void JVM_ReleaseUTF(char* text) { std::free(text); }

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean /*initialize*/, jclass from) {
  return Enter<jclass>(env, [&](Thread& thread) -> Object* {
    Class* klass = LoadAsSeenBy(thread, ClassFromJni(thread, from), name);
    return klass == nullptr ? nullptr : klass->mirror.get();
  });
}

JNIEXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass klass) { return ClassOf(env, klass)->is_interface(); }

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv* env, jclass left, jclass right) {
  return ClassOf(env, left)->package.get() == ClassOf(env, right)->package.get();
}

JNIEXPORT const char* JVM_GetClassNameUTF(JNIEnv* env, jclass reference) {
  Class* klass = ClassOf(env, reference);
  return Copy(klass->is_hidden ? klass->constants().class_name(klass->this_index) : klass->name->view());
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv* env, jclass klass) {
  return static_cast<jint>(ClassOf(env, klass)->fields->size());
}
JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv* env, jclass klass) {
  return static_cast<jint>(ClassOf(env, klass)->methods->size());
}
JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv* env, jclass klass) {
  return static_cast<jint>(ClassOf(env, klass)->constants().count);
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv* env, jclass klass, ConstantTag* tags) {
  ConstantPool pool = ClassOf(env, klass)->constants();
  for (uint32_t index = 0; index < pool.count; ++index) tags[index] = pool.tag(index);
}

JNIEXPORT const char* JVM_GetCPClassNameUTF(JNIEnv* env, jclass klass, jint index) {
  return Copy(ClassOf(env, klass)->constants().class_name(index));
}

JNIEXPORT const char* JVM_GetCPMethodClassNameUTF(JNIEnv* env, jclass klass, jint index) {
  return JVM_GetCPClassNameUTF(env, klass, MemberAt(env, klass, index).class_index);
}
JNIEXPORT const char* JVM_GetCPFieldClassNameUTF(JNIEnv* env, jclass klass, jint index) {
  return JVM_GetCPMethodClassNameUTF(env, klass, index);
}
JNIEXPORT const char* JVM_GetCPMethodNameUTF(JNIEnv* env, jclass klass, jint index) {
  return Copy(MemberAt(env, klass, index).name);
}
JNIEXPORT const char* JVM_GetCPMethodSignatureUTF(JNIEnv* env, jclass klass, jint index) {
  return Copy(MemberAt(env, klass, index).descriptor);
}
JNIEXPORT const char* JVM_GetCPFieldSignatureUTF(JNIEnv* env, jclass klass, jint index) {
  return JVM_GetCPMethodSignatureUTF(env, klass, index);
}

// The flags of the member that `holder` itself declares with the constant's name and descriptor.
JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv* env, jclass klass, jint index, jclass holder) {
  MemberRef member = MemberAt(env, klass, index);
  const Field* field = ClassOf(env, holder)->FindField(member.name, member.descriptor);
  return field == nullptr ? kNoSuchMember : field->flags;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv* env, jclass klass, jint index, jclass holder) {
  MemberRef member = MemberAt(env, klass, index);
  const Method* method = ClassOf(env, holder)->FindMethod(member.name, member.descriptor);
  return method == nullptr ? kNoSuchMember : method->flags;
}

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv* env, jclass klass, jint index) {
  return (*ClassOf(env, klass)->fields)[index]->flags;
}
JNIEXPORT jint JVM_GetMethodIxModifiers(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->flags;
}
JNIEXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->code().max_locals();
}
JNIEXPORT jint JVM_GetMethodIxMaxStack(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->code().max_stack();
}
JNIEXPORT jint JVM_GetMethodIxArgsSize(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->argument_slots;
}
JNIEXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->code_length;
}
JNIEXPORT jboolean JVM_IsConstructorIx(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->is_constructor();
}
JNIEXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv* /*env*/, jclass /*klass*/, jint /*index*/) { return JNI_FALSE; }
JNIEXPORT const char* JVM_GetMethodIxNameUTF(JNIEnv* env, jclass klass, jint index) {
  return Copy(MethodAt(env, klass, index)->name->view());
}
JNIEXPORT const char* JVM_GetMethodIxSignatureUTF(JNIEnv* env, jclass klass, jint index) {
  return Copy(MethodAt(env, klass, index)->descriptor->view());
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv* env, jclass klass, jint index, uint8_t* bytecode) {
  const Method* method = MethodAt(env, klass, index);
  std::copy_n(method->bytecode(), method->code_length, bytecode);
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv* env, jclass klass, jint index) {
  std::optional<IndexList> thrown = ThrownBy(MethodAt(env, klass, index));
  return thrown ? thrown->size() : 0;
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* env, jclass klass, jint index, uint16_t* indices) {
  std::optional<IndexList> thrown = ThrownBy(MethodAt(env, klass, index));
  for (size_t position = 0; thrown && position < thrown->size(); ++position) indices[position] = (*thrown)[position];
}

JNIEXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv* env, jclass klass, jint index) {
  return MethodAt(env, klass, index)->code().handler_count();
}

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* env, jclass klass, jint index, jint position,
                                                  ExceptionTableEntry* entry) {
  ExceptionHandler handler = MethodAt(env, klass, index)->code().handler(position);
  *entry = {handler.start_bci, handler.end_bci, handler.handler_bci, handler.catch_type_index};
}

}  // extern "C"

}  // namespace coldbrew
