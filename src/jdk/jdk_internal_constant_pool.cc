#include "classfile/constant_pool.h"
#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

using enum ConstantTag;

template <ConstantTag... Allowed>
bool Check(Thread& thread, Mirror* owner, int32_t index) {
  ConstantPool pool = owner->reflected->constants();
  if (index <= 0 || static_cast<uint32_t>(index) >= pool.count) {
    return thread.Throw(kIllegalArgumentException, "Constant pool index out of bounds");
  }
  if (sizeof...(Allowed) == 0 || ((pool.tag(index) == Allowed) || ...)) return true;
  return thread.Throw(kIllegalArgumentException, "Wrong type at constant pool index");
}

constexpr auto kCheckMember = &Check<kFieldRef, kMethodRef, kInterfaceMethodRef>;

ObjectArray* NewStrings(Thread& thread, std::initializer_list<std::string_view> texts) {
  return BuildArray(thread, thread.isolate().roots().string_class, texts.size(),
                    [&](size_t i) { return NewString(thread, texts.begin()[i]); });
}

template <bool Load>
Class* ClassAt(Thread& thread, Class* from, uint16_t index) {
  return Load ? ResolveClass(thread, from, index)
              : FindLoadedClass(thread, from->loader, from->constants().class_name(index));
}

int32_t GetSize(Thread& /*thread*/, Object* /*self*/, Mirror* owner) {
  return static_cast<int32_t>(owner->reflected->constants().count);
}

template <bool Load>
Mirror* GetClass(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  return Check<kClass>(thread, owner, index) ? MirrorOrNull(ClassAt<Load>(thread, owner->reflected, index)) : nullptr;
}

template <bool Load, auto LookUp, ConstantTag... Allowed>
Object* GetMember(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  if (!Check<Allowed...>(thread, owner, index)) return nullptr;
  MemberRef reference = owner->reflected->constants().member_ref(index);
  Class* klass = ClassAt<Load>(thread, owner->reflected, reference.class_index);
  if (klass == nullptr) return nullptr;
  auto* member = LookUp(klass, reference.name, reference.descriptor);
  if (member == nullptr) return thread.Throw("java/lang/RuntimeException", "Unable to look up member in target class");
  return Reflect(thread, member);
}

int32_t GetClassRefIndex(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  return kCheckMember(thread, owner, index) ? owner->reflected->constants().first_operand(index) : 0;
}

ObjectArray* GetMemberRefInfo(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  if (!kCheckMember(thread, owner, index)) return nullptr;
  ConstantPool pool = owner->reflected->constants();
  MemberRef reference = pool.member_ref(index);
  return NewStrings(thread, {pool.class_name(reference.class_index), reference.name, reference.descriptor});
}

int32_t GetNameAndTypeIndex(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  if (!Check<kFieldRef, kMethodRef, kInterfaceMethodRef, kInvokeDynamic>(thread, owner, index)) return 0;
  return owner->reflected->constants().second_operand(index);
}

ObjectArray* GetNameAndType(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  if (!Check<kNameAndType>(thread, owner, index)) return nullptr;
  auto [name, descriptor] = owner->reflected->constants().name_and_type(index);
  return NewStrings(thread, {name, descriptor});
}

template <typename T, ConstantTag Tag, T (ConstantPool::*Read)(uint32_t) const>
T GetNumber(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  return Check<Tag>(thread, owner, index) ? (owner->reflected->constants().*Read)(index) : 0;
}

String* GetString(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  if (!Check<kString>(thread, owner, index)) return nullptr;
  return InternString(thread, owner->reflected->constants().string(index));
}

String* GetUtf8(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  return Check<kUtf8>(thread, owner, index) ? NewString(thread, owner->reflected->constants().utf8(index)) : nullptr;
}

int8_t GetTag(Thread& thread, Object* /*self*/, Mirror* owner, int32_t index) {
  return static_cast<int8_t>(Check<>(thread, owner, index) ? owner->reflected->constants().tag(index) : kInvalid);
}

constexpr Effects kNone = Effects::kNone;
constexpr NativeMethod kMethods[] = {
    Bind<&GetSize>("getSize0", kNone),
    Bind<&GetClass<true>>("getClassAt0", kNone),
    Bind<&GetClass<false>>("getClassAtIfLoaded0"),
    Bind<&GetClassRefIndex>("getClassRefIndexAt0", kNone),
    Bind<&GetMember<true, &LookUpMethod, kMethodRef, kInterfaceMethodRef>>("getMethodAt0", kNone),
    Bind<&GetMember<false, &LookUpMethod, kMethodRef, kInterfaceMethodRef>>("getMethodAtIfLoaded0"),
    Bind<&GetMember<true, &LookUpField, kFieldRef>>("getFieldAt0", kNone),
    Bind<&GetMember<false, &LookUpField, kFieldRef>>("getFieldAtIfLoaded0"),
    Bind<&GetMemberRefInfo>("getMemberRefInfoAt0", kNone),
    Bind<&GetNameAndTypeIndex>("getNameAndTypeRefIndexAt0", kNone),
    Bind<&GetNameAndType>("getNameAndTypeRefInfoAt0", kNone),
    Bind<&GetNumber<int32_t, kInteger, &ConstantPool::int_value>>("getIntAt0", kNone),
    Bind<&GetNumber<int64_t, kLong, &ConstantPool::long_value>>("getLongAt0", kNone),
    Bind<&GetNumber<float, kFloat, &ConstantPool::float_value>>("getFloatAt0", kNone),
    Bind<&GetNumber<double, kDouble, &ConstantPool::double_value>>("getDoubleAt0", kNone),
    Bind<&GetString>("getStringAt0", kNone),
    Bind<&GetUtf8>("getUTF8At0", kNone),
    Bind<&GetTag>("getTagAt0", kNone),
};

}  // namespace

extern const NativeClass kConstantPoolNatives{"jdk/internal/reflect/ConstantPool", kMethods};

}  // namespace coldbrew
