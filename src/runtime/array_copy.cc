// System.arraycopy, with the messages that programs know from HotSpot.
#include "runtime/allocate.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

std::string ElementKind(const Class* array_class) {
  return array_class->shape_kind == ShapeKind::kObjectArray ? "object array" : array_class->component->JavaName();
}

Thrown ThrowBadRange(Thread& thread, Array* source, int32_t source_start, Array* target, int32_t target_start,
                     int32_t count) {
  auto refuse = [&](const char* what, int64_t index, Array* array) {
    return thread.Throw(kArrayIndexOutOfBoundsException, "arraycopy: {} index {} out of bounds for {}[{}]", what, index,
                        ElementKind(array->klass()), array->length);
  };
  if (source_start < 0) return refuse("source", source_start, source);
  if (target_start < 0) return refuse("destination", target_start, target);
  if (count < 0) return thread.Throw(kArrayIndexOutOfBoundsException, "arraycopy: length {} is negative", count);
  int64_t source_end = int64_t{source_start} + count;
  if (source_end > source->length) return refuse("last source", source_end, source);
  return refuse("last destination", int64_t{target_start} + count, target);
}

void CopyCheckingEach(Thread& thread, const ObjectArray& source, int32_t source_start, const ObjectArray& target,
                      int32_t target_start, int32_t count) {
  Class* from = source.klass()->component;
  Class* bound = target.klass()->component;
  for (int32_t i = 0; i < count; ++i) {
    Object* element = source[source_start + i];
    if (element == nullptr || element->klass()->IsSubtypeOf(bound)) {
      target[target_start + i] = element;
    } else if (bound->IsSubtypeOf(from)) {
      thread.Throw(kArrayStoreException,
                   "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
                   "destination array, {}",
                   from->JavaName(), bound->JavaName());
      return;
    } else {
      thread.Throw(kArrayStoreException, "arraycopy: type mismatch: can not copy {}[] into {}[]", from->JavaName(),
                   bound->JavaName());
      return;
    }
  }
}

}  // namespace

void CopyArray(Thread& thread, Object* source, int32_t source_start, Object* target, int32_t target_start,
               int32_t count) {
  if (source == nullptr || target == nullptr) return thread.Throw(kNullPointerException), void();
  Class* from = source->klass();
  Class* to = target->klass();
  if (!from->is_array() || !to->is_array()) {
    thread.Throw(kArrayStoreException, "arraycopy: {} type {} is not an array",
                 from->is_array() ? "destination" : "source", (from->is_array() ? to : from)->JavaName());
    return;
  }
  bool holds_references = from->shape_kind == ShapeKind::kObjectArray;
  if (from != to && !(holds_references && to->shape_kind == ShapeKind::kObjectArray)) {
    thread.Throw(kArrayStoreException, "arraycopy: type mismatch: can not copy {}[] into {}[]", ElementKind(from),
                 ElementKind(to));
    return;
  }
  auto* source_array = static_cast<ObjectArray*>(source);
  auto* target_array = static_cast<ObjectArray*>(target);
  if ((source_start | target_start | count) < 0 || count > source_array->length - source_start ||
      count > target_array->length - target_start) {
    ThrowBadRange(thread, source_array, source_start, target_array, target_start, count);
    return;
  }
  if (!from->IsSubtypeOf(to)) {
    CopyCheckingEach(thread, *source_array, source_start, *target_array, target_start, count);
    return;
  }
  int shift = from->element_shift;
  auto element = [shift](Object* array, size_t index) {
    return &array->at<uint8_t>(ArrayDataOffset(shift) + (index << shift));
  };
  size_t bytes = static_cast<size_t>(count) << shift;
  std::memmove(element(target, target_start), element(source, source_start), bytes);
  if (holds_references) DirtyCards(element(target, target_start), bytes);
}

}  // namespace coldbrew
