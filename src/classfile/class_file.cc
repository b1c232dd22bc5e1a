// Finds the parts of a class file and checks that they lie within it. format_checks.cc checks what they say.
#include "classfile/class_file.h"

#include "base/format.h"
#include "classfile/attributes.h"
#include "classfile/byte_reader.h"
#include "classfile/class_versions.h"
#include "classfile/format_checks.h"

namespace coldbrew {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint32_t kMaxCodeLength = 0xFFFF;
constexpr size_t kExceptionHandlerBytes = 8;

class Parser {
 public:
  Parser(ByteSpan bytes, const ClassParseOptions& options)
      : options_(options), reader_(bytes), name_(options.expected_name) {
    file_.bytes = bytes;
    if (name_.empty()) name_ = "<Unknown>";
  }

  std::expected<ClassFile, ClassFileError> Parse() {
    bool parsed = ParseVersion() && ParseConstants() && ParseHierarchy() && ParseFields() && ParseMethods() &&
                  ParseClassAttributes() && CheckContents();
    if (reader_.overran()) return std::unexpected(ClassFileError{Kind::kClassFormat, "Truncated class file"});
    if (!parsed) return std::unexpected(std::move(error_));
    return std::move(file_);
  }

 private:
  using Kind = ClassFileError::Kind;

  template <typename... Args>
  bool RejectAs(Kind kind, fmt::format_string<Args...> format, Args&&... args) {
    error_ = {kind, fmt::format(format, std::forward<Args>(args)...)};
    return false;
  }

  template <typename... Args>
  bool Reject(fmt::format_string<Args...> format, Args&&... args) {
    return RejectAs(Kind::kClassFormat, "{} in class file {}", fmt::format(format, std::forward<Args>(args)...), name_);
  }

  bool RejectModule() {
    return RejectAs(Kind::kNoClassDefFound, "{} is not a class because access_flag ACC_MODULE is set", name_);
  }

  uint32_t OffsetOf(const uint8_t* position) const { return static_cast<uint32_t>(position - file_.bytes.data()); }
  bool IsUtf8(uint16_t index) const { return pool_.tag(index) == ConstantTag::kUtf8; }
  bool IsClass(uint16_t index) const {
    return pool_.tag(index) == ConstantTag::kClass && IsUtf8(pool_.first_operand(index));
  }

  bool ParseVersion() {
    uint32_t magic = reader_.U32();
    uint16_t minor = file_.minor_version = reader_.U16();
    uint16_t major = file_.major_version = reader_.U16();
    if (magic != kMagic) return Reject("Incompatible magic value {}", magic);

    constexpr Kind kKind = Kind::kUnsupportedClassVersion;
    if (major < kOldestClassVersion) {
      return RejectAs(kKind, "{} (class file version {}.{}) was compiled with an invalid major version", name_, major,
                      minor);
    }
    if (major > kNewestClassVersion) {
      return RejectAs(kKind,
                      "{} has been compiled by a more recent version of the Java Runtime (class file version {}.{}), "
                      "this version of the Java Runtime only recognizes class file versions up to {}.0",
                      name_, major, minor, kNewestClassVersion);
    }
    if (major < kJava12Version || minor == 0) return true;
    if (minor != kPreviewMinorVersion) {
      return RejectAs(kKind, "{} (class file version {}.{}) was compiled with an invalid non-zero minor version", name_,
                      major, minor);
    }
    if (major != kNewestClassVersion) {
      return RejectAs(kKind, "{} (class file version {}.{}) was compiled with preview features that are unsupported",
                      name_, major, minor);
    }
    return options_.enable_preview || options_.trusted ||
           RejectAs(kKind,
                    "Preview features are not enabled for {} (class file version {}.{}). Try running with "
                    "'--enable-preview'",
                    name_, major, minor);
  }

  bool ParseConstants() {
    uint32_t count = reader_.U16();
    if (count == 0) return Reject("Illegal constant pool size 0");
    file_.constant_offsets.resize(count);
    for (uint32_t index = 1; index < count; ++index) {
      file_.constant_offsets[index] = OffsetOf(reader_.position());
      uint8_t tag = reader_.U8();
      switch (ConstantTag{tag}) {
        case ConstantTag::kUtf8: reader_.Skip(reader_.U16()); break;
        case ConstantTag::kClass:
        case ConstantTag::kString:
        case ConstantTag::kMethodType:
        case ConstantTag::kModule:
        case ConstantTag::kPackage: reader_.Skip(2); break;
        case ConstantTag::kMethodHandle: reader_.Skip(3); break;
        case ConstantTag::kInteger:
        case ConstantTag::kFloat:
        case ConstantTag::kFieldRef:
        case ConstantTag::kMethodRef:
        case ConstantTag::kInterfaceMethodRef:
        case ConstantTag::kNameAndType:
        case ConstantTag::kDynamic:
        case ConstantTag::kInvokeDynamic: reader_.Skip(4); break;
        case ConstantTag::kLong:
        case ConstantTag::kDouble:
          reader_.Skip(8);
          if (++index == count) return Reject("Invalid constant pool entry {}", index - 1);
          break;
        default: return Reject("Unknown constant tag {}", tag);
      }
    }
    pool_ = file_.pool();
    return !reader_.overran();
  }

