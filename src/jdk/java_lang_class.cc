#include <optional>

#include "classfile/attributes.h"
#include "jdk/native_support.h"
#include "jdk/reflection.h"
#include "options/launch_options.h"
#include "runtime/access.h"
#include "runtime/exceptions.h"
#include "runtime/resolve.h"

namespace coldbrew {
namespace {

using enum Effects;

constinit KnownClass reflect_field("java/lang/reflect/Field");
constinit KnownClass reflect_method("java/lang/reflect/Method");
constinit KnownClass reflect_constructor("java/lang/reflect/Constructor");
constinit KnownClass constant_pool("jdk/internal/reflect/ConstantPool");
constinit KnownField<Object*> constant_pool_owner("jdk/internal/reflect/ConstantPool", "constantPoolOop");

constexpr const char* kComponent = "java/lang/reflect/RecordComponent";
constinit KnownClass record_component(kComponent);
constinit KnownField<Object*> component_class(kComponent, "clazz");
constinit KnownField<Object*> component_name(kComponent, "name");
constinit KnownField<Object*> component_type(kComponent, "type");
constinit KnownField<Object*> component_accessor(kComponent, "accessor");
constinit KnownField<Object*> component_signature(kComponent, "signature");
constinit KnownField<Object*> component_annotations(kComponent, "annotations");
constinit KnownField<Object*> component_type_annotations(kComponent, "typeAnnotations");

bool HasClassFile(const Class* klass) { return klass->class_file != nullptr; }

ObjectArray* NewClassArray(Thread& thread, const std::vector<Class*>& classes) {
  return BuildArray(thread, thread.isolate().roots().mirror_class, classes.size(),
                    [&](size_t i) { return classes[i]->mirror.get(); });
}

Mirror* ForName(Thread& thread, String* name, bool initialize, Object* loader, Mirror* /*caller*/) {
  if (!RequireNonNull(thread, name)) return nullptr;
  std::string text = ToUtf8(name);
  if (text.contains('/')) return thread.Throw(kClassNotFoundException, "{}", text);
  std::ranges::replace(text, '.', '/');
  if (!(text.starts_with('[') ? IsValidFieldDescriptor(text) : IsValidClassName(text))) {
    return thread.Throw(kClassNotFoundException, "{}", text);
  }
  Class* klass = FindClass(thread, LoaderOf(thread, loader), text);
  if (klass == nullptr || (initialize && !Initialize(thread, klass))) return nullptr;
  return klass->mirror;
}

bool IsInstance(Thread& /*thread*/, Mirror* self, Object* object) {
  return object != nullptr && object->klass()->IsSubtypeOf(self->reflected);
}

bool IsAssignableFrom(Thread& thread, Mirror* self, Mirror* other) {
  if (!RequireNonNull(thread, other)) return false;
  if (self->reflected->is_primitive() || other->reflected->is_primitive()) return self == other;
  return other->reflected->IsSubtypeOf(self->reflected);
}

String* InitClassName(Thread& thread, Mirror* self) { return NameOfClass(thread, self->reflected); }

Mirror* GetSuperclass(Thread& /*thread*/, Mirror* self) {
  Class* klass = self->reflected;
  return klass->is_interface() || klass->is_primitive() ? nullptr : MirrorOrNull(klass->super);
}

ObjectArray* GetInterfaces(Thread& thread, Mirror* self) {
  MetaRefs<Class>* interfaces = self->reflected->interfaces;
  return BuildArray(thread, self->klass(), interfaces == nullptr ? 0 : interfaces->size(),
                    [&](size_t i) { return (*interfaces)[i]->mirror.get(); });
}

ObjectArray* GetEnclosingMethod(Thread& thread, Mirror* self) {
  Class* klass = self->reflected;
  if (!HasClassFile(klass)) return nullptr;
  ConstantPool pool = klass->constants();
  auto attribute = FindAttribute(pool, klass->attributes, "EnclosingMethod");
  if (!attribute) return nullptr;
  Class* outer = ResolveClass(thread, klass, LoadBigEndian16(attribute->data()));
  if (outer == nullptr) return nullptr;
  uint16_t method = LoadBigEndian16(attribute->data() + 2);
  if (method == 0) return NewObjectArrayOf(thread, {outer->mirror, nullptr, nullptr});
  auto [name, descriptor] = pool.name_and_type(method);
  return NewObjectArrayOf(thread, {outer->mirror, NewString(thread, name), NewString(thread, descriptor)});
}

bool Names(Class* from, uint16_t index, Class* klass) {
  return index != 0 &&
         ((from == klass && index == from->this_index) || from->constants().class_name(index) == klass->name->view());
}

// What the InnerClasses attribute of `from` says about `inner`.
std::optional<InnerClassInfo> FindInnerClassInfo(Class* from, Class* inner) {
  std::optional<InnerClassInfo> found;
  if (!HasClassFile(from)) return found;
  ForEachInnerClass(from->constants(), from->attributes, [&](const InnerClassInfo& info) {
    if (!found && Names(from, info.inner_class_index, inner)) found = info;
  });
  return found;
}

bool CheckMembership(Thread& thread, Class* outer, Class* inner) {
  auto info = FindInnerClassInfo(outer, inner);
  if (info && Names(outer, info->outer_class_index, outer)) return true;
  return thread.Throw(kIncompatibleClassChangeError, "{} and {} disagree on InnerClasses attribute", outer->JavaName(),
                      inner->JavaName());
}

Mirror* GetDeclaringClass(Thread& thread, Mirror* self) {
  Class* klass = self->reflected;
  auto info = FindInnerClassInfo(klass, klass);
  if (!info || info->outer_class_index == 0) return nullptr;
  Class* outer = ResolveClass(thread, klass, info->outer_class_index);
  return outer != nullptr && CheckMembership(thread, outer, klass) ? outer->mirror.get() : nullptr;
}

String* GetSimpleBinaryName(Thread& thread, Mirror* self) {
  auto info = FindInnerClassInfo(self->reflected, self->reflected);
  if (!info || info->simple_name_index == 0) return nullptr;
  return InternString(thread, self->reflected->constants().utf8(info->simple_name_index));
}

ObjectArray* GetDeclaredClasses(Thread& thread, Mirror* self) {
  Class* klass = self->reflected;
  std::vector<Class*> members;
  if (HasClassFile(klass)) {
    ForEachInnerClass(klass->constants(), klass->attributes, [&](const InnerClassInfo& info) {
      if (thread.has_exception() || !Names(klass, info.outer_class_index, klass)) return;
      members.push_back(ResolveClass(thread, klass, info.inner_class_index));
    });
  }
  return NewClassArray(thread, members);
}

Mirror* GetPrimitiveClass(Thread& thread, String* name) {
  std::string text = ToUtf8(name);
  for (char letter : std::string_view("ZBCSIJFDV")) {
    if (PrimitiveName(BasicTypeOf(letter)) == text) return PrimitiveClass(thread, BasicTypeOf(letter))->mirror;
  }
  return thread.Throw(kClassNotFoundException, "{}", text);
}

String* GetGenericSignature(Thread& thread, Mirror* self) {
  return AttributeString(thread, self->reflected, self->reflected->attributes, "Signature");
}

template <const std::string_view& Name>
ByteArray* GetAttribute(Thread& thread, Mirror* self) {
  return AttributeBytes(thread, self->reflected, self->reflected->attributes, Name);
}

Object* GetConstantPool(Thread& thread, Mirror* self) {
  if (!HasClassFile(self->reflected)) return nullptr;
  Object* pool = Instantiate(thread, constant_pool.Get(thread));
  if (pool != nullptr) constant_pool_owner.Of(thread, pool) = self;
  return pool;
}

template <typename Member, typename Wanted>
ObjectArray* ReflectMembers(Thread& thread, Class* klass, const Ref<MetaRefs<Member>>& members, bool public_only,
                            const KnownClass& type, Wanted wanted) {
  std::vector<Member*> chosen;
  if (HasClassFile(klass)) {
    if (!LinkClass(thread, klass)) return nullptr;
    for (Member* member : *members.get()) {
      if (wanted(member) && (!public_only || (member->flags & kAccPublic) != 0)) chosen.push_back(member);
    }
  }
  return BuildArray(thread, type.Get(thread), chosen.size(), [&](size_t i) { return Reflect(thread, chosen[i]); });
}

ObjectArray* GetDeclaredFields(Thread& thread, Mirror* self, bool public_only) {
  return ReflectMembers(thread, self->reflected, self->reflected->fields, public_only, reflect_field,
                        [](Field* field) { return !field->is_injected; });
}

ObjectArray* GetDeclaredMethods(Thread& thread, Mirror* self, bool public_only) {
  return ReflectMembers(thread, self->reflected, self->reflected->methods, public_only, reflect_method,
                        [](Method* method) { return !method->name->view().starts_with('<'); });
}

ObjectArray* GetDeclaredConstructors(Thread& thread, Mirror* self, bool public_only) {
  return ReflectMembers(thread, self->reflected, self->reflected->methods, public_only, reflect_constructor,
                        [](Method* method) { return method->is_constructor(); });
}

Object* ReflectComponent(Thread& thread, Class* klass, const RecordComponentInfo& info) {
  std::string_view name = klass->constants().utf8(info.name_index);
  std::string_view descriptor = klass->constants().utf8(info.descriptor_index);
  Class* type = LoadClassOfDescriptor(thread, klass->loader, descriptor);
  Object* component = type == nullptr ? nullptr : Instantiate(thread, record_component.Get(thread));
  if (component == nullptr) return nullptr;
  component_class.Of(thread, component) = klass->mirror;
  component_type.Of(thread, component) = type->mirror;
  component_name.Of(thread, component) = InternString(thread, name);
  if (Method* accessor = klass->FindMethod(name, "()" + std::string(descriptor))) {
    component_accessor.Of(thread, component) = Reflect(thread, accessor);
  }
  uint32_t table = info.attributes_offset;
  component_signature.Of(thread, component) = AttributeString(thread, klass, table, "Signature");
  component_annotations.Of(thread, component) = AttributeBytes(thread, klass, table, kAnnotations);
  component_type_annotations.Of(thread, component) = AttributeBytes(thread, klass, table, kTypeAnnotations);
  return component;
}

ObjectArray* GetRecordComponents(Thread& thread, Mirror* self) {
  Class* klass = self->reflected;
  std::vector<RecordComponentInfo> components;
  if (!HasClassFile(klass) || !ForEachRecordComponent(klass->constants(), klass->attributes,
                                                      [&](const auto& info) { components.push_back(info); })) {
    return nullptr;
  }
  return BuildArray(thread, record_component.Get(thread), components.size(),
                    [&](size_t i) { return ReflectComponent(thread, klass, components[i]); });
}

bool IsRecord(Thread& /*thread*/, Mirror* self) { return self->reflected->is_record; }
bool IsHidden(Thread& /*thread*/, Mirror* self) { return self->reflected->is_hidden; }

bool DesiredAssertionStatus(Thread& thread, Mirror* mirror) {
  return thread.isolate().options().AreAssertionsEnabled(mirror->reflected->name->view(), mirror->reflected->is_boot());
}

Mirror* GetNestHost(Thread& thread, Mirror* self) { return MirrorOrNull(NestHostOf(thread, self->reflected)); }

// Adds the classes of a list attribute that can be loaded. Returns whether the attribute is there.
bool AddListedClasses(Thread& thread, Class* klass, std::string_view attribute, std::vector<Class*>& classes) {
  if (!HasClassFile(klass)) return false;
  auto list = FindIndexListAttribute(klass->constants(), klass->attributes, attribute);
  for (size_t i = 0; list && i < list->size() && !thread.has_exception(); ++i) {
    Class* listed = ResolveClass(thread, klass, (*list)[i]);
    if (listed != nullptr && !listed->is_array()) classes.push_back(listed);
    if (listed == nullptr && !PendingExceptionIs(thread, "java/lang/VirtualMachineError")) thread.TakeException();
  }
  return list.has_value();
}

ObjectArray* GetNestMembers(Thread& thread, Mirror* self) {
  Class* host = NestHostOf(thread, self->reflected);
  if (host == nullptr) return nullptr;
  std::vector<Class*> members = {host};
  AddListedClasses(thread, host, "NestMembers", members);
  std::erase_if(members, [&](Class* member) { return thread.has_exception() || NestHostOf(thread, member) != host; });
  return NewClassArray(thread, members);
}

ObjectArray* GetPermittedSubclasses(Thread& thread, Mirror* self) {
  std::vector<Class*> permitted;
  if (!AddListedClasses(thread, self->reflected, "PermittedSubclasses", permitted)) return nullptr;
  return NewClassArray(thread, permitted);
}

int32_t GetClassFileVersion(Thread& thread, Mirror* self) {
  Class* klass = HasClassFile(self->reflected) ? self->reflected : thread.isolate().roots().object_class;
  return static_cast<int32_t>(uint32_t{klass->minor_version} << 16 | klass->major_version);
}

int32_t GetAccessFlags(Thread& /*thread*/, Mirror* self) { return self->reflected->flags; }

constexpr NativeMethod kMethods[] = {
    kRegisterNatives,
    Bind<&ForName>("forName0", kNone),
    Bind<&IsInstance>("isInstance", kNone),
    Bind<&IsAssignableFrom>("isAssignableFrom", kNone),
    Bind<&InitClassName>("initClassName", kNone),
    Bind<&GetSuperclass>("getSuperclass", kNone),
    Bind<&GetInterfaces>("getInterfaces0", kNone),
    Bind<&GetEnclosingMethod>("getEnclosingMethod0", kNone),
    Bind<&GetDeclaringClass>("getDeclaringClass0", kNone),
    Bind<&GetSimpleBinaryName>("getSimpleBinaryName0", kNone),
    Bind<&GetPrimitiveClass>("getPrimitiveClass", kNone),
    Bind<&GetGenericSignature>("getGenericSignature0", kNone),
    Bind<&GetAttribute<kAnnotations>>("getRawAnnotations", kNone),
    Bind<&GetAttribute<kTypeAnnotations>>("getRawTypeAnnotations", kNone),
    Bind<&GetConstantPool>("getConstantPool", kNone),
    Bind<&GetDeclaredFields>("getDeclaredFields0", kNone),
    Bind<&GetDeclaredMethods>("getDeclaredMethods0", kNone),
    Bind<&GetDeclaredConstructors>("getDeclaredConstructors0", kNone),
    Bind<&GetDeclaredClasses>("getDeclaredClasses0", kNone),
    Bind<&GetRecordComponents>("getRecordComponents0", kNone),
    Bind<&IsRecord>("isRecord0", kNone),
    Bind<&DesiredAssertionStatus>("desiredAssertionStatus0", kNone),
    Bind<&GetNestHost>("getNestHost0", kNone),
    Bind<&GetNestMembers>("getNestMembers0", kNone),
    Bind<&IsHidden>("isHidden", kNone),
    Bind<&GetPermittedSubclasses>("getPermittedSubclasses0", kNone),
    Bind<&GetClassFileVersion>("getClassFileVersion0", kNone),
    Bind<&GetAccessFlags>("getClassAccessFlagsRaw0", kNone),
};

}  // namespace

extern const NativeClass kClassNatives{"java/lang/Class", kMethods};

}  // namespace coldbrew
