// What each instruction and native call reads and writes, and whether the running transaction may.
#include "aot/recorder.h"
#include "aot/recorder_rules.h"
#include "classfile/opcodes.h"
#include "image/refresh.h"
#include "runtime/allocate.h"
#include "runtime/class_loading.h"
#include "runtime/isolate.h"
#include "runtime/java_string.h"
#include "runtime/known.h"
#include "runtime/native.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

constinit KnownField<Object*> kProperties{"java/lang/System", "props"};
constinit KnownMethod kGetProperty{"java/util/Properties", "getProperty", "(Ljava/lang/String;)Ljava/lang/String;"};

bool Is(const Method* method, std::string_view holder, std::string_view name) {
  return method->name->view() == name && method->holder->name->view() == holder;
}

bool IsSharedSecret(const Field* field) { return field->holder->name->view() == "jdk/internal/access/SharedSecrets"; }

}  // namespace

void Recorder::OnEnter(Thread& /*thread*/, InterpreterFrame& frame) {
  frame.is_trusted = in_boot() || IsTrustedFrame(frame);
  if (frame.method->holder->is_boot() && !is_aborting_) NoteEntry(frame);
  // A denial takes effect at the next instruction.
  thread_.pending_exception = 0;
}

// The trusted methods whose answers matter to their callers.
void Recorder::NoteEntry(InterpreterFrame& frame) {
  const Method* method = frame.method;
  bool for_program = !in_boot() && (frame.caller == nullptr || !frame.caller->is_trusted);
  bool reads_saved = Is(method, "jdk/internal/misc/VM", "getSavedProperty");
  if (reads_saved || Is(method, "java/lang/System", "getProperty")) {
    auto* name = thread_.Decode<String>(frame.locals[0]);
    if (name == nullptr) return;
    if (loader_ != nullptr && IsPatchedProperty(ToUtf8(name))) {
      Deny("it reads the property " + ToUtf8(name));
    } else if (for_program && !reads_saved) {
      AddGuard({{.kind = Guard::Kind::kProperty},
                name,
                kGetProperty.Call<String*>(thread_, kProperties.Static(thread_), name)});
    } else {
      boot_properties_.insert(ToUtf8(name));
    }
  } else if (in_boot() && Is(method, "java/util/Properties", "getProperty")) {
    boot_properties_.insert(ToUtf8(thread_.Decode<String>(frame.locals[1])));
  } else if (Is(method, "java/lang/Class", "getEnumConstantsShared") ||
             Is(method, "java/lang/Class", "enumConstantDirectory")) {
    Class* type = thread_.Decode<Mirror>(frame.locals[0])->reflected;
    // Their caches would hide this use of the enum.
    frame.is_trusted = !for_program;
    if (!type->is_initialized() && GroupOf(type) != nullptr) Use(type);
    frame.is_trusted = true;
  } else if (for_program && Is(method, "java/lang/ref/Reference", "<init>") && !running_.empty() &&
             !running_.back()->members.empty() && !running_.back()->members[0]->loader->is_privileged) {
    Deny("it makes a reference, which an image would never clear");
  }
}

bool Recorder::BeforeInstruction(Thread& /*thread*/, InterpreterFrame& frame) {
  if (in_boot()) return true;
  if (!frame.is_trusted) {
    if (is_aborting_) return Deny({});
    if (budget_.steps-- == 0) return Deny("it takes too long");
    if (uint64_t{thread_.buffer.top - allocation_start_} * kObjectAlignment > budget_.bytes)
      return Deny("it allocates too much");
  }
  Opcode opcode{*frame.pc};
  if (IsBetween(opcode, Opcode::kGetstatic, Opcode::kPutfield)) return CheckField(frame);
  return opcode > Opcode::kSastore || frame.is_trusted || CheckElement(frame);
}

void Recorder::NoteImmutable(Object* array) {
  if (array != nullptr && array->shape()->is_array()) immutable_arrays_.insert(Compress(array));
}

