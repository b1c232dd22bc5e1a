#include "runtime/allocate.h"

#include "base/check.h"
#include "runtime/class_loading.h"
#include "runtime/exceptions.h"
#include "runtime/isolate.h"
#include "runtime/known.h"

namespace coldbrew {
namespace {

constinit KnownMethod kRegisterFinalizer{"java/lang/ref/Finalizer", "register"};

// The limit that HotSpot has, and that the class library's growth policies stay below.
constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

Object* RegisterIfFinalizable(Thread& thread, Object* object) {
  if (object->klass()->has_finalizer) [[unlikely]] {
    kRegisterFinalizer.Call(thread, object);
    if (thread.has_exception()) return nullptr;
  }
  return object;
}

}  // namespace

HeapObject* AllocateSlow(Thread& thread, size_t bytes) {
  Isolate& isolate = thread.isolate();
  thread.Poll();
  HeapObject* memory = isolate.heap().TryAllocate(thread.buffer, bytes);
  if (memory == nullptr) memory = isolate.CollectAndAllocate(thread, bytes);
  if (memory == nullptr) return ThrowOutOfMemory(thread);
  return memory;
}

Object* AllocateObject(Thread& thread, Class* klass) {
  auto* object = static_cast<Object*>(AllocateRaw(thread, klass->instance_size));
  if (object == nullptr) return nullptr;
  object->class_word = Compress(klass);
  return RegisterIfFinalizable(thread, object);
}

Object* Instantiate(Thread& thread, Class* klass) {
  if (klass->is_abstract() || klass->is_interface()) return thread.Throw(kInstantiationError, "{}", klass->JavaName());
  if (klass->shape_kind == ShapeKind::kMirror) return thread.Throw(kIllegalAccessError, "{}", klass->JavaName());
  return Initialize(thread, klass) ? AllocateObject(thread, klass) : nullptr;
}

Array* AllocateArray(Thread& thread, Class* array_class, int32_t length) {
  if (length < 0) return thread.Throw(kNegativeArraySizeException, "{}", length);
  if (length > kMaxArrayLength) return thread.Throw(kOutOfMemoryError, "Requested array size exceeds VM limit");
  auto* array = static_cast<Array*>(AllocateRaw(thread, ArraySize(array_class->element_shift, length)));
  if (array == nullptr) return nullptr;
  array->class_word = Compress(array_class);
  array->length = length;
  return array;
}

Array* AllocateMultiArray(Thread& thread, Class* array_class, std::span<const int32_t> lengths) {
  for (int32_t length : lengths) {
    if (length < 0) return thread.Throw(kNegativeArraySizeException, "{}", length);
  }
  Array* array = AllocateArray(thread, array_class, lengths[0]);
  if (array == nullptr || lengths.size() == 1) return array;
  for (int32_t i = 0; i < lengths[0]; ++i) {
    Array* row = AllocateMultiArray(thread, array_class->component, lengths.subspan(1));
    if (row == nullptr) return nullptr;
    (*static_cast<ObjectArray*>(array))[i] = row;
  }
  return array;
}

Array* NewPrimitiveArray(Thread& thread, BasicType type, int32_t length) {
  return AllocateArray(thread, PrimitiveClass(thread, type)->array_class, length);
}

ObjectArray* NewObjectArray(Thread& thread, Class* component, int32_t length) {
  Class* array_class = ArrayClassOf(thread, component);
  return array_class == nullptr ? nullptr : static_cast<ObjectArray*>(AllocateArray(thread, array_class, length));
}

ByteArray* NewByteArray(Thread& thread, ByteSpan contents) {
  auto length = static_cast<int32_t>(contents.size());
  auto* array = static_cast<ByteArray*>(NewPrimitiveArray(thread, BasicType::kByte, length));
  if (array != nullptr) std::ranges::copy(contents, array->begin());
  return array;
}

Object* Clone(Thread& thread, Object* object) {
  Class* klass = object->klass();
  if (!klass->is_cloneable || klass->is_reference()) {
    return thread.Throw(kCloneNotSupportedException, "{}", klass->JavaName());
  }
  size_t size = SizeOf(object);
  auto* copy = static_cast<Object*>(AllocateRaw(thread, size));
  if (copy == nullptr) return nullptr;
  // The copy is young, so it needs no barrier.
  copy->class_word = object->class_word;
  std::memcpy(&copy->at<uint8_t>(kHeaderSize), &object->at<uint8_t>(kHeaderSize), size - kHeaderSize);
  return RegisterIfFinalizable(thread, copy);
}

Meta* AllocateMeta(Thread& thread, uint32_t layout, size_t bytes) {
  auto* meta = static_cast<Meta*>(thread.isolate().heap().TryAllocateMetadata(bytes));
  if (meta == nullptr) Fatal("classes and their metadata fill all {} MB", (kMetadataEnd - kImageHeapStart) / kMiB);
  meta->class_word = layout;
  meta->status = static_cast<uint32_t>(bytes);
  return meta;
}

}  // namespace coldbrew
