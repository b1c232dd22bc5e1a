// Types of objects, and loads and stores with what is known of memory.
#include <algorithm>

#include "compiler/builder/emitter.h"

namespace coldbrew::hir {
namespace {

// Every branch copies the list.
constexpr size_t kMaxKnownLoads = 32;

bool MayBeSame(const Node* left, const Node* right) {
  if (left == right) return true;
  if (left->is_allocation()) return !right->is_allocation() && !right->is_leaf();
  return !right->is_allocation() || !left->is_leaf();
}

bool AreDisjoint(const Stamp& stamp, const Class* klass) {
  if (stamp.klass == nullptr || stamp.klass->IsSubtypeOf(klass)) return false;
  if (stamp.exact) return true;
  auto is_plain = [](const Class* type) { return !type->is_interface() && !type->is_array(); };
  return is_plain(stamp.klass) && is_plain(klass) && !klass->IsSubtypeOf(stamp.klass);
}

}  // namespace

Node* Emitter::ClassOf(Node* object) {
  Stamp stamp = StampOf(object);
  if (stamp.exact) return Object(stamp.klass);
  return Pure({.op = Op::kClassOf, .type = Type::kRef, .first = object}, {.non_null = true});
}

Node* Emitter::MirrorOf(Node* klass) {
  if (klass->op == Op::kObject) return Object(klass->klass()->mirror);
  return Pure({.op = Op::kMirrorOf, .type = Type::kRef, .first = klass},
              Stamp::Exactly(runtime_.BootClass("java/lang/Class")));
}

Node* Emitter::ReflectedClass(Node* mirror) {
  if (mirror->op == Op::kMirrorOf) return mirror->inputs[0];
  if (mirror->op == Op::kObject && IsMirror(mirror->object))
    return Object(static_cast<Mirror*>(mirror->object)->reflected);
  return LoadFixed(mirror, kMirrorClassOffset, BasicType::kReference);
}

Node* Emitter::ArrayLength(Node* array) {
  if (array->op == Op::kNewArray) return array->inputs[0];
  if (array->op == Op::kObject && array->stamp.klass->is_array())
    return Int(static_cast<Array*>(array->object)->length);
  return Pure({.op = Op::kArrayLength, .type = Type::kI32, .first = array}, Stamp::Range(0, INT32_MAX));
}

Node* Emitter::InstanceOf(Node* object, Class* klass, Class* hint) {
  Stamp stamp = StampOf(object);
  if (object->is_null() || AreDisjoint(stamp, klass)) return Int(0);
  bool is_top = klass->super == nullptr && !klass->is_primitive();
  if (is_top || (stamp.klass != nullptr && stamp.klass->IsSubtypeOf(klass))) return IsNotNull(object);
  Expression expression = {.op = Op::kInstanceOf, .type = Type::kI32, .first = object, .object = klass};
  if (Node* earlier = Find(expression)) return Known(earlier);
  Node* node = Pure(expression, Stamp::Range(0, 1));
  node->bits = stamp.non_null ? 1 : 0;
  node->hint = hint;
  return node;
}

Node* Emitter::IsSubtype(Node* klass, Node* of) {
  if (klass == of) return Int(1);
  if (klass->op == Op::kObject && of->op == Op::kObject) return Int(klass->klass()->IsSubtypeOf(of->klass()) ? 1 : 0);
  return Pure({.op = Op::kIsSubtype, .type = Type::kI32, .first = klass, .second = of}, Stamp::Range(0, 1));
}

Node* Emitter::IsOverridden(Method* method, Node* receiver) {
  return Pure({.op = Op::kIsOverridden, .type = Type::kI32, .first = receiver, .object = method}, Stamp::Range(0, 1));
}

Node* Emitter::LoadFixed(Node* base, size_t offset, BasicType type) {
  Node* node = Pure({.op = Op::kLoadFixed, .type = TypeOf(type), .first = base, .bits = static_cast<int64_t>(offset)});
  node->basic = type;
  return node;
}

Node* Emitter::LoadRaw(Node* base, size_t offset, BasicType type) {
  Node* node = Append(Op::kLoadRaw, TypeOf(type), {base});
  node->bits = static_cast<int64_t>(offset);
  node->basic = type;
  return node;
}

Node* Emitter::FindLoad(const Node* object, const Field* field, const Node* index) const {
  for (const KnownLoad& load : path_.loads) {
    if (load.object == object && load.field == field && load.index == index) return load.value;
  }
  return nullptr;
}

void Emitter::RememberLoad(const KnownLoad& load) {
  if (path_.loads.size() == kMaxKnownLoads) path_.loads.erase(path_.loads.begin());
  path_.loads.push_back(load);
}

void Emitter::ForgetElements() {
  std::erase_if(path_.loads, [](const KnownLoad& load) { return load.field == nullptr; });
}

void Emitter::ForgetMutableMemory() {
  std::erase_if(path_.loads, [](const KnownLoad& load) { return !load.is_immutable; });
}

void Emitter::Fence(Order order) {
  Append(Op::kFence, Type::kVoid)->order = order;
  if (order != Order::kRelease) ForgetMutableMemory();
}

Node* Emitter::FoldField(HeapObject* object, const Field* field) {
  std::optional<RawValue> value = runtime_.ConstantField(object, field);
  if (!value) return nullptr;
  size_t dimensions = field->is_stable ? field->descriptor->view().find_first_not_of('[') : 0;
  return FromRaw(field->type, *value, static_cast<int>(dimensions));
}

Node* Emitter::LoadField(Node* object, Field* field) {
  if (object->op == Op::kObject && (!field->is_static() || field->holder->is_initialized())) {
    if (Node* constant = FoldField(object->object, field)) return constant;
  }
  if (Node* known = FindLoad(object, field, nullptr)) return known;
  Node* node = Append(Op::kLoadField, TypeOf(field->type), {object});
  node->object = field;
  node->stamp = field->type != BasicType::kReference || field->is_injected
                    ? Stamp::Of(field->type)
                    : Stamp::InstanceOf(runtime_.DeclaredClass(field->holder, field->descriptor->view()));
  if (field->holder->name->view() == "java/lang/String" && field->name->view() == "value") node->stamp.non_null = true;
  if (field->is_volatile()) {
    node->order = Order::kVolatile;
    ForgetMutableMemory();
  } else {
    RememberLoad({object, field, nullptr, node, runtime_.IsImmutable(field)});
  }
  return node;
}

void Emitter::StoreField(Node* object, Field* field, Node* value) {
  value = Narrow(value, field->type);
  Node* node = Append(Op::kStoreField, Type::kVoid, {object, value});
  node->object = field;
  if (field->is_volatile()) {
    node->order = Order::kVolatile;
    return ForgetMutableMemory();
  }
  std::erase_if(path_.loads,
                [&](const KnownLoad& load) { return load.field == field && MayBeSame(load.object, object); });
  RememberLoad({object, field, nullptr, value, runtime_.IsImmutable(field)});
}

Node* Emitter::LoadElement(Node* array, Node* index, BasicType type, BasicType stored) {
  bool is_whole = type == stored;
  if (is_whole && array->op == Op::kObject && array->bits > 0 && index->is_constant()) {
    if (auto value = runtime_.StableElement(static_cast<Array*>(array->object), index->stamp.low, type)) {
      return FromRaw(type, *value, static_cast<int>(array->bits) - 1);
    }
  }
  if (Node* known = is_whole ? FindLoad(array, nullptr, index) : nullptr) return known;
  Node* node = Append(Op::kLoadElement, TypeOf(type), {array, index});
  node->basic = type;
  node->bits = static_cast<int64_t>(stored);
  node->stamp = Stamp::Of(type);
  Class* klass = StampOf(array).klass;
  if (klass != nullptr && klass->shape_kind == ShapeKind::kObjectArray)
    node->stamp = Stamp::InstanceOf(klass->component);
  if (klass != nullptr && klass == runtime_.PrimitiveArrayClass(BasicType::kBoolean)) node->stamp = Stamp::Range(0, 1);
  if (is_whole) RememberLoad({array, nullptr, index, node, false});
  return node;
}

void Emitter::StoreElement(Node* array, Node* index, BasicType type, BasicType stored, Node* value) {
  Node* node = Append(Op::kStoreElement, Type::kVoid, {array, index, value});
  node->basic = type;
  node->bits = static_cast<int64_t>(stored);
  std::erase_if(path_.loads, [&](const KnownLoad& load) {
    if (load.field != nullptr || load.value->type != value->type || !MayBeSame(load.object, array)) return false;
    return type != stored || !index->is_constant() || !load.index->is_constant() || load.index == index;
  });
  if (type == stored && SizeOf(type) >= 4) RememberLoad({array, nullptr, index, value, false});
}

}  // namespace coldbrew::hir