bool Recorder::CheckField(InterpreterFrame& frame) {
  Field* field = ResolveField(thread_, frame.method, LoadBigEndian16(frame.pc + 1), *frame.pc);
  if (field == nullptr || (field->is_static() && !coldbrew::Initialize(thread_, field->holder))) return false;
  Opcode opcode{*frame.pc};
  Act act = opcode == Opcode::kPutfield || opcode == Opcode::kPutstatic ? Act::kWrite : Act::kRead;
  Object* object = field->is_static()
                       ? field->holder->mirror.get()
                       : thread_.Decode(frame.sp[-1 - (act == Act::kWrite ? SlotCount(field->type) : 0)]);
  if (object == nullptr) return true;
  auto name = [field] { return fmt::format("{}.{}", field->holder->JavaName(), field->name->view()); };
  if (field->is_patched && !IsHarmless(field) && !(frame.is_trusted && field->holder.get() == frame.method->holder)) {
    return Deny("it uses " + name() + ", which differs from run to run");
  }
  if (field->holder->is_boot() && !field->is_static() && forbidden_.contains(Compress(object))) {
    return Deny("it looks at where the program lies");
  }
  if (frame.is_trusted) return true;
  if (act == Act::kRead && field->type == BasicType::kReference && HoldsImmutableArray(field)) {
    NoteImmutable(object->at<Ref<Object>>(field->offset));
  }
  if (act == Act::kRead && field->is_final() && !field->is_static()) return true;
  if (field->is_static() ? IsOwn(GroupOf(field->holder)) : IsOwn(object)) return true;
  if ((act == Act::kRead && field->is_final()) || IsHarmless(field)) return true;
  if (IsSharedSecret(field)) {
    if (act == Act::kWrite) running_.back()->shared_secrets.push_back(&object->at<Ref<Object>>(field->offset));
    return true;
  }
  if (act == Act::kWrite) return Deny("it writes " + name());
  return CheckMemory(act, object, field->offset, SizeOf(field->type), field->type);
}

bool Recorder::CheckElement(InterpreterFrame& frame) {
  Opcode opcode{*frame.pc};
  bool writes = opcode >= Opcode::kIastore;
  int value_slots = opcode == Opcode::kLastore || opcode == Opcode::kDastore ? 2 : 1;
  const Slot* operands = frame.sp - 2 - (writes ? value_slots : 0);
  return CheckElements(writes ? Act::kWrite : Act::kRead, thread_.Decode(operands[0]),
                       static_cast<int32_t>(operands[1]), 1);
}

// What is out of range is left for the operation itself to refuse.
bool Recorder::CheckElements(Act act, Object* array, int64_t start, int64_t count) {
  if (array == nullptr || !array->shape()->is_array()) return true;
  if (start < 0 || count <= 0 || start + count > static_cast<Array*>(array)->length) return true;
  int shift = array->shape()->element_shift;
  return CheckMemory(act, array, ArrayDataOffset(shift) + (start << shift), count << shift,
                     array->klass()->component->primitive_type);
}

bool Recorder::CheckMemory(Act act, Object* object, uint64_t offset, uint64_t bytes, BasicType type) {
  if (object == nullptr || offset + bytes > SizeOf(object)) return Deny("it uses native memory");
  bool is_static = object->shape()->shape_kind == ShapeKind::kMirror && offset >= object->shape()->instance_size;
  if (is_static ? IsOwn(GroupOf(static_cast<Mirror*>(object)->reflected)) : IsOwn(object)) return true;
  if (act == Act::kWrite) return Deny("it changes a " + object->klass()->SourceName() + " that it did not make");
  if (forbidden_.contains(Compress(object))) return Deny("it looks at where the program lies");
  bool is_immutable = immutable_arrays_.contains(Compress(object));
  if (is_immutable && type != BasicType::kReference) return true;
  for (uint64_t end = offset + bytes; offset < end && !is_aborting_;) {
    Guard guard{.offset = static_cast<uint32_t>(offset)};
    Object* expected = nullptr;
    if (type == BasicType::kReference) {
      guard.kind = Guard::Kind::kReference;
      guard.size = sizeof(Ref<Object>);
      expected = object->at<Ref<Object>>(offset);
    } else {
      guard.size = static_cast<uint16_t>(std::min<uint64_t>(end - offset, sizeof guard.bits));
      std::memcpy(&guard.bits, &object->at<uint8_t>(offset), guard.size);
    }
    offset += guard.size;
    // The rows of a constant table are constant, but an array kept in an immutable list is anyone's.
    if (!is_immutable) AddGuard({guard, object, expected});
    if (is_immutable && object->klass()->component->is_array()) NoteImmutable(expected);
  }
  return !is_aborting_;
}

