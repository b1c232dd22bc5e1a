#include "classfile/format_checks.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "classfile/class_versions.h"
#include "classfile/descriptor.h"
#include "classfile/modified_utf8.h"

namespace coldbrew {
namespace {

using enum ConstantTag;

constexpr uint16_t kVisibility = kAccPublic | kAccPrivate | kAccProtected;
constexpr int kMaxArgumentSlots = 255;

bool HasAny(uint16_t flags, unsigned wanted) { return (flags & wanted) != 0; }
bool HasAll(uint16_t flags, unsigned wanted) { return (flags & wanted) == wanted; }
bool HasOneVisibility(uint16_t flags) { return std::popcount<unsigned>(flags & kVisibility) <= 1; }

Result<> CheckField(std::string_view name, std::string_view descriptor) {
  if (!IsValidFieldName(name)) return Fail("Illegal field name \"{}\"", name);
  if (!IsValidFieldDescriptor(descriptor)) return Fail("Field \"{}\" has illegal signature \"{}\"", name, descriptor);
  return {};
}

Result<> CheckMethod(std::string_view name, std::string_view descriptor) {
  if (!IsValidMethodName(name)) return Fail("Illegal method name \"{}\"", name);
  if (!IsValidMethodDescriptor(descriptor) || (name.starts_with('<') && !descriptor.ends_with('V'))) {
    return Fail("Method \"{}\" has illegal signature \"{}\"", name, descriptor);
  }
  return {};
}

class FormatChecker {
 public:
  explicit FormatChecker(const ClassFile& file)
      : file_(file),
        pool_(file.pool()),
        version_(file.major_version),
        is_interface_(HasAny(file.access_flags, kAccInterface)) {}

  Result<> Check() const {
    for (uint32_t index = 1; index < pool_.count; ++index) {
      if (pool_.tag(index) == kModule || pool_.tag(index) == kPackage) {
        return Fail("Unknown constant tag {}", static_cast<int>(pool_.tag(index)));
      }
      if (version_ < FirstVersionWith(pool_.tag(index))) {
        return Fail("Class file version does not support constant tag {}", static_cast<int>(pool_.tag(index)));
      }
      if (!HasValidOperands(index)) return Fail("Invalid constant pool index in entry {}", index);
    }
    for (uint32_t index = 1; index < pool_.count; ++index) {
      if (auto checked = CheckConstant(index); !checked) return checked;
    }
    if (auto checked = CheckHierarchy(); !checked) return checked;
    for (const FieldInfo& field : file_.fields) {
      if (auto checked = CheckDeclaration(field); !checked) return checked;
    }
    for (const MethodInfo& method : file_.methods) {
      if (auto checked = CheckDeclaration(method); !checked) return checked;
    }
    if (auto checked = CheckUnique("field", file_.fields); !checked) return checked;
    return CheckUnique("method", file_.methods);
  }

 private:
  static uint16_t FirstVersionWith(ConstantTag tag) {
    switch (tag) {
      case kMethodHandle:
      case kMethodType:
      case kInvokeDynamic: return kJava7Version;
      case kDynamic: return kJava11Version;
      default: return kOldestClassVersion;
    }
  }

  bool HasValidOperands(uint32_t index) const {
    auto first = [&] { return pool_.tag(pool_.first_operand(index)); };
    auto second = [&] { return pool_.tag(pool_.second_operand(index)); };
    switch (pool_.tag(index)) {
      case kClass:
      case kString:
      case kMethodType: return first() == kUtf8;
      case kNameAndType: return first() == kUtf8 && second() == kUtf8;
      case kFieldRef:
      case kMethodRef:
      case kInterfaceMethodRef: return first() == kClass && second() == kNameAndType;
      case kDynamic:
      case kInvokeDynamic: return second() == kNameAndType;
      case kMethodHandle: return SuitsKind(pool_.method_handle(index));
      default: return true;
    }
  }

  bool SuitsKind(MethodHandleRef handle) const {
    ConstantTag member = pool_.tag(handle.member_index);
    switch (handle.kind) {
      case MethodHandleKind::kGetField:
      case MethodHandleKind::kGetStatic:
      case MethodHandleKind::kPutField:
      case MethodHandleKind::kPutStatic: return member == kFieldRef;
      case MethodHandleKind::kInvokeVirtual:
      case MethodHandleKind::kNewInvokeSpecial: return member == kMethodRef;
      case MethodHandleKind::kInvokeStatic:
      case MethodHandleKind::kInvokeSpecial:
        return member == kMethodRef || (member == kInterfaceMethodRef && version_ >= kJava8Version);
      case MethodHandleKind::kInvokeInterface: return member == kInterfaceMethodRef;
    }
    return false;
  }

