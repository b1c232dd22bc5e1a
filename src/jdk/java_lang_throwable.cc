// Throwable, NullPointerException and StackTraceElement.
//
// A backtrace is an Object[] of the frames' classes, followed by a char[] of Position values. That array has one
// more element, which is non-zero if a hidden frame was left out above the first.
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

struct Position {
  uint16_t method_slot;
  uint16_t bci;
};
constexpr int32_t kCharsPerPosition = sizeof(Position) / sizeof(char16_t);

CharArray* PositionsOf(ObjectArray* backtrace) {
  return static_cast<CharArray*>((*backtrace)[backtrace->length - 1].get());
}

JavaFrame FrameAt(ObjectArray* backtrace, int32_t depth) {
  auto [slot, bci] = reinterpret_cast<Position*>(PositionsOf(backtrace)->begin())[depth];
  Class* holder = static_cast<Mirror*>((*backtrace)[depth].get())->reflected;
  return {(*holder->methods.get())[slot],
          bci == static_cast<uint16_t>(JavaFrame::kNativeBci) ? JavaFrame::kNativeBci : bci};
}

Object* FillInStackTrace(Thread& thread, Object* self, int32_t /*unused*/) {
  [[clang::uninitialized]] uint32_t mirrors[kMaxStackTraceDepth];
  [[clang::uninitialized]] Position positions[kMaxStackTraceDepth];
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
    mirrors[depth] = method->holder->mirror.bits();
    positions[depth] = {method->slot, static_cast<uint16_t>(frame.bci)};
    return ++depth < static_cast<int32_t>(kMaxStackTraceDepth);
  });

  auto* position_array =
      static_cast<CharArray*>(NewPrimitiveArray(thread, BasicType::kChar, depth * kCharsPerPosition + 1));
  ObjectArray* backtrace =
      position_array == nullptr ? nullptr : NewObjectArray(thread, thread.isolate().roots().object_class, depth + 1);
  if (backtrace == nullptr) {
    thread.TakeException();  // An exception without a trace tells more than a lack of memory for one.
    return self;
  }
  std::memcpy(position_array->begin(), positions, depth * sizeof(Position));
  position_array->span().back() = top_is_hidden ? 1 : 0;
  // Mirrors are never young, so these stores need no barrier.
  std::copy_n(mirrors, depth, reinterpret_cast<uint32_t*>(backtrace->begin()));
  (*backtrace)[depth] = position_array;
  throwable_backtrace.Of(thread, self) = backtrace;
  throwable_depth.Of(thread, self) = depth;
  return self;
}

constexpr NativeMethod kThrowableMethods[] = {
    Bind<&FillInStackTrace>("fillInStackTrace", kNone, "(I)Ljava/lang/Throwable;"),
};

String* GetExtendedMessage(Thread& thread, Object* self) {
  ObjectArray* backtrace = throwable_backtrace.Of(thread, self);
  if (backtrace == nullptr || backtrace->length == 1 || PositionsOf(backtrace)->span().back() != 0) {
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
