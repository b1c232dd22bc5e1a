#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "runtime/boxing.h"

namespace coldbrew {
namespace {

using enum Effects;
using enum BasicType;

bool CheckArray(Thread& thread, Object* object) {
  if (!RequireNonNull(thread, object)) return false;
  if (!object->klass()->is_array()) return thread.Throw(kIllegalArgumentException, "Argument is not an array");
  return true;
}

BasicType ElementType(Array* array) { return array->klass()->component->primitive_type; }

void* ElementAddress(Thread& thread, Array* array, int32_t index) {
  if (index < 0 || index >= array->length) return thread.Throw(kArrayIndexOutOfBoundsException);
  int shift = array->klass()->element_shift;
  return &array->at<uint8_t>(ArrayDataOffset(shift) + (static_cast<size_t>(index) << shift));
}

Thrown ThrowMismatch(Thread& thread) { return thread.Throw(kIllegalArgumentException, "argument type mismatch"); }

bool CheckPrimitiveArray(Thread& thread, Array* array) {
  if (!CheckArray(thread, array)) return false;
  if (ElementType(array) != kReference) return true;
  return thread.Throw(kIllegalArgumentException, "Argument is not an array of primitive type");
}

int32_t GetLength(Thread& thread, Array* array) { return CheckArray(thread, array) ? array->length : 0; }

Object* Get(Thread& thread, Array* array, int32_t index) {
  void* element = CheckArray(thread, array) ? ElementAddress(thread, array, index) : nullptr;
  return element == nullptr ? nullptr : Box(thread, ElementType(array), LoadValue(element, ElementType(array)));
}

template <typename T, BasicType Type>
T GetPrimitive(Thread& thread, Array* array, int32_t index) {
  void* element = CheckPrimitiveArray(thread, array) ? ElementAddress(thread, array, index) : nullptr;
  if (element == nullptr) return {};
  RawValue value = LoadValue(element, ElementType(array));
  if (!Widen(ElementType(array), Type, &value)) return ThrowMismatch(thread);
  return FromRaw<T>(thread, value);
}

void StoreWidened(Thread& thread, Array* array, int32_t index, BasicType type, RawValue value) {
  void* element = ElementAddress(thread, array, index);
  if (element == nullptr) return;
  if (Widen(type, ElementType(array), &value)) {
    StoreValue(element, ElementType(array), value);
  } else {
    ThrowMismatch(thread);
  }
}

void Set(Thread& thread, Array* array, int32_t index, Object* value) {
  if (!CheckArray(thread, array)) return;
  if (ElementType(array) != kReference) {
    if (value == nullptr) return void(thread.Throw(kIllegalArgumentException));
    BasicType type = BoxedType(thread, value);
    return StoreWidened(thread, array, index, type, type == kReference ? 0 : Unbox(thread, value));
  }
  void* element = ElementAddress(thread, array, index);
  if (element == nullptr) return;
  if (value != nullptr && !value->klass()->IsSubtypeOf(array->klass()->component)) {
    return void(thread.Throw(kIllegalArgumentException, "array element type mismatch"));
  }
  StoreValue(element, kReference, Compress(value));
}

template <typename T, BasicType Type>
void SetPrimitive(Thread& thread, Array* array, int32_t index, T value) {
  if (CheckPrimitiveArray(thread, array)) StoreWidened(thread, array, index, Type, ToRaw(value));
}

Class* ArrayClassWith(Thread& thread, Class* component, int32_t dimensions) {
  constexpr size_t kMaxDimensions = 255;
  if (component->primitive_type == kVoid ||
      component->name->view().find_first_not_of('[') + dimensions > kMaxDimensions) {
    return thread.Throw(kIllegalArgumentException);
  }
  for (int32_t i = 0; i < dimensions && component != nullptr; ++i) component = ArrayClassOf(thread, component);
  return component;
}

Array* NewArray(Thread& thread, Mirror* component, int32_t length) {
  if (!RequireNonNull(thread, component)) return nullptr;
  if (length < 0) return thread.Throw(kNegativeArraySizeException, "{}", length);
  Class* array_class = component->reflected->array_class;
  if (array_class == nullptr) array_class = ArrayClassWith(thread, component->reflected, 1);
  return array_class == nullptr ? nullptr : AllocateArray(thread, array_class, length);
}

Array* NewMultiArray(Thread& thread, Mirror* component, IntArray* lengths) {
  if (!RequireNonNull(thread, component, lengths)) return nullptr;
  if (lengths->length == 0) return thread.Throw(kIllegalArgumentException, "Wrong number of dimensions");
  Class* array_class = ArrayClassWith(thread, component->reflected, lengths->length);
  return array_class == nullptr ? nullptr : AllocateMultiArray(thread, array_class, lengths->span());
}

constexpr NativeMethod kMethods[] = {
    Bind<&GetLength>("getLength", kNone),
    Bind<&NewArray>("newArray", kNone),
    Bind<&NewMultiArray>("multiNewArray", kNone),
    Bind<&Get>("get", kHeap),
    Bind<&GetPrimitive<bool, kBoolean>>("getBoolean", kHeap),
    Bind<&GetPrimitive<int8_t, kByte>>("getByte", kHeap),
    Bind<&GetPrimitive<char16_t, kChar>>("getChar", kHeap),
    Bind<&GetPrimitive<int16_t, kShort>>("getShort", kHeap),
    Bind<&GetPrimitive<int32_t, kInt>>("getInt", kHeap),
    Bind<&GetPrimitive<int64_t, kLong>>("getLong", kHeap),
    Bind<&GetPrimitive<float, kFloat>>("getFloat", kHeap),
    Bind<&GetPrimitive<double, kDouble>>("getDouble", kHeap),
    Bind<&Set>("set", kHeap),
    Bind<&SetPrimitive<bool, kBoolean>>("setBoolean", kHeap),
    Bind<&SetPrimitive<int8_t, kByte>>("setByte", kHeap),
    Bind<&SetPrimitive<char16_t, kChar>>("setChar", kHeap),
    Bind<&SetPrimitive<int16_t, kShort>>("setShort", kHeap),
    Bind<&SetPrimitive<int32_t, kInt>>("setInt", kHeap),
    Bind<&SetPrimitive<int64_t, kLong>>("setLong", kHeap),
    Bind<&SetPrimitive<float, kFloat>>("setFloat", kHeap),
    Bind<&SetPrimitive<double, kDouble>>("setDouble", kHeap),
};

}  // namespace

extern const NativeClass kArrayNatives{"java/lang/reflect/Array", kMethods};

}  // namespace coldbrew