  Result<> CheckConstant(uint32_t index) const {
    switch (pool_.tag(index)) {
      case kUtf8:
        if (IsValidModifiedUtf8(pool_.utf8(index), /*allow_overlong=*/version_ < kJava4Version)) return {};
        return Fail("Illegal UTF8 string in constant pool");
      case kClass: {
        std::string_view name = pool_.class_name(index);
        if (name.starts_with('[') ? IsValidFieldDescriptor(name) : IsValidClassName(name)) return {};
        return Fail("Illegal class name \"{}\"", name);
      }
      case kFieldRef:
      case kDynamic: {
        auto [name, descriptor] = pool_.name_and_type(pool_.second_operand(index));
        return CheckField(name, descriptor);
      }
      case kMethodRef:
      case kInterfaceMethodRef:
      case kInvokeDynamic: {
        auto [name, descriptor] = pool_.name_and_type(pool_.second_operand(index));
        if (name == "<clinit>" && pool_.tag(index) == kMethodRef)
          return Fail("Bad method name at constant pool index {}", index);
        return CheckMethod(name, descriptor);
      }
      case kNameAndType: {
        // Nothing need refer to it, or only an attribute may.
        auto [name, descriptor] = pool_.name_and_type(index);
        // That a constructor returns nothing is for the references to check.
        if (IsValidMethodName(name) && IsValidMethodDescriptor(descriptor)) return {};
        return descriptor.starts_with('(') ? CheckMethod(name, descriptor) : CheckField(name, descriptor);
      }
      case kMethodType:
        if (IsValidMethodDescriptor(pool_.method_type(index))) return {};
        return Fail("Method type has illegal signature \"{}\"", pool_.method_type(index));
      case kMethodHandle: {
        auto [kind, member] = pool_.method_handle(index);
        bool names_constructor = pool_.tag(member) != kFieldRef && pool_.member_ref(member).name == "<init>";
        if (names_constructor == (kind == MethodHandleKind::kNewInvokeSpecial)) return {};
        return Fail("Bad method name at constant pool index {}", index);
      }
      default: return {};
    }
  }

  Result<> CheckHierarchy() const {
    if (!AreValidClassFlags(file_.access_flags, version_))
      return Fail("Illegal class modifiers 0x{:X}", file_.access_flags);
    if (file_.name().starts_with('[')) return Fail("Bad class name");
    if (file_.super_class_index != 0) {
      std::string_view superclass = pool_.class_name(file_.super_class_index);
      if (superclass.starts_with('[')) return Fail("Bad superclass name");
      if (is_interface_ && superclass != "java/lang/Object")
        return Fail("Interfaces must have java.lang.Object as superclass");
    }
    std::vector<std::string_view> names;
    for (uint16_t index : file_.interface_indices) {
      if (names.emplace_back(pool_.class_name(index)).starts_with('[')) return Fail("Bad interface name");
    }
    std::sort(names.begin(), names.end());
    auto repeated = std::adjacent_find(names.begin(), names.end());
    if (repeated != names.end()) return Fail("Duplicate interface name \"{}\"", *repeated);
    return {};
  }

  bool AreValidFieldFlags(uint16_t flags) const {
    if (!HasOneVisibility(flags) || HasAll(flags, kAccFinal | kAccVolatile)) return false;
    unsigned forbidden = kAccTransient | (version_ >= kJava5Version ? kAccEnum : 0);
    return !is_interface_ || (HasAll(flags, kAccPublic | kAccStatic | kAccFinal) && !HasAny(flags, forbidden));
  }

  static ConstantTag ConstantTagFor(std::string_view descriptor) {
    switch (BasicTypeOf(descriptor)) {
      case BasicType::kLong: return kLong;
      case BasicType::kFloat: return kFloat;
      case BasicType::kDouble: return kDouble;
      case BasicType::kReference: return descriptor == "Ljava/lang/String;" ? kString : kInvalid;
      default: return kInteger;
    }
  }

