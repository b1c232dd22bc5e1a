#include "runtime/exceptions.h"

#include "base/check.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/modules.h"

namespace coldbrew {
namespace {

constinit KnownField<String*> kMessage{"java/lang/Throwable", "detailMessage"};
constinit KnownField<Object*> kCause{"java/lang/Throwable", "cause"};

// Returns null with another exception pending if that fails.
Object* NewThrowable(Thread& thread, const char* type, const std::string_view* message) {
  thread.pending_exception = 0;
  Class* klass = FindBootClass(thread, type);
  if (klass == nullptr && !thread.has_exception()) Fatal("the JDK has no class {}", type);
  Object* throwable = klass == nullptr ? nullptr : Instantiate(thread, klass);
  if (throwable == nullptr) return nullptr;
  if (message == nullptr) {
    Call(thread, klass->FindMethod("<init>", "()V"), throwable);
  } else if (String* text = NewString(thread, *message)) {
    Call(thread, klass->FindMethod("<init>", "(Ljava/lang/String;)V"), throwable, text);
  }
  return thread.has_exception() ? nullptr : throwable;
}

}  // namespace

Thrown Thread::Throw(const char* type) {
  Object* throwable = NewThrowable(*this, type, nullptr);
  return throwable == nullptr ? Thrown() : Throw(throwable);
}

Thrown Thread::ThrowWithCause(const char* type, std::string_view message, Object* cause) {
  Object* throwable = NewThrowable(*this, type, &message);
  if (throwable == nullptr) return {};
  if (cause != nullptr) kCause.Of(*this, throwable) = cause;
  return Throw(throwable);
}

Thrown ThrowIndexOutOfBounds(Thread& thread, int32_t index, int32_t length) {
  return thread.Throw(kArrayIndexOutOfBoundsException, "Index {} out of bounds for length {}", index, length);
}

Thrown ThrowDivisionByZero(Thread& thread) { return thread.Throw(kArithmeticException, "/ by zero"); }

Thrown ThrowClassCast(Thread& thread, Class* from, Class* to) {
  return thread.Throw(kClassCastException, "class {} cannot be cast to class {} {}", from->JavaName(), to->JavaName(),
                      DescribePlaces(thread, from, to));
}

Thrown ThrowArrayStore(Thread& thread, Class* value) {
  return thread.Throw(kArrayStoreException, "{}", value->JavaName());
}

Thrown ThrowNotImplemented(Thread& thread, Class* receiver, Class* interface) {
  return thread.Throw(kIncompatibleClassChangeError, "Class {} does not implement the requested interface {}",
                      receiver->JavaName(), interface->JavaName());
}

Thrown ThrowOutOfMemory(Thread& thread) {
  Object* spare = thread.isolate().roots().out_of_memory;
  if (spare == nullptr) Fatal("the heap is too small for the JDK to start");
  // A fresh error has a stack trace, and there is room for one when a single large request has failed.
  if (std::exchange(thread.is_out_of_memory, true)) return thread.Throw(spare);
  thread.Throw(kOutOfMemoryError, "Java heap space");
  thread.is_out_of_memory = false;
  return {};
}

bool PendingExceptionIs(Thread& thread, const char* type) {
  for (Class* klass = thread.has_exception() ? thread.exception()->klass() : nullptr; klass != nullptr;
       klass = klass->super) {
    if (klass->name->view() == type && klass->is_boot()) return true;
  }
  return false;
}

std::string DescribeThrowable(Thread& thread, Object* throwable) {
  constexpr int kMaxCauses = 8;
  std::string text;
  for (int depth = 0; throwable != nullptr && depth < kMaxCauses; ++depth) {
    text += (depth == 0 ? "" : "; caused by ") + throwable->klass()->JavaName();
    if (String* message = kMessage.Of(thread, throwable)) text += ": " + ToUtf8(message);
    Object* cause = kCause.Of(thread, throwable);
    throwable = cause == throwable ? nullptr : cause;
  }
  return text;
}

}  // namespace coldbrew
