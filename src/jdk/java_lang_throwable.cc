// Throwable, NullPointerException and StackTraceElement.
//
// A backtrace is an Object[] of the frames' Methods, followed by a char[] of their bytecode indices. That array has
// one more element, which is non-zero if a hidden frame was left out above the first.
#include "jdk/native_support.h"
#include "jdk/null_pointer_message.h"
#include "jdk/stack_trace.h"
#include "jdk/stack_walker.h"
#include "options/launch_options.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownField<ObjectArray*> throwable_backtrace("java/lang/Throwable", "backtrace");
constinit KnownField<int32_t> throwable_depth("java/lang/Throwable", "depth");

CharArray* IndicesOf(ObjectArray* backtrace) {
  return static_cast<CharArray*>((*backtrace)[backtrace->length - 1].get());
}

JavaFrame FrameAt(ObjectArray* backtrace, int32_t position) {
  char16_t bci = (*IndicesOf(backtrace))[position];
  return {reinterpret_cast<Method*>((*backtrace)[position].get()),
          bci == static_cast<char16_t>(JavaFrame::kNativeBci) ? JavaFrame::kNativeBci : bci};
}

Object* FillInStackTrace(Thread& thread, Object* self, int32_t /*unused*/) {
  [[clang::uninitialized]] uint32_t methods[kMaxStackTraceDepth];
  [[clang::uninitialized]] char16_t indices[kMaxStackTraceDepth + 1];
  enum class Skipping : uint8_t { kFillers, kConstructors, kNothing } skipping = Skipping::kFillers;
  int32_t depth = 0;
  bool top_is_hidden = false;
  WalkStack(thread, [&](const JavaFrame& frame) {
    Method* method = frame.method;
    if (skipping != Skipping::kNothing && self->klass()->IsSubtypeOf(method->holder)) {
      if (skipping == Skipping::kFillers && method->name->view() == "fillInStackTrace") return true;
      skipping = Skipping::kConstructors;
      if (method->is_constructor()) return true;
    }
    skipping = Skipping::kNothing;
    if (method->is_hidden) {
      top_is_hidden |= depth == 0;
      return true;
    }
    methods[depth] = Compress(method);
    indices[depth] = static_cast<char16_t>(frame.bci);
    return ++depth < static_cast<int32_t>(kMaxStackTraceDepth);
  });
  indices[depth] = top_is_hidden ? 1 : 0;

  auto* index_array = static_cast<CharArray*>(NewPrimitiveArray(thread, BasicType::kChar, depth + 1));
  ObjectArray* backtrace =
      index_array == nullptr ? nullptr : NewObjectArray(thread, thread.isolate().roots().object_class, depth + 1);
  if (backtrace == nullptr) {
    thread.TakeException();  // An exception without a trace tells more than a lack of memory for one.
    return self;
  }
  std::copy_n(indices, depth + 1, index_array->begin());
  // Methods are never young, so these stores need no barrier.
  std::copy_n(methods, depth, reinterpret_cast<uint32_t*>(backtrace->begin()));
  (*backtrace)[depth] = index_array;
  throwable_backtrace.Of(thread, self) = backtrace;
  throwable_depth.Of(thread, self) = depth;
  return self;
}

constexpr NativeMethod kThrowableMethods[] = {
    Bind<&FillInStackTrace>("fillInStackTrace", kNone, "(I)Ljava/lang/Throwable;"),
};

String* GetExtendedMessage(Thread& thread, Object* self) {
  ObjectArray* backtrace = throwable_backtrace.Of(thread, self);
  if (backtrace == nullptr || backtrace->length == 1 || (*IndicesOf(backtrace))[backtrace->length - 1] != 0) {
    return nullptr;
  }
  JavaFrame top = FrameAt(backtrace, 0);
  if (top.bci == JavaFrame::kNativeBci || !thread.isolate().options().helpful_null_pointer_messages) return nullptr;
  std::string message = DescribeNullPointer(top.method, top.bci);
  return message.empty() ? nullptr : NewString(thread, message);
}

constexpr NativeMethod kNullPointerMethods[] = {Bind<&GetExtendedMessage>("getExtendedNPEMessage", kNone)};

void InitElements(Thread& thread, ObjectArray* elements, ObjectArray* backtrace, int32_t depth) {
  if (!RequireNonNull(thread, elements, backtrace)) return;
  depth = std::min({depth, elements->length, backtrace->length - 1});
  for (int32_t i = 0; i < depth && !thread.has_exception(); ++i) {
    FillStackTraceElement(thread, (*elements)[i], FrameAt(backtrace, i));
  }
}

void InitElement(Thread& thread, Object* element, Object* frame_info) {
  FillStackTraceElement(thread, element, FrameOfInfo(thread, frame_info));
}

constexpr NativeMethod kElementMethods[] = {
    Bind<&InitElements>("initStackTraceElements", kNone),
    Bind<&InitElement>("initStackTraceElement", kNone),
};

}  // namespace

extern const NativeClass kThrowableNatives{"java/lang/Throwable", kThrowableMethods};
extern const NativeClass kNullPointerExceptionNatives{"java/lang/NullPointerException", kNullPointerMethods};
extern const NativeClass kStackTraceElementNatives{"java/lang/StackTraceElement", kElementMethods};

}  // namespace coldbrew
