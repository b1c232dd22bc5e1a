// The exceptions that bytecodes throw, worded once for the interpreter, compiled code and natives.
#pragma once
#include "runtime/class.h"
#include "runtime/thread.h"
#include "runtime/throwables.h"

namespace coldbrew {

Thrown ThrowIndexOutOfBounds(Thread& thread, int32_t index, int32_t length);
Thrown ThrowDivisionByZero(Thread& thread);
Thrown ThrowClassCast(Thread& thread, Class* from, Class* to);
Thrown ThrowArrayStore(Thread& thread, Class* value);
Thrown ThrowNotImplemented(Thread& thread, Class* receiver, Class* interface);
Thrown ThrowOutOfMemory(Thread& thread);

// Whether the pending exception is an instance of the named boot class.
bool PendingExceptionIs(Thread& thread, const char* type);
// The class and message of a throwable and its causes, read without running Java code.
std::string DescribeThrowable(Thread& thread, Object* throwable);

}  // namespace coldbrew