  bool ParseHierarchy() {
    file_.access_flags = reader_.U16();
    file_.this_class_index = reader_.U16();
    file_.super_class_index = reader_.U16();
    if (!IsClass(file_.this_class_index)) return Reject("Invalid this class index {}", file_.this_class_index);
    name_ = file_.name();
    if (file_.major_version < kJava9Version) file_.access_flags &= ~kAccModule;
    if ((file_.access_flags & kAccModule) != 0 && !options_.is_module_info) {
      return RejectModule();
    }
    // Early compilers left the flag out.
    if ((file_.access_flags & kAccInterface) != 0 && file_.major_version < kJava6Version)
      file_.access_flags |= kAccAbstract;
    bool may_lack_superclass = name_ == "java/lang/Object" || options_.is_module_info;
    if (file_.super_class_index == 0 ? !may_lack_superclass : !IsClass(file_.super_class_index)) {
      return Reject("Invalid superclass index {}", file_.super_class_index);
    }
    file_.interface_indices.resize(reader_.U16());
    for (uint16_t& index : file_.interface_indices) {
      index = reader_.U16();
      if (!IsClass(index)) return Reject("Interface name has bad constant pool index {}", index);
    }
    return true;
  }

  template <typename Visit>
  bool ParseAttributes(ByteReader& reader, Visit visit) {
    for (int remaining = reader.U16(); remaining > 0; --remaining) {
      uint16_t name_index = reader.U16();
      ByteSpan contents = reader.Bytes(reader.U32());
      if (reader.overran()) return Reject("Attribute overruns its container");
      if (!IsUtf8(name_index)) return Reject("Attribute name has bad constant pool index {}", name_index);
      if (!visit(pool_.utf8(name_index), contents)) return false;
    }
    return true;
  }

  bool SkipAttributes(ByteReader& reader) {
    return ParseAttributes(reader, [](std::string_view, ByteSpan) { return true; });
  }

  template <typename Member>
  bool ParseMemberHeader(Member& member) {
    member.access_flags = reader_.U16();
    member.name_index = reader_.U16();
    member.descriptor_index = reader_.U16();
    member.attributes_offset = OffsetOf(reader_.position());
    return (IsUtf8(member.name_index) && IsUtf8(member.descriptor_index)) ||
           Reject("Illegal constant pool index for a member's name or signature");
  }

  bool ParseFields() {
    file_.fields.resize(reader_.U16());
    for (FieldInfo& field : file_.fields) {
      auto parse_attribute = [&](std::string_view name, ByteSpan contents) {
        if (name != "ConstantValue" || (field.access_flags & kAccStatic) == 0) return true;
        if (field.constant_value_index != 0) return Reject("Duplicate ConstantValue attribute");
        if (contents.size() != 2) return Reject("Invalid ConstantValue field attribute length {}", contents.size());
        field.constant_value_index = LoadBigEndian16(contents.data());
        return field.constant_value_index != 0 || Reject("Bad initial value index 0 in ConstantValue attribute");
      };
      if (!ParseMemberHeader(field) || !ParseAttributes(reader_, parse_attribute)) return false;
    }
    return true;
  }

  bool ParseMethods() {
    file_.methods.resize(reader_.U16());
    for (MethodInfo& method : file_.methods) {
      auto parse_attribute = [&](std::string_view name, ByteSpan contents) {
        return name != "Code" || ParseCode(method, contents);
      };
      if (!ParseMemberHeader(method) || !ParseAttributes(reader_, parse_attribute)) return false;
      if (pool_.utf8(method.name_index) == "<clinit>") {
        if (file_.major_version >= kJava7Version && (method.access_flags & kAccStatic) == 0) {
          return Reject("Method <clinit> is not static");
        }
        method.access_flags = kAccStatic;
      }
      bool needs_code = (method.access_flags & (kAccNative | kAccAbstract)) == 0;
      if (needs_code && method.code_offset == 0)
        return Reject("Absent Code attribute in method that is not native or abstract");
      if (!needs_code && method.code_offset != 0) return Reject("Code attribute in native or abstract methods");
    }
    return true;
  }

  bool ParseCode(MethodInfo& method, ByteSpan contents) {
    if (method.code_offset != 0) return Reject("Multiple 'Code' attributes");
    ByteReader code(contents);
    method.max_stack = code.U16();
    method.max_locals = code.U16();
    uint32_t length = code.U32();
    if (length == 0 || length > kMaxCodeLength) return Reject("Invalid method Code length {}", length);
    method.code_length = length;
    method.code_offset = OffsetOf(code.position());
    code.Skip(length);
    code.Skip(code.U16() * kExceptionHandlerBytes);
    return SkipAttributes(code) && (code.consumed_exactly() || Reject("Code segment has wrong length"));
  }

  bool ParseClassAttributes() {
    file_.attributes_offset = OffsetOf(reader_.position());
    return SkipAttributes(reader_) && (reader_.consumed_exactly() ||
                                       RejectAs(Kind::kClassFormat, "Extra bytes at the end of class file {}", name_));
  }

  bool CheckContents() {
    if (options_.trusted) return true;
    Result<> checked = CheckClassFormat(file_);
    if (!checked) return Reject("{}", checked.error().message);
    uint16_t inner_flags = 0;
    ForEachInnerClass(pool_, file_.attributes_offset,
                      [&](const InnerClassInfo& info) { inner_flags |= info.access_flags; });
    return file_.major_version < kJava9Version || (inner_flags & kAccModule) == 0 || RejectModule();
  }

  const ClassParseOptions& options_;
  ByteReader reader_;
  std::string_view name_;
  ClassFile file_;
  ConstantPool pool_;
  ClassFileError error_;
};

}  // namespace

std::expected<ClassFile, ClassFileError> ParseClassFile(ByteSpan bytes, const ClassParseOptions& options) {
  return Parser(bytes, options).Parse();
}

}  // namespace coldbrew
