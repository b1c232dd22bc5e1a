// The format checks of the attributes that the VM reads. Others, and those newer than the class file, are ignored.
#include <algorithm>
#include <iterator>

#include "classfile/attributes.h"
#include "classfile/byte_reader.h"
#include "classfile/class_versions.h"
#include "classfile/code.h"
#include "classfile/descriptor.h"
#include "classfile/format_checks.h"

namespace coldbrew {
namespace {

using enum ConstantTag;

enum Owner : uint8_t { kOfClass = 1, kOfField = 2, kOfMethod = 4, kOfCode = 8, kOfRecordComponent = 16 };
constexpr uint8_t kOfDeclaration = kOfClass | kOfField | kOfMethod | kOfRecordComponent;

class AttributeChecker {
 public:
  explicit AttributeChecker(const ClassFile& file) : file_(file), pool_(file.pool()) {}

  Result<> Check() {
    for (const FieldInfo& field : file_.fields) CheckTable(kOfField, field.attributes_offset);
    for (const MethodInfo& method : file_.methods) {
      CheckTable(kOfMethod, method.attributes_offset);
      if (method.code_offset == 0) continue;
      code_ = {pool_.bytes + method.code_offset, method.code_length};
      CheckHandlers();
      variables_.clear();
      generic_variables_.clear();
      CheckTable(kOfCode, code_.attributes_offset(pool_));
      CheckVariablesAgree();
    }
    CheckTable(kOfClass, file_.attributes_offset);
    for (uint32_t index = 1; index < pool_.count; ++index) {
      bool is_dynamic = pool_.tag(index) == kDynamic || pool_.tag(index) == kInvokeDynamic;
      if (is_dynamic && pool_.first_operand(index) >= bootstrap_count_) {
        Reject(FindAttribute(pool_, file_.attributes_offset, "BootstrapMethods")
                   ? Fail("Short length on BootstrapMethods")
                   : Fail("Missing BootstrapMethods attribute"));
      }
    }
    return result_;
  }

 private:
  struct Rule {
    std::string_view name;
    uint8_t owners;
    uint16_t first_version;
    bool may_repeat;
    bool (AttributeChecker::*check)(ByteReader&);  // Null if the contents are checked later or never.
  };

  void Reject(std::unexpected<Error> error) {
    if (result_) result_ = std::move(error);
  }