bool Recorder::CheckHeapNative(Method* method, const Slot* arguments) {
  std::string_view holder = method->holder->name->view();
  std::string_view name = method->name->view();
  auto object = [&](int slot) { return thread_.Decode(arguments[slot]); };
  auto number = [&](int slot) { return static_cast<int32_t>(arguments[slot]); };
  auto wide = [&](int slot) { return LoadUnaligned<uint64_t>(arguments + slot); };
  Act act = name.starts_with("get") ? Act::kRead : Act::kWrite;
  if (name == "arraycopy") {
    return CheckElements(Act::kRead, object(0), number(1), number(4)) &&
           CheckElements(Act::kWrite, object(2), number(3), number(4));
  }
  if (holder == "java/lang/reflect/Array") return CheckElements(act, object(0), number(1), 1);
  if (name == "refersTo0") return CheckMemory(Act::kRead, object(0), kReferentOffset, 4, BasicType::kReference);
  if (name == "clone") {
    Object* original = object(0);
    if (original->shape()->is_array())
      return CheckElements(Act::kRead, original, 0, static_cast<Array*>(original)->length);
    for (Class* klass = original->klass(); klass != nullptr; klass = klass->super) {
      for (Field* field : *klass->fields) {
        if (field->is_static() || field->is_final() || IsHarmless(field)) continue;
        if (!CheckMemory(Act::kRead, original, field->offset, SizeOf(field->type), field->type)) return false;
      }
    }
    return true;
  }
  if (holder != "jdk/internal/misc/Unsafe") return CheckMemory(Act::kWrite, object(0), 0, 0, BasicType::kByte);
  if (name == "setMemory0") return CheckMemory(Act::kWrite, object(1), wide(2), wide(4), BasicType::kByte);
  if (name.starts_with("copy")) {
    return CheckMemory(Act::kRead, object(1), wide(2), wide(7), BasicType::kByte) &&
           CheckMemory(Act::kWrite, object(4), wide(5), wide(7), BasicType::kByte);
  }
  return CheckMemory(act, object(1), wide(2), act == Act::kRead ? SizeOf(method->return_type) : 0, method->return_type);
}

RawValue Recorder::CallOutsideNative(Method* method, const Slot* arguments, FunctionRef<RawValue()> call) {
  if (IsDeferrable(method)) {
    Append(thread_, thread_.isolate().roots().deferred_natives, method);
    return 0;
  }
  if (method->holder->name->view() == "java/lang/Thread" && method->name->view().starts_with("current")) {
    if (!IsTrusted()) AddGuard({{.kind = Guard::Kind::kThread}, thread_.Decode(thread_.java_thread), nullptr});
    return call();
  }
  if (loader_ == nullptr) {
    if (RunsAtBoot(method)) return call();
    StandIn answer = StandInAtBoot(method, thread_.frame->method);
    if (answer != StandIn::kNone) return answer == StandIn::kZero ? 0 : arguments[method->argument_slots - 1];
  }
  return Deny("it calls " + method->FullName());
}

RawValue Recorder::CallNative(Thread& /*thread*/, Method* method, const Slot* arguments, FunctionRef<RawValue()> call) {
  Effects effects = method->builtin == 0 ? Effects::kOutside : BuiltinOf(thread_.isolate(), method).effects;
  if (effects == Effects::kOutside) return CallOutsideNative(method, arguments, call);
  std::string_view name = method->name->view();
  if (name == "desiredAssertionStatus0") {
    RawValue enabled = call();
    auto* mirror = thread_.Decode<Mirror>(arguments[0]);
    if (mirror->reflected->loader->is_privileged) {
      (enabled != 0 ? asserting_ : not_asserting_).push_back(mirror->reflected);
    } else {
      AddGuard({{.bits = enabled, .kind = Guard::Kind::kAssertions}, mirror, nullptr});
    }
    return enabled;
  }
  if (IsTrusted()) return call();
  if (name == "fillInStackTrace") return Deny("it makes an exception, whose stack trace would be the build's");
  // These change the VM in ways that an abort could not take back.
  if (name.starts_with("defineClass") || name.starts_with("findLoadedClass") ||
      method->holder->name->view() == "java/lang/Module" ||
      method->holder->name->view() == "java/lang/Thread$ThreadIdentifiers") {
    return Deny("it calls " + method->FullName());
  }
  return effects == Effects::kNone || CheckHeapNative(method, arguments) ? call() : 0;
}

}  // namespace coldbrew
