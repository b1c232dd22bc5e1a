#include "classfile/verifier_types.h"

#include "base/format.h"

namespace coldbrew::verifier {

ClassContext::ClassContext(const ClassFile& file, ClassHierarchy& hierarchy, std::string_view own_name)
    : file_(file), pool_(file.pool()), hierarchy_(hierarchy) {
  name_ids_.reserve(pool_.count / 4);
  object_type_ = ClassNamed("java/lang/Object");
  this_type_ = ClassNamed(own_name);
}

Type ClassContext::ClassNamed(std::string_view name) {
  auto [entry, is_new] = name_ids_.try_emplace(name, names_.size());
  if (is_new) names_.push_back(name);
  return {Type::kClass, 0, entry->second};
}

Type ClassContext::FromDescriptor(std::string_view descriptor) {
  switch (descriptor[0]) {
    case 'F': return {Type::kFloat};
    case 'D': return {Type::kDouble};
    case 'J': return {Type::kLong};
    case 'L': return ClassNamed(ClassNameOfDescriptor(descriptor));
    case '[': {
      size_t dimensions = descriptor.find_first_not_of('[');
      std::string_view element = descriptor.substr(dimensions);
      Type type = element[0] == 'L' ? FromDescriptor(element) : Type::ArrayOf(BasicTypeOf(element));
      return type.WithDimensions(static_cast<int>(dimensions));
    }
    default: return {Type::kInt};
  }
}

Type ClassContext::FromConstant(uint16_t index) {
  if (pool_.tag(index) != ConstantTag::kClass) {
    Reject(fmt::format("Illegal type at constant pool entry {}", index));
    return object_type_;
  }
  if (index == file_.this_class_index) return this_type_;
  std::string_view name = pool_.class_name(index);
  return name.starts_with('[') ? FromDescriptor(name) : ClassNamed(name);
}

bool ClassContext::IsProperSubtype(Type source, Type target) {
  if (target.kind == Type::kTop) return true;
  if (target.kind != Type::kClass && target.kind != Type::kPrimitiveArray) return false;
  if (source.kind == Type::kNull) return true;
  if (target.kind != Type::kClass || (source.kind != Type::kClass && source.kind != Type::kPrimitiveArray))
    return false;

  // Compare what is left once the target's dimensions are taken from both.
  if (source.dimensions < target.dimensions) return false;
  if (source.dimensions == target.dimensions) return source.kind == Type::kClass && IsSubclass(source, target);
  return target.id == object_type_.id || NameOf(target) == "java/lang/Cloneable" ||
         NameOf(target) == "java/io/Serializable";
}

bool ClassContext::IsSubclass(Type source, Type target) {
  uint64_t pair = uint64_t{source.id} << 32 | target.id;
  if (target.id == object_type_.id || failed() || known_subclasses_.contains(pair)) return true;
  ClassHierarchy::Answer answer = hierarchy_.IsAssignable(NameOf(source), NameOf(target));
  if (answer == ClassHierarchy::Answer::kLoadingFailed)
    Reject("A class cannot be loaded", VerifyFailure::Kind::kLoadingFailed);
  if (answer == ClassHierarchy::Answer::kYes) known_subclasses_.insert(pair);
  return answer == ClassHierarchy::Answer::kYes;
}

void ClassContext::Reject(std::string_view problem, VerifyFailure::Kind kind) {
  if (!failure_) failure_ = {kind, std::string(problem)};
}

void ClassContext::RejectMismatch(Type source, Type target, const char* problem) {
  Reject(fmt::format("{}: {} is not assignable to {}", problem, Describe(source), Describe(target)));
}

std::string ClassContext::Describe(Type type) const {
  switch (type.kind) {
    case Type::kTop: return "top";
    case Type::kInt: return "int";
    case Type::kFloat: return "float";
    case Type::kDouble: return "double";
    case Type::kLong: return "long";
    case Type::kNull: return "null";
    case Type::kUninitializedThis: return "uninitializedThis";
    case Type::kUninitialized: return fmt::format("uninitialized({})", type.id);
    case Type::kSecondHalf: return "half of a long or a double";
    case Type::kClass:
    case Type::kPrimitiveArray: break;
  }
  std::string name(type.kind == Type::kClass ? NameOf(type) : PrimitiveName(static_cast<BasicType>(type.id)));
  for (int dimension = 0; dimension < type.dimensions; ++dimension) name += "[]";
  return name;
}

}  // namespace coldbrew::verifier