  void CheckTable(Owner owner, uint32_t table_offset) {
    using Self = AttributeChecker;
    static constexpr Rule kRules[] = {
        {"LineNumberTable", kOfCode, 0, true, &Self::CheckLineNumbers},
        {"LocalVariableTable", kOfCode, 0, true, &Self::CheckLocalVariables},
        {"LocalVariableTypeTable", kOfCode, kJava5Version, true, &Self::CheckGenericVariables},
        {"StackMapTable", kOfCode, kJava6Version, false, nullptr},
        {"Exceptions", kOfMethod, 0, true, &Self::CheckClassList},
        {"MethodParameters", kOfMethod, 0, false, &Self::CheckParameters},
        {"Signature", kOfDeclaration, kJava5Version, false, &Self::CheckUtf8Index},
        {"Synthetic", kOfClass | kOfField | kOfMethod, 0, true, &Self::CheckEmpty},
        {"Deprecated", kOfClass | kOfField | kOfMethod, 0, true, &Self::CheckEmpty},
        {"RuntimeVisibleAnnotations", kOfDeclaration, kJava5Version, false, nullptr},
        {"RuntimeVisibleTypeAnnotations", kOfDeclaration, kJava5Version, false, nullptr},
        {"RuntimeVisibleParameterAnnotations", kOfMethod, kJava5Version, false, nullptr},
        {"RuntimeInvisibleAnnotations", kOfDeclaration, kJava5Version, false, nullptr},
        {"RuntimeInvisibleTypeAnnotations", kOfDeclaration, kJava5Version, false, nullptr},
        {"RuntimeInvisibleParameterAnnotations", kOfMethod, kJava5Version, false, nullptr},
        {"AnnotationDefault", kOfMethod, kJava5Version, false, nullptr},
        {"SourceFile", kOfClass, 0, false, &Self::CheckUtf8Index},
        {"SourceDebugExtension", kOfClass, 0, false, nullptr},
        {"InnerClasses", kOfClass, 0, false, &Self::CheckInnerClasses},
        {"EnclosingMethod", kOfClass, kJava5Version, false, &Self::CheckEnclosingMethod},
        {"BootstrapMethods", kOfClass, kJava7Version, false, &Self::CheckBootstrapMethods},
        {"NestHost", kOfClass, kJava11Version, false, &Self::CheckNestHost},
        {"NestMembers", kOfClass, kJava11Version, false, &Self::CheckClassList},
        {"Record", kOfClass, kJava16Version, false, &Self::CheckRecord},
        {"PermittedSubclasses", kOfClass, kJava17Version, false, &Self::CheckPermittedSubclasses},
    };
    bool seen[std::size(kRules)] = {};
    ForEachAttribute(pool_, table_offset, [&](std::string_view name, ByteSpan contents) {
      const Rule* rule = std::find_if(kRules, std::end(kRules), [&](const Rule& each) { return each.name == name; });
      if (rule == std::end(kRules) || (rule->owners & owner) == 0 || file_.major_version < rule->first_version) return;
      if (std::exchange(seen[rule - kRules], true) && !rule->may_repeat) {
        Reject(Fail("Multiple {} attributes{}", name,
                    owner == kOfField    ? " for field"
                    : owner == kOfMethod ? " for method"
                                         : ""));
      }
      if (rule->check == nullptr) return;
      ByteReader reader(contents);
      bool is_valid = (this->*rule->check)(reader);
      if (reader.overran() && contents.data() + contents.size() == file_.bytes.data() + file_.bytes.size()) {
        Reject(Fail("Truncated class file"));
      } else if (reader.overran() || (is_valid && !reader.consumed_exactly())) {
        Reject(Fail("Wrong {} attribute length {}", name, contents.size()));
      } else if (!is_valid) {
        Reject(Fail("Invalid {} attribute", name));
      }
    });
  }

  void CheckHandlers() {
    for (size_t position = 0; position < code_.handler_count(); ++position) {
      ExceptionHandler handler = code_.handler(position);
      if (handler.start_bci >= handler.end_bci || handler.end_bci > code_.length)
        Reject(Fail("Illegal exception table range"));
      if (handler.handler_bci >= code_.length) Reject(Fail("Illegal exception table handler"));
      if (!IsZeroOr(kClass, handler.catch_type_index))
        Reject(Fail("Catch type in exception table has bad constant type"));
    }
  }

  bool Is(ConstantTag tag, uint16_t index) const { return pool_.tag(index) == tag; }
  bool IsZeroOr(ConstantTag tag, uint16_t index) const { return index == 0 || Is(tag, index); }

  template <typename Predicate>
  static bool AllEntries(ByteReader& reader, Predicate is_valid) {
    for (int remaining = reader.U16(); remaining > 0; --remaining) {
      if (!is_valid()) return false;
    }
    return true;
  }

  bool IsFieldName(uint16_t index) const { return Is(kUtf8, index) && IsValidFieldName(pool_.utf8(index)); }
  bool IsFieldDescriptor(uint16_t index) const { return Is(kUtf8, index) && IsValidFieldDescriptor(pool_.utf8(index)); }

  bool CheckEmpty(ByteReader& /*reader*/) { return true; }
  bool CheckUtf8Index(ByteReader& reader) { return Is(kUtf8, reader.U16()); }
  bool CheckEnclosingMethod(ByteReader& reader) {
    return Is(kClass, reader.U16()) && IsZeroOr(kNameAndType, reader.U16());
  }

  bool CheckClassList(ByteReader& reader) {
    return AllEntries(reader, [&] { return Is(kClass, reader.U16()); });
  }

  bool CheckNestHost(ByteReader& reader) {
    return Is(kClass, reader.U16()) && !FindAttribute(pool_, file_.attributes_offset, "NestMembers");
  }

  bool CheckPermittedSubclasses(ByteReader& reader) {
    return (file_.access_flags & kAccFinal) == 0 && CheckClassList(reader);
  }

  // Reflection checks the names.
  bool CheckParameters(ByteReader& reader) {
    reader.Skip(size_t{4} * reader.U8());
    return true;
  }

