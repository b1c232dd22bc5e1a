// Binding native methods to C functions, and calling them.
#pragma once
#include <string>
#include <string_view>

#include "runtime/class.h"
#include "runtime/thread.h"

namespace coldbrew {

// IsolateHooks::call_jni.
RawValue CallJni(Thread& thread, Method* method, const Slot* arguments);

// "Java_java_io_File_exists", followed by the parameter types in the long form.
std::string JniSymbolName(const Method* method, bool long_form);

// Throws NoSuchMethodError. A null function unbinds the method.
void RegisterNative(Thread& thread, Class* klass, std::string_view name, std::string_view descriptor, void* function);
void UnregisterNatives(Thread& thread, Class* klass);

}  // namespace coldbrew
