// Arrays, fields, allocation, type checks and monitors.
#pragma once
#include "classfile/constant_pool.h"
#include "interpreter/dispatch.h"
#include "runtime/allocate.h"
#include "runtime/boxing.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/method_profile.h"
#include "runtime/monitor.h"
#include "runtime/resolve.h"

namespace coldbrew::interpreter {

template <typename T>
T* Resolved(uint8_t* cage, const Ref<HeapObject>* resolved, uint16_t index) {
  return Decompress<T>(cage, resolved[index].bits());
}

// For an instruction whose work is a call into the runtime: `kWork` pops and pushes, and may throw.
template <auto kWork>
CB_HANDLER(ViaRuntime) {
  Save(frame, pc, sp);
  sp = kWork(thread, *frame);
  if (thread.has_exception()) [[unlikely]] {
    CB_GO(Unwind);
  }
  CB_NEXT(kOpcodeLengths[*pc]);
}

template <typename Element>
CB_HANDLER(ArrayLoad) {
  if (sp[-2] == 0) [[unlikely]] {
    CB_GO(ThrowNull);
  }
  auto* array = DecompressNonNull<ArrayOf<Element>>(cage, sp[-2]);
  uint32_t index = sp[-1];
  if (index >= static_cast<uint32_t>(array->length)) [[unlikely]] {
    operand = array;
    CB_GO(ThrowBounds);
  }
  sp -= 2;
  Push(sp, +(*array)[index]);
  CB_NEXT(1);
}

inline Slot* StoreCheckedElement(Thread& thread, InterpreterFrame& frame) {
  Slot* sp = frame.sp - 3;
  auto* array = thread.Decode<ObjectArray>(sp[0]);
  Object* value = thread.Decode(sp[2]);
  if (!value->klass()->IsSubtypeOf(array->klass()->component)) return ThrowArrayStore(thread, value->klass());
  (*array)[sp[1]] = value;
  return sp;
}

template <typename Element>
CB_HANDLER(ArrayStore) {
  Slot* base = sp - 2 - kSlotsOf<Element>;
  if (base[0] == 0) [[unlikely]] {
    CB_GO(ThrowNull);
  }
  auto* array = DecompressNonNull<ArrayOf<Element>>(cage, base[0]);
  uint32_t index = base[1];
  if (index >= static_cast<uint32_t>(array->length)) [[unlikely]] {
    operand = array;
    sp = base + 2;
    CB_GO(ThrowBounds);
  }
  if constexpr (std::is_pointer_v<Element>) {
    const Ref<Class>& component = array->klass()->component;
    if (base[2] != 0 && DecompressNonNull<Object>(cage, base[2])->class_word != component.bits() &&
        component->depth != 0) {
      CB_GO(ViaRuntime<StoreCheckedElement>);
    }
    (*array)[index].set_bits(base[2]);
  } else if constexpr (sizeof(Element) == 1) {
    (*array)[index] = base[2] & (array->klass()->component->primitive_type == BasicType::kBoolean ? 1 : 0xFF);
  } else {
    (*array)[index] = Read<Element>(base + 2);
  }
  sp = base;
  CB_NEXT(1);
}

inline CB_HANDLER(ArrayLength) {
  if (sp[-1] == 0) [[unlikely]] {
    CB_GO(ThrowNull);
  }
  sp[-1] = DecompressNonNull<Array>(cage, sp[-1])->length;
  CB_NEXT(1);
}

// The field is the operand.
template <bool kStatic, bool kWrites>
[[gnu::always_inline]] inline CB_HANDLER(AccessField) {
  const auto* field = static_cast<Field*>(operand);
  BasicType type = field->type;
  bool is_word = type == BasicType::kReference || type == BasicType::kInt;
  Slot* value = sp - (!kWrites ? 0 : (is_word ? 1 : SlotCount(type)));
  Slot object = kStatic ? field->holder->mirror.bits() : value[-1];
  if (!kStatic && object == 0) [[unlikely]] {
    CB_GO(ThrowNull);
  }
  uint8_t* address = DecompressNonNull<uint8_t>(cage, object) + field->offset;
  sp = value - (kStatic ? 0 : 1);
  // The machine keeps loads in order, and stores; only a volatile store needs more.
  if constexpr (kWrites) {
    StoreValue(address, type, is_word ? *value : Read<RawValue>(value));
    if (field->is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
  } else if (is_word) [[likely]] {
    Push(sp, LoadUnaligned<Slot>(address));
  } else {
    PushValue(sp, type, LoadValue(address, type));
  }
  CB_NEXT(3);
}

template <bool kStatic, bool kWrites>
[[gnu::noinline]] CB_HANDLER(FieldSlow) {
  Save(frame, pc, sp);
  Field* field = ResolveField(thread, frame->method, Index(pc), *pc);
  if (field == nullptr || (kStatic && !Initialize(thread, field->holder))) CB_GO(Unwind);
  operand = field;
  CB_GO(AccessField<kStatic, kWrites>);
}

template <bool kStatic, bool kWrites>
CB_HANDLER(FieldInstruction) {
  auto* field = Resolved<Field>(cage, resolved, Index(pc));
  if (field == nullptr || field->is_static() != kStatic || (kStatic && !field->holder->is_initialized()) ||
      (kWrites && field->is_final() &&
       (kStatic || field->holder.bits() != frame->method->holder.bits() || !frame->method->is_constructor())))
      [[unlikely]] {
    CB_GO(FieldSlow<kStatic, kWrites>);
  }
  operand = field;
  CB_GO(AccessField<kStatic, kWrites>);
}

inline Class* NamedClass(Thread& thread, const InterpreterFrame& frame) {
  return ResolveClass(thread, frame.method->holder, Index(frame.pc));
}

inline Slot* NewSlow(Thread& thread, InterpreterFrame& frame) {
  Class* klass = NamedClass(thread, frame);
  *frame.sp = Compress(klass == nullptr ? nullptr : Instantiate(thread, klass));
  return frame.sp + 1;
}

inline CB_HANDLER(New) {
  auto* klass = Resolved<Class>(cage, resolved, Index(pc));
  if (klass == nullptr || !klass->is_initialized() || klass->has_finalizer || klass->is_abstract() ||
      klass->shape_kind == ShapeKind::kMirror ||
      thread.buffer.top + (klass->instance_size >> kRefShift) > thread.buffer.end) [[unlikely]] {
    CB_GO(ViaRuntime<NewSlow>);
  }
  Slot object = thread.buffer.top;
  thread.buffer.top += klass->instance_size >> kRefShift;
  DecompressNonNull<Object>(cage, object)->class_word = Compress(klass);
  Push(sp, object);
  CB_NEXT(3);
}

inline Slot* NewPrimitives(Thread& thread, InterpreterFrame& frame) {
  frame.sp[-1] = Compress(NewPrimitiveArray(thread, BasicType{frame.pc[1]}, Read<int32_t>(frame.sp - 1)));
  return frame.sp;
}

inline Slot* NewReferences(Thread& thread, InterpreterFrame& frame) {
  Class* component = NamedClass(thread, frame);
  if (component != nullptr) frame.sp[-1] = Compress(NewObjectArray(thread, component, Read<int32_t>(frame.sp - 1)));
  return frame.sp;
}

inline Slot* NewMultiArray(Thread& thread, InterpreterFrame& frame) {
  Slot* lengths = frame.sp - frame.pc[3];
  if (Class* klass = NamedClass(thread, frame)) {
    *lengths = Compress(AllocateMultiArray(thread, klass, {reinterpret_cast<int32_t*>(lengths), frame.pc[3]}));
  }
  return lengths + 1;
}

template <bool kCasts>
Slot* CheckTypeSlow(Thread& thread, InterpreterFrame& frame) {
  Class* wanted = NamedClass(thread, frame);
  if (wanted == nullptr) return nullptr;
  Class* actual = thread.Decode(frame.sp[-1])->klass();
  bool fits = actual->IsSubtypeOf(wanted);
  if (kCasts && !fits) return ThrowClassCast(thread, actual, wanted);
  if (!kCasts) frame.sp[-1] = fits ? 1 : 0;
  return frame.sp;
}

template <bool kCasts, bool kProfiles>
CB_HANDLER(CheckType) {
  // Null passes a cast, and as a number it is instanceof's answer.
  if (sp[-1] != 0) {
    const Class* actual = DecompressNonNull<Object>(cage, sp[-1])->klass();
    if constexpr (kProfiles) frame->method->profile->CountType(pc - frame->method->bytecode(), Compress(actual));
    const auto* wanted = Resolved<Class>(cage, resolved, Index(pc));
    if (wanted == nullptr || wanted->is_array() || wanted->depth >= Class::kDisplaySize) {
      CB_GO(ViaRuntime<CheckTypeSlow<kCasts>>);
    }
    bool fits = wanted->is_interface() ? actual->FindInterface(wanted) >= 0
                                       : actual->display[wanted->depth].bits() == Compress(wanted);
    if (kCasts && !fits) CB_GO(ViaRuntime<CheckTypeSlow<kCasts>>);
    if (!kCasts) sp[-1] = fits ? 1 : 0;
  }
  CB_NEXT(3);
}

template <void (*kOperation)(Thread&, Object*)>
Slot* UseMonitor(Thread& thread, InterpreterFrame& frame) {
  if (frame.sp[-1] == 0) return thread.Throw(kNullPointerException);
  kOperation(thread, thread.Decode(frame.sp[-1]));
  return frame.sp - 1;
}

inline Slot* LoadConstantSlow(Thread& thread, InterpreterFrame& frame) {
  Opcode opcode{*frame.pc};
  uint16_t index = opcode == Opcode::kLdc ? frame.pc[1] : Index(frame.pc);
  StoreUnaligned(frame.sp, LoadConstant(thread, frame.method->holder, index));
  return frame.sp + (opcode == Opcode::kLdc2W ? 2 : 1);
}

template <int kLength>
CB_HANDLER(LoadNarrowConstant) {
  auto* constant = Resolved<HeapObject>(cage, resolved, kLength == 2 ? pc[1] : Index(pc));
  if (constant == nullptr || constant->is_metadata()) CB_GO(ViaRuntime<LoadConstantSlow>);
  Push(sp, Compress(constant));
  CB_NEXT(kLength);
}

}  // namespace coldbrew::interpreter