  bool CheckLineNumbers(ByteReader& reader) {
    return AllEntries(reader, [&] {
      uint16_t bci = reader.U16();
      reader.Skip(2);
      return bci < code_.length;
    });
  }

  // Records a local variable by its range, name and slot.
  bool ReadLocalVariable(ByteReader& reader, bool is_generic) {
    uint64_t start = reader.U16();
    uint64_t length = reader.U16();
    uint64_t name = reader.U16();
    uint16_t type = reader.U16();
    uint16_t slot = reader.U16();
    (is_generic ? generic_variables_ : variables_).push_back(start << 48 | length << 32 | name << 16 | slot);
    if (start >= code_.length || start + length > code_.length || !IsFieldName(name)) return false;
    if (is_generic) return Is(kUtf8, type) && slot < code_.max_locals();
    return IsFieldDescriptor(type) && slot + SlotCount(BasicTypeOf(pool_.utf8(type))) <= code_.max_locals();
  }

  bool CheckLocalVariables(ByteReader& reader) {
    return AllEntries(reader, [&] { return ReadLocalVariable(reader, /*is_generic=*/false); });
  }

  bool CheckGenericVariables(ByteReader& reader) {
    return AllEntries(reader, [&] { return ReadLocalVariable(reader, /*is_generic=*/true); });
  }

  void CheckVariablesAgree() {
    if (variables_.empty() || file_.major_version < kJava5Version) return;
    std::sort(variables_.begin(), variables_.end());
    std::sort(generic_variables_.begin(), generic_variables_.end());
    if (std::adjacent_find(variables_.begin(), variables_.end()) != variables_.end()) {
      Reject(Fail("Duplicated LocalVariableTable attribute entry"));
    }
    if (!std::includes(variables_.begin(), variables_.end(), generic_variables_.begin(), generic_variables_.end())) {
      Reject(Fail("LocalVariableTypeTable entry does not match any LocalVariableTable entry"));
    }
  }

  bool CheckInnerClasses(ByteReader& reader) {
    return AllEntries(reader, [&] {
      InnerClassInfo info = {reader.U16(), reader.U16(), reader.U16(), reader.U16()};
      return Is(kClass, info.inner_class_index) && IsZeroOr(kClass, info.outer_class_index) &&
             IsZeroOr(kUtf8, info.simple_name_index) && info.inner_class_index != info.outer_class_index &&
             AreValidClassFlags(info.access_flags, file_.major_version) &&
             (info.outer_class_index == 0 || !pool_.class_name(info.outer_class_index).starts_with('['));
    });
  }

  bool CheckBootstrapMethods(ByteReader& reader) {
    auto is_loadable = [&] {
      ConstantTag tag = pool_.tag(reader.U16());
      return (kInteger <= tag && tag <= kString) || (kMethodHandle <= tag && tag <= kDynamic);
    };
    return AllEntries(reader, [&] {
      ++bootstrap_count_;
      return Is(kMethodHandle, reader.U16()) && AllEntries(reader, is_loadable);
    });
  }

  bool CheckRecord(ByteReader& reader) {
    auto is_attribute = [&] {
      bool has_name = Is(kUtf8, reader.U16());
      reader.Skip(reader.U32());
      return has_name;
    };
    return AllEntries(reader, [&] {
      uint16_t name = reader.U16();
      uint16_t descriptor = reader.U16();
      if (!reader.overran() && !Is(kUtf8, descriptor))
        Reject(Fail("Invalid constant pool index {} for descriptor in Record attribute", descriptor));
      if (!IsFieldName(name) || !IsFieldDescriptor(descriptor)) return false;
      auto table_offset = static_cast<uint32_t>(reader.position() - pool_.bytes);
      if (!AllEntries(reader, is_attribute) || reader.overran()) return false;
      CheckTable(kOfRecordComponent, table_offset);
      return true;
    });
  }

  const ClassFile& file_;
  ConstantPool pool_;
  Code code_;
  std::vector<uint64_t> variables_;
  std::vector<uint64_t> generic_variables_;
  uint32_t bootstrap_count_ = 0;
  Result<> result_;
};

}  // namespace

Result<> CheckAttributes(const ClassFile& file) { return AttributeChecker(file).Check(); }

}  // namespace coldbrew
