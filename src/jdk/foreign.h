// Calls to and from C through java.lang.foreign. The JDK decides where each value travels, and the VM moves it there.
#pragma once
#include "runtime/call_stubs.h"
#include "runtime/class.h"

namespace coldbrew {

// IsolateHooks::call_foreign.
RawValue CallForeign(Thread& thread, Method* primitive, const Slot* arguments);

// A jdk.internal.foreign.abi.VMStorage, with the Java type of the value in it.
struct ForeignPlace {
  enum class Kind : uint8_t { kInteger, kVector, kX87, kStack, kPlaceholder, kHeapOffset };
  // The indices of placeholders.
  static constexpr int32_t kTarget = 0;
  static constexpr int32_t kReturnBuffer = 1;
  static constexpr int32_t kCapturedState = 2;

  Kind kind;
  BasicType type;
  int32_t index;  // A register's number, or an offset on the stack.

  // Null for rax, in which the call stub always puts a bound on the vector registers used.
  uint64_t* In(MachineArguments& arguments) const;
};

struct ForeignSignature {
  ForeignSignature(Thread& thread, Object* method_type, ObjectArray* argument_places, ObjectArray* result_places);

  // Visits each result register's place in the return buffer, and whether it is a vector register.
  void ForEachBufferedResult(uint8_t* buffer, FunctionRef<void(uint8_t* place, bool is_vector)> visit) const;

  std::vector<ForeignPlace> arguments;
  std::vector<ForeignPlace> results;  // If there are several, they travel through a return buffer.
  BasicType result_type;
};

}  // namespace coldbrew
