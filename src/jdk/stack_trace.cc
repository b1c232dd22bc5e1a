#include "jdk/stack_trace.h"

#include "classfile/attributes.h"
#include "classfile/code.h"
#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "runtime/modules.h"

namespace coldbrew {
namespace {

constexpr const char* kElement = "java/lang/StackTraceElement";
constinit KnownClass element_class(kElement);
constinit KnownField<Object*> element_mirror(kElement, "declaringClassObject");
constinit KnownField<Object*> element_loader_name(kElement, "classLoaderName");
constinit KnownField<Object*> element_module_name(kElement, "moduleName");
constinit KnownField<Object*> element_module_version(kElement, "moduleVersion");
constinit KnownField<Object*> element_class_name(kElement, "declaringClass");
constinit KnownField<Object*> element_method_name(kElement, "methodName");
constinit KnownField<Object*> element_file_name(kElement, "fileName");
constinit KnownField<int32_t> element_line(kElement, "lineNumber");
constinit KnownField<Object*> loader_name("java/lang/ClassLoader", "name");
constinit KnownField<Object*> module_name("java/lang/Module", "name");

}  // namespace

int32_t LineNumberOf(const JavaFrame& frame) {
  constexpr int32_t kNativeLine = -2;
  if (frame.method->is_native()) return kNativeLine;
  if (frame.method->code_offset == 0 || frame.bci < 0) return Code::kNoLineNumber;
  return frame.method->code().LineNumberAt(frame.method->holder->constants(), frame.bci);
}

std::string_view SourceFileOf(Class* klass) {
  uint16_t index = FindIndexAttribute(klass->constants(), klass->attributes, "SourceFile");
  return index == 0 ? std::string_view() : klass->constants().utf8(index);
}

void FillStackTraceElement(Thread& thread, Object* element, const JavaFrame& frame) {
  Class* holder = frame.method->holder;
  element_mirror.Of(thread, element) = holder->mirror;
  element_class_name.Of(thread, element) = NameOfClass(thread, holder);
  element_method_name.Of(thread, element) = InternString(thread, frame.method->name->view());
  if (std::string_view file = SourceFileOf(holder); !file.empty()) {
    element_file_name.Of(thread, element) = InternString(thread, file);
  }
  element_line.Of(thread, element) = LineNumberOf(frame);
  if (!holder->is_boot()) element_loader_name.Of(thread, element) = loader_name.Of(thread, holder->loader->object);
  Object* module = ModuleOf(thread, holder);
  if (ModuleRecord* record = module == nullptr ? nullptr : RecordOf(thread, module)) {
    element_module_name.Of(thread, element) = module_name.Of(thread, module);
    element_module_version.Of(thread, element) = record->version.get();
  }
}

ObjectArray* NewStackTrace(Thread& thread, std::span<const JavaFrame> frames) {
  return BuildArray(thread, element_class.Get(thread), frames.size(), [&](size_t i) {
    Object* element = Instantiate(thread, element_class.Get(thread));
    if (element != nullptr) FillStackTraceElement(thread, element, frames[i]);
    return element;
  });
}

std::vector<JavaFrame> CaptureVisibleFrames(Thread& stopped, PinScope& pins, size_t limit) {
  std::vector<JavaFrame> frames;
  WalkStack(stopped, [&](const JavaFrame& frame) {
    if (frames.size() == limit) return false;
    if (!frame.method->is_hidden) frames.push_back({pins.Pin(frame.method), frame.bci});
    return true;
  });
  return frames;
}

}  // namespace coldbrew
