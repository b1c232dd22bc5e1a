#include "runtime/boxing.h"

#include "runtime/known.h"

namespace coldbrew {
namespace {

struct BoxClass {
  constexpr BoxClass(const char* name, const char* factory_descriptor)
      : klass(name), value_of(name, "valueOf", factory_descriptor), value(name, "value") {}

  KnownClass klass;
  KnownMethod value_of;
  KnownFieldBase value;
};

// In the order of BasicType.
constinit BoxClass kBoxes[] = {
    {"java/lang/Boolean", "(Z)Ljava/lang/Boolean;"}, {"java/lang/Character", "(C)Ljava/lang/Character;"},
    {"java/lang/Float", "(F)Ljava/lang/Float;"},     {"java/lang/Double", "(D)Ljava/lang/Double;"},
    {"java/lang/Byte", "(B)Ljava/lang/Byte;"},       {"java/lang/Short", "(S)Ljava/lang/Short;"},
    {"java/lang/Integer", "(I)Ljava/lang/Integer;"}, {"java/lang/Long", "(J)Ljava/lang/Long;"},
};

constexpr int kFirstType = static_cast<int>(BasicType::kBoolean);

const BoxClass& BoxOf(BasicType type) { return kBoxes[static_cast<int>(type) - kFirstType]; }

}  // namespace

Object* Box(Thread& thread, BasicType type, RawValue value) {
  if (type == BasicType::kVoid) return nullptr;
  if (type == BasicType::kReference) return FromRaw<Object*>(thread, value);
  // Passed as a long, it fills the one or two slots that the factory reads.
  return BoxOf(type).value_of.Call<Object*>(thread, value);
}

BasicType BoxedType(Thread& thread, const Object* object) {
  for (int i = 0; object != nullptr && i < static_cast<int>(std::size(kBoxes)); ++i) {
    if (object->klass() == kBoxes[i].klass.Get(thread)) return static_cast<BasicType>(kFirstType + i);
  }
  return BasicType::kReference;
}

RawValue Unbox(Thread& thread, const Object* box) {
  BasicType type = BoxedType(thread, box);
  return LoadValue(&box->at<uint8_t>(BoxOf(type).value.Offset(thread)), type);
}

}  // namespace coldbrew
