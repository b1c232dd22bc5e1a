// Subtype tests, through the display of superclasses and the table of interfaces.
#include "compiler/lowering/lowering.h"

namespace coldbrew::hir {
namespace {

using Arithmetic = lir::Op;

bool IsInDisplays(const Class* klass) {
  return !klass->is_interface() && !klass->is_array() && klass->depth < Class::kDisplaySize;
}

}  // namespace

// Gives the interface's index in the class's table.
lir::Value Lowering::FindInterface(Value klass, Class* interface, BlockId missing) {
  Value table = LoadMeta(klass, offsetof(Class, interface_table));
  Value mask = LoadMeta(klass, offsetof(Class, interface_mask), BasicType::kChar);
  BlockId probe = lir_.NewBlock();
  BlockId other = lir_.NewBlock();
  BlockId found = lir_.NewBlock();
  Value position = lir_.Phi(probe, Type::kI32);
  lir_.AddPhiInput(position, lir_.current_block(),
                   lir_.I32(static_cast<int32_t>(interface->interface_hash & UINT16_MAX)));
  lir_.Jump(probe);
  lir_.SetBlock(probe);
  Value index = lir_.Binary(Arithmetic::kAnd, position, mask);
  Value entry = lir_.Load(Type::kRef, Address::Element(table, index, 2, kHeaderSize),
                          {.order = Order::kInvariant, .alias = kMetadata});
  lir_.Branch(Equal(entry, Reference(interface)), found, other, 3, 1);
  lir_.SetBlock(other);
  lir_.AddPhiInput(position, other, lir_.Binary(Arithmetic::kAdd, index, lir_.I32(1)));
  lir_.Branch(IsZero(entry), missing, probe);
  lir_.SetBlock(found);
  return index;
}

void Lowering::TestSubtype(Value klass, Class* of, Class* hint, const Targets& targets) {
  auto finish = [&](Value holds) {
    lir_.Branch(holds, targets.yes, targets.no, targets.yes_weight, targets.no_weight);
  };
  if (IsLeafType(of)) return finish(Equal(klass, Reference(of)));
  if (IsInDisplays(of)) {
    return finish(Equal(LoadMeta(klass, offsetof(Class, display) + sizeof(Ref<Class>) * of->depth), Reference(of)));
  }
  if (of->is_array() && of->component->super == nullptr) {
    Value kind = LoadMeta(klass, offsetof(Class, shape_kind), BasicType::kBoolean);
    return finish(Equal(kind, lir_.I32(static_cast<int32_t>(ShapeKind::kObjectArray))));
  }
  if (hint == nullptr && !of->is_interface()) hint = of;
  if (hint != nullptr) {
    BlockId other = lir_.NewBlock();
    lir_.Branch(Equal(klass, Reference(hint)), hint->IsSubtypeOf(of) ? targets.yes : targets.no, other, 8, 1);
    lir_.SetBlock(other);
  }
  if (hint != nullptr) return finish(CallRuntime(RuntimeEntry::kIsSubtype, Type::kI32, {klass, Reference(of)}));
  FindInterface(klass, of, targets.no);
  lir_.Jump(targets.yes);
}

void Lowering::TestInstance(const Node* node, const Targets& targets) {
  Value object = Use(node->inputs[0]);
  if (node->bits == 0) {
    BlockId not_null = lir_.NewBlock();
    lir_.Branch(IsZero(object), node->op == Op::kCastCheck ? targets.yes : targets.no, not_null, 1, 16);
    lir_.SetBlock(not_null);
  }
  TestSubtype(LoadClass(object), node->klass(), node->hint, targets);
}

void Lowering::LowerCastCheck(const Node* node) {
  Value object = Use(node->inputs[0]);
  Class* klass = node->klass();
  // Comparing with the class that is likely spares a look at the object's.
  Class* likely = klass->has_subclass || klass->is_interface() ? node->hint : klass;
  if (likely != nullptr && !likely->IsSubtypeOf(klass)) likely = nullptr;
  auto test = [&](BlockId slow) {
    BlockId passed = lir_.NewBlock();
    if (likely == nullptr || klass->is_array() || (likely != klass && IsInDisplays(klass))) {
      TestInstance(node, {passed, slow, 1, 0});
    } else {
      BlockId not_null = lir_.NewBlock();
      lir_.Branch(node->bits == 0 ? IsZero(object) : lir_.I32(0), passed, not_null, 1, 16);
      lir_.SetBlock(not_null);
      lir_.Branch(Equal(LoadClass(object), Reference(likely)), passed, slow, 1, 0);
    }
    lir_.SetBlock(passed);
    return Value::kNone;
  };
  auto call = [&] {
    if (likely != nullptr && !IsLeafType(klass))
      return CallThrowing(RuntimeEntry::kCheckCast, Type::kVoid, {object, Reference(klass)}, node);
    // The test was complete, so nothing rejoins, and nothing need be kept for afterwards.
    ThrowUnless(lir_.I32(0), RuntimeEntry::kCheckCast, {object, Reference(klass)}, node);
    return Value::kNone;
  };
  WithSlowPath(Type::kVoid, test, call);
}

// A sufficient test for any two classes, and a necessary one if `of` is in displays.
lir::Value Lowering::IsInDisplay(Value klass, Value of) {
  Value depth = LoadMeta(of, offsetof(Class, depth), BasicType::kChar);
  Value index = lir_.Binary(Arithmetic::kAnd, depth, lir_.I32(Class::kDisplaySize - 1));
  Address entry = Address::Element(klass, index, 2, offsetof(Class, display));
  return Equal(lir_.Load(Type::kRef, entry, {.order = Order::kInvariant, .alias = kMetadata}), of);
}

lir::Value Lowering::LowerIsSubtype(const Node* node) {
  Value klass = Use(node->inputs[0]);
  return Materialize([&](BlockId yes, BlockId no) {
    Value of = Use(node->inputs[1]);
    BlockId different = lir_.NewBlock();
    lir_.Branch(Equal(klass, of), yes, different);
    lir_.SetBlock(different);
    if (node->inputs[1]->op == Op::kObject) return TestSubtype(klass, node->inputs[1]->klass(), nullptr, {yes, no});
    BlockId unsettled = lir_.NewBlock();
    lir_.Branch(IsInDisplay(klass, of), yes, unsettled);
    lir_.SetBlock(unsettled);
    lir_.Branch(CallRuntime(RuntimeEntry::kIsSubtype, Type::kI32, {klass, of}), yes, no);
  });
}

void Lowering::LowerStoreCheck(const Node* node) {
  const Node* array_class = node->inputs[0];
  Value value = Use(node->inputs[1]);
  auto call = [&] {
    return CallThrowing(RuntimeEntry::kCheckArrayStore, Type::kVoid, {Use(array_class), value}, node);
  };
  auto test = [&](BlockId slow) {
    BlockId passed = lir_.NewBlock();
    BlockId not_null = lir_.NewBlock();
    lir_.Branch(node->inputs[1]->stamp.non_null ? lir_.I32(0) : IsZero(value), passed, not_null, 1, 16);
    lir_.SetBlock(not_null);
    if (array_class->op == Op::kObject && array_class->klass()->is_array()) {
      TestSubtype(LoadClass(value), array_class->klass()->component, nullptr, {passed, slow, 1, 0});
    } else {
      // Most arrays are of Object, which needs no look at the value.
      Value component = LoadMeta(Use(array_class), offsetof(Class, component));
      BlockId narrower = lir_.NewBlock();
      lir_.Branch(IsZero(LoadMeta(component, offsetof(Class, depth), BasicType::kChar)), passed, narrower);
      lir_.SetBlock(narrower);
      lir_.Branch(IsInDisplay(LoadClass(value), component), passed, slow, 1, 0);
    }
    lir_.SetBlock(passed);
    return Value::kNone;
  };
  IsRare(node) ? call() : WithSlowPath(Type::kVoid, test, call);
}

void Lowering::LowerInitCheck(const Node* node) {
  auto test = [&](BlockId slow) {
    Address state =
        Address::InCage(SymbolFor(CodeSymbol::Kind::kCageOffset, node->object), offsetof(Class, init_state));
    // Later loads of statics cannot pass this one, since its slow path may write them.
    Expect(IsZero(lir_.Load(Type::kI32, state, {lir::Width::kU8, Order::kPlain, kMetadata})), slow);
    return Value::kNone;
  };
  WithSlowPath(Type::kVoid, test, [&] {
    return CallThrowing(RuntimeEntry::kInitializeClass, Type::kVoid, {Reference(node->object)}, node);
  });
}

lir::Value Lowering::LowerInterfaceTarget(const Node* node) {
  Value klass = Use(node->inputs[0]);
  Method* method = node->method();
  auto call = [&] { return CallAllocator(RuntimeEntry::kSelectInterfaceMethod, {klass, Reference(method)}, node); };
  if (IsRare(node)) return call();
  auto look_up = [&](BlockId slow) {
    constexpr lir::Access kFixed = {.order = Order::kInvariant, .alias = kMetadata};
    Value index = FindInterface(klass, method->holder, slow);
    Value starts = LoadMeta(klass, offsetof(Class, interface_methods));
    Value first = lir_.Load(Type::kI32, Address::Element(starts, index, 2, kHeaderSize), kFixed);
    auto offset = static_cast<int32_t>(Class::VtableOffset() + sizeof(Ref<Method>) * method->table_index);
    return lir_.Load(Type::kRef, Address::Element(klass, first, 2, offset), kFixed);
  };
  return WithSlowPath(Type::kRef, look_up, [&] {
    ThrowUnless(lir_.I32(0), RuntimeEntry::kSelectInterfaceMethod, {klass, Reference(method)}, node);
    return lir_.Null();
  });
}

}  // namespace coldbrew::hir
