#include "jit/entry_points.h"

#include <cmath>

#include "compiler/runtime_entries.h"
#include "interpreter/interpreter.h"
#include "jit/array_routines.h"
#include "jit/tier_policy.h"
#include "runtime/call_stubs.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/monitor.h"
#include "runtime/resolve.h"

// Makes the compiled frames below visible to stack walks. It must stand in the very function that they call.
#define CB_LEAVE_COMPILED_CODE() CompiledExit exit(thread, __builtin_frame_address(0))

namespace coldbrew {
namespace entries {
namespace {

// Compiled code expects all 64 bits of the register to be set.
using Reference = uint64_t;

template <typename T = Object>
T* NonNull(const Thread& thread, uint32_t reference) {
  return DecompressNonNull<T>(thread.cage, reference);
}

void ThrowNullPointer(Thread& thread) {
  CB_LEAVE_COMPILED_CODE();
  thread.Throw(kNullPointerException);
}

void ThrowBounds(Thread& thread, int32_t index, int32_t length) {
  CB_LEAVE_COMPILED_CODE();
  ThrowIndexOutOfBounds(thread, index, length);
}

void ThrowZeroDivisor(Thread& thread) {
  CB_LEAVE_COMPILED_CODE();
  ThrowDivisionByZero(thread);
}

int32_t StackCheck(Thread& thread) {
  CB_LEAVE_COMPILED_CODE();
  return thread.CheckStack() ? 1 : 0;
}

void Poll(Thread& thread) {
  CB_LEAVE_COMPILED_CODE();
  thread.Poll();
}

void InitializeClass(Thread& thread, uint32_t klass) {
  CB_LEAVE_COMPILED_CODE();
  static_cast<void>(Initialize(thread, NonNull<Class>(thread, klass)));
}

int32_t IsSubtype(Thread& thread, uint32_t klass, uint32_t of) {
  return NonNull<Class>(thread, klass)->IsSubtypeOf(NonNull<Class>(thread, of)) ? 1 : 0;
}

void CheckCast(Thread& thread, uint32_t object, uint32_t klass) {
  if (object == 0 || IsSubtype(thread, NonNull(thread, object)->class_word, klass) != 0) return;
  CB_LEAVE_COMPILED_CODE();
  ThrowClassCast(thread, NonNull(thread, object)->klass(), NonNull<Class>(thread, klass));
}

void CheckArrayStore(Thread& thread, uint32_t array_class, uint32_t value) {
  if (value == 0 || NonNull(thread, value)->klass()->IsSubtypeOf(NonNull<Class>(thread, array_class)->component))
    return;
  CB_LEAVE_COMPILED_CODE();
  ThrowArrayStore(thread, NonNull(thread, value)->klass());
}

Reference SelectInterfaceMethod(Thread& thread, uint32_t klass, uint32_t method) {
  if (Method* target = NonNull<Class>(thread, klass)->Select(NonNull<Method>(thread, method))) return Compress(target);
  CB_LEAVE_COMPILED_CODE();
  return ThrowNotImplemented(thread, NonNull<Class>(thread, klass), NonNull<Method>(thread, method)->holder);
}

Reference NewObject(Thread& thread, uint32_t klass) {
  CB_LEAVE_COMPILED_CODE();
  return Compress(AllocateObject(thread, NonNull<Class>(thread, klass)));
}

Reference NewArray(Thread& thread, uint32_t array_class, int32_t length) {
  CB_LEAVE_COMPILED_CODE();
  return Compress(AllocateArray(thread, NonNull<Class>(thread, array_class), length));
}

Reference NewArrayOf(Thread& thread, uint32_t component, int32_t length) {
  CB_LEAVE_COMPILED_CODE();
  return Compress(NewObjectArray(thread, NonNull<Class>(thread, component), length));
}

Reference NewMultiArray(Thread& thread, uint32_t array_class, const int32_t* lengths, uint32_t count) {
  CB_LEAVE_COMPILED_CODE();
  return Compress(AllocateMultiArray(thread, NonNull<Class>(thread, array_class), {lengths, count}));
}

Reference CloneObject(Thread& thread, uint32_t object) {
  CB_LEAVE_COMPILED_CODE();
  return Compress(Clone(thread, NonNull(thread, object)));
}

int32_t HashObject(Thread& thread, uint32_t object) { return IdentityHash(thread, NonNull(thread, object)); }

void ArrayCopy(Thread& thread, uint32_t source, int32_t source_start, uint32_t target, int32_t target_start,
               int32_t count) {
  if (TryCopy(thread, source, source_start, target, target_start, count)) return;
  CB_LEAVE_COMPILED_CODE();
  CopyArray(thread, thread.Decode(source), source_start, thread.Decode(target), target_start, count);
}

void Lock(Thread& thread, uint32_t object) {
  CB_LEAVE_COMPILED_CODE();
  MonitorEnter(thread, NonNull(thread, object));
}

void Unlock(Thread& thread, uint32_t object) {
  CB_LEAVE_COMPILED_CODE();
  MonitorExit(thread, NonNull(thread, object));
}

Reference LinkCallSite(Thread& thread, uint32_t caller, uint32_t bci) {
  CB_LEAVE_COMPILED_CODE();
  auto* method = NonNull<Method>(thread, caller);
  return Compress(ResolveCallSite(thread, method, method->bytecode() + bci));
}

Reference LoadDynamicConstant(Thread& thread, uint32_t holder, uint32_t index) {
  CB_LEAVE_COMPILED_CODE();
  return Compress(ResolveConstant(thread, NonNull<Class>(thread, holder), static_cast<uint16_t>(index)));
}

float FloatRemainder(float left, float right) { return std::fmod(left, right); }
double DoubleRemainder(double left, double right) { return std::fmod(left, right); }

// Finishes the calling activation in the interpreter. `values` are the slots that the exit's layout lists.
MachineResult SideExit(Thread& thread, const Slot* values) {
  CB_LEAVE_COMPILED_CODE();
  auto offset = static_cast<uint32_t>(CageOffset(exit.record->return_address));
  auto& policy = thread.isolate().Extension<TierPolicy>();
  CodeMap* map = policy.MapAt(offset);
  size_t frame_count = 0;
  size_t slot_count = 0;
  map->DecodeExit(offset, [&](JavaFrame frame, uint32_t operand_count, std::span<const uint16_t> /*places*/) {
    ++frame_count;
    slot_count += frame.method->max_locals + operand_count + 1;
  });
  std::vector<Slot> slots(slot_count);
  std::vector<ResumedFrame> frames(frame_count);
  Slot* next = slots.data();
  map->DecodeExit(offset, [&](JavaFrame frame, uint32_t operand_count, std::span<const uint16_t> places) {
    for (uint16_t place : places) next[place] = *values++;
    Slot* operands = next + frame.method->max_locals;
    frames[--frame_count] = {frame.method,
                             static_cast<uint32_t>(frame.bci),
                             {next, operands},
                             {operands, operand_count},
                             operands[operand_count]};
    next = operands + operand_count + 1;
  });
  policy.OnSideExit(thread, map, frames);
  RawValue result = ResumeInInterpreter(thread, frames);
  if (frames[0].method->return_type == BasicType::kReference) result = static_cast<uint32_t>(result);
  return {result, std::bit_cast<double>(result)};
}

}  // namespace
}  // namespace entries

std::span<const void* const> RuntimeEntryPoints() {
#define CB_ENTRY_ADDRESS(name, kind) reinterpret_cast<const void*>(&entries::name),
  static const void* const kEntryPoints[] = {CB_RUNTIME_ENTRIES(CB_ENTRY_ADDRESS)};
#undef CB_ENTRY_ADDRESS
  return kEntryPoints;
}

}  // namespace coldbrew