  Result<> CheckDeclaration(const FieldInfo& field) const {
    if (!AreValidFieldFlags(field.access_flags)) return Fail("Illegal field modifiers 0x{:X}", field.access_flags);
    std::string_view descriptor = pool_.utf8(field.descriptor_index);
    if (auto checked = CheckField(pool_.utf8(field.name_index), descriptor); !checked) return checked;
    if (field.constant_value_index == 0) return {};
    ConstantTag tag = pool_.tag(field.constant_value_index);
    if (tag == kInvalid || tag != ConstantTagFor(descriptor)) return Fail("Inconsistent constant value type");
    return {};
  }

  bool AreValidMethodFlags(uint16_t flags, bool is_constructor) const {
    // Bits count only in the versions that gave them a meaning or a rule.
    if (version_ < kJava5Version) flags &= ~kAccBridge;
    if (version_ < kJava5Version || version_ >= kJava17Version) flags &= ~kAccStrict;
    if (version_ < kJava5Version && HasAny(flags, kAccAbstract)) flags &= ~kAccSynchronized;

    constexpr unsigned kImplementation = kAccFinal | kAccSynchronized | kAccNative;
    if (!HasOneVisibility(flags)) return false;
    if (HasAny(flags, kAccAbstract) && HasAny(flags, kImplementation | kAccPrivate | kAccStatic | kAccStrict))
      return false;
    if (is_constructor)
      return !is_interface_ && !HasAny(flags, kImplementation | kAccStatic | kAccAbstract | kAccBridge);
    if (!is_interface_) return true;
    if (version_ < kJava8Version) return HasAll(flags, kAccPublic | kAccAbstract);
    return HasAny(flags, kAccPublic | kAccPrivate) && !HasAny(flags, kImplementation);
  }

  Result<> CheckDeclaration(const MethodInfo& method) const {
    std::string_view name = pool_.utf8(method.name_index);
    std::string_view descriptor = pool_.utf8(method.descriptor_index);
    if (is_interface_ && name == "<init>") return Fail("Interface cannot have a method named <init>");
    if (auto checked = CheckMethod(name, descriptor); !checked) return checked;
    if (name == "<clinit>") {
      if (version_ >= kJava7Version && descriptor != "()V") {
        return Fail("Method \"{}\" has illegal signature \"{}\"", name, descriptor);
      }
    } else if (!AreValidMethodFlags(method.access_flags, name == "<init>")) {
      return Fail("Method {} has illegal modifiers 0x{:X}", name, method.access_flags);
    }
    int slots = ParameterSlotCount(descriptor) + (HasAny(method.access_flags, kAccStatic) ? 0 : 1);
    if (slots > kMaxArgumentSlots) return Fail("Too many arguments in method signature");
    if (method.code_offset != 0 && slots > method.max_locals) return Fail("Arguments can't fit into locals");
    return {};
  }

  template <typename Member>
  Result<> CheckUnique(std::string_view kind, const std::vector<Member>& members) const {
    std::vector<std::pair<std::string_view, std::string_view>> keys;
    keys.reserve(members.size());
    for (const Member& member : members)
      keys.emplace_back(pool_.utf8(member.name_index), pool_.utf8(member.descriptor_index));
    std::sort(keys.begin(), keys.end());
    auto repeated = std::adjacent_find(keys.begin(), keys.end());
    if (repeated == keys.end()) return {};
    return Fail("Duplicate {} name \"{}\" with signature \"{}\"", kind, repeated->first, repeated->second);
  }

  const ClassFile& file_;
  ConstantPool pool_;
  uint16_t version_;
  bool is_interface_;
};

}  // namespace

bool AreValidClassFlags(uint16_t flags, uint16_t major_version) {
  if (major_version < kJava5Version) flags &= ~(kAccSuper | kAccEnum | kAccAnnotation);
  if (major_version < kJava6Version && HasAny(flags, kAccInterface)) flags |= kAccAbstract;
  if (HasAll(flags, kAccAbstract | kAccFinal)) return false;
  if (!HasAny(flags, kAccInterface)) return !HasAny(flags, kAccAnnotation);
  return HasAny(flags, kAccAbstract) && !HasAny(flags, kAccSuper | kAccEnum);
}

Result<> CheckClassFormat(const ClassFile& file) {
  if (auto checked = FormatChecker(file).Check(); !checked) return checked;
  return CheckAttributes(file);
}

}  // namespace coldbrew
