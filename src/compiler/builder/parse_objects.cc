// Fields, arrays, allocation and type tests, with the checks that they need.
#include "compiler/builder/parser.h"

namespace coldbrew::hir {
namespace {

// Whether knowing the object opens more than the saving of one load.
bool IsWorthAGuard(const Class* klass) {
  return klass->is_hidden || klass->name->view().starts_with("java/lang/invoke/");
}

}  // namespace

void Parser::CheckNull(Node* object) {
  if (emit_.StampOf(object).non_null) return;
  Check({.op = Op::kNullCheck, .first = object});
  emit_.Refine(object, {.non_null = true});
}

void Parser::CheckInitialized(Class* klass) {
  if (klass->is_initialized()) return;
  // Code runs only once its class, and so every superclass, is initialised or is being initialised by this thread.
  for (const Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    Class* holder = parser->method_->holder;
    if (holder == klass || (!klass->is_interface() && !holder->is_interface() && holder->IsSubtypeOf(klass))) return;
  }
  Expression check = {.op = Op::kInitCheck, .object = klass};
  if (emit_.Find(check) != nullptr) return;
  Check(check);
  emit_.ForgetMutableMemory();
}

bool Parser::FoldLatentStatic(Field* field) {
  Class* holder = field->holder;
  if (holder->init_state != InitState::kLatent || options_.image_methods == nullptr) return false;
  Node* value = emit_.FoldField(holder->mirror, field);
  if (value == nullptr || value->op != Op::kObject || !IsWorthAGuard(value->stamp.klass)) return false;
  Node* group = emit_.LoadFixed(emit_.Object(holder), offsetof(Class, recorded_group), BasicType::kReference);
  Fork fork = emit_.Branch(emit_.IsNotNull(group), kAlways);
  if (fork.if_false) {
    emit_.Resume(std::move(fork.if_false));
    ExitUnlinked();
  }
  emit_.Resume(std::move(fork.if_true));
  Push(value);
  return true;
}

void Parser::ParseField(Instruction at) {
  Field* field = runtime_.ResolvedField(method_, at);
  if (field == nullptr) return ExitUnlinked();
  if (field->is_static()) CheckInitialized(field->holder);
  if (at.opcode() == Opcode::kGetstatic && FoldLatentStatic(field)) return;
  Node* value = at.opcode() == Opcode::kPutstatic || at.opcode() == Opcode::kPutfield ? Pop() : nullptr;
  Node* object = field->is_static() ? emit_.Object(field->holder->mirror) : Pop();
  CheckNull(object);
  value != nullptr ? emit_.StoreField(object, field, value) : Push(emit_.LoadField(object, field));
}

void Parser::CheckStore(Node* array, Node* value) {
  if (value->is_null()) return;
  if (value->op == Op::kLoadElement && value->inputs[0] == array) return;
  Node* array_class = emit_.ClassOf(array);
  if (array_class->op == Op::kObject && array_class->klass()->is_array()) {
    Class* component = array_class->klass()->component;
    Class* klass = emit_.StampOf(value).klass;
    if (component->super == nullptr || (klass != nullptr && klass->IsSubtypeOf(component))) return;
  }
  Check({.op = Op::kStoreCheck, .first = array_class, .second = value});
}

void Parser::ParseElement(BasicType type, bool is_store) {
  Node* value = is_store ? Pop() : nullptr;
  Node* index = Pop();
  Node* array = Pop();
  CheckNull(array);
  Node* length = emit_.ArrayLength(array);
  Node* in_bounds = emit_.Compare(Condition::kBelow, index, length);
  bool is_proved = in_bounds->IsInteger(1) ||
                   (emit_.StampOf(index).low >= 0 && emit_.Compare(Condition::kLess, index, length)->IsInteger(1));
  if (!is_proved) {
    Check({.op = Op::kBoundsCheck, .first = index, .second = length});
    emit_.Assume(in_bounds, true);
  }
  if (!is_store) return Push(emit_.LoadElement(array, index, type, type));
  if (type == BasicType::kReference) CheckStore(array, value);
  if (type == BasicType::kByte && !emit_.StampOf(value).IsWithin(Stamp::Of(BasicType::kBoolean))) {
    // The instruction serves boolean arrays too, which keep one bit.
    Node* booleans = emit_.Object(runtime_.PrimitiveArrayClass(BasicType::kBoolean));
    Node* is_boolean = emit_.Compare(Condition::kEqual, emit_.ClassOf(array), booleans);
    value = emit_.Select(is_boolean, emit_.Narrow(value, BasicType::kBoolean), value);
  }
  emit_.StoreElement(array, index, type, type, value);
}

Node* Parser::NewObject(Class* klass) {
  CheckInitialized(klass);
  Node* object = AppendThrowing(emit_.NewNode({.op = Op::kNew, .type = Type::kRef, .object = klass}));
  object->stamp = Stamp::Exactly(klass);
  return object;
}

Node* Parser::NewArray(Class* array_class, Node* length) {
  Node* array =
      AppendThrowing(emit_.NewNode({.op = Op::kNewArray, .type = Type::kRef, .first = length, .object = array_class}));
  array->stamp = Stamp::Exactly(array_class);
  emit_.Refine(length, Stamp::Range(0, INT32_MAX));
  return array;
}

void Parser::ParseAllocation(Instruction at) {
  if (at.opcode() == Opcode::kNewarray) return Push(NewArray(runtime_.PrimitiveArrayClass(BasicType{at.u8(1)}), Pop()));
  Class* klass = runtime_.ResolvedClass(method_, at.constant_index());
  if (klass == nullptr) return ExitUnlinked();
  if (at.opcode() == Opcode::kNew) {
    return klass->is_abstract() || klass->is_interface() ? ExitUnlinked() : Push(NewObject(klass));
  }
  if (at.opcode() == Opcode::kAnewarray) {
    if (klass->array_class != nullptr) return Push(NewArray(klass->array_class, Pop()));
    Node* arguments[] = {emit_.Object(klass), Pop()};
    return Push(CallRuntime(RuntimeEntry::kNewArrayOf, Type::kRef, arguments));
  }
  Node* array = emit_.graph().NewNode(Op::kNewMultiArray, Type::kRef, std::span(slots_).last(at.u8(3)));
  slots_.resize(slots_.size() - at.u8(3));
  array->object = klass;
  array->stamp = Stamp::Exactly(klass);
  Push(AppendThrowing(array));
}

void Parser::ParseTypeTest(Instruction at) {
  const bool is_cast = at.opcode() == Opcode::kCheckcast;
  Class* klass = runtime_.ResolvedClass(method_, at.constant_index());
  Node* object = Peek();
  if (klass == nullptr) {
    // Null passes without resolving the class.
    Fork fork = emit_.Branch(emit_.IsNull(object), kAlways);
    emit_.Resume(std::move(fork.if_false));
    if (emit_.is_reachable()) ExitUnlinked();
    emit_.Resume(std::move(fork.if_true));
    if (emit_.is_reachable()) slots_.back() = is_cast ? emit_.Null() : emit_.Int(0);
    return;
  }
  Class* hint = nullptr;
  if (profile_ != nullptr && CountAt(bci_) / 16 >= uint64_t{CountAt(bci_ + 1)} + CountAt(bci_ + 2)) {
    hint = (*profile_->types.get())[bci_];
  }
  if (!is_cast) return Push(emit_.InstanceOf(Pop(), klass, hint));
  Stamp stamp = emit_.StampOf(object);
  if (object->is_null() || klass->super == nullptr || (stamp.klass != nullptr && stamp.klass->IsSubtypeOf(klass)))
    return;
  Check({.op = Op::kCastCheck, .first = object, .bits = stamp.non_null ? 1 : 0, .object = klass}, hint);
  emit_.Refine(object, Stamp::InstanceOf(klass));
}

}  // namespace coldbrew::hir
