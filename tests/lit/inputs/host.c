// Starts a Java VM through JNI, passing it the arguments as options, and calls Embedded.greet.
#include <jni.h>
#include <stdio.h>

int main(int argc, char** argv) {
  JavaVMOption options[8] = {0};
  for (int i = 1; i < argc; i++) options[i - 1].optionString = argv[i];
  JavaVMInitArgs arguments = {JNI_VERSION_21, argc - 1, options, JNI_FALSE};
  JavaVM* vm;
  JNIEnv* env;
  if (JNI_CreateJavaVM(&vm, (void**)&env, &arguments) != JNI_OK) return 3;
  jclass embedded = (*env)->FindClass(env, "Embedded");
  jint answer =
      (*env)->CallStaticIntMethod(env, embedded, (*env)->GetStaticMethodID(env, embedded, "greet", "(I)I"), 20);
  JavaVM* other;
  jsize count;
  JNI_GetCreatedJavaVMs(&other, 1, &count);
  int is_same = count == 1 && other == vm;
  int again = JNI_CreateJavaVM(&other, (void**)&env, &arguments);
  int destroyed = (*vm)->DestroyJavaVM(vm);
  printf("answer %d, same %d, again %d, destroyed %d\n", answer, is_same, again, destroyed);
  return 0;
}
