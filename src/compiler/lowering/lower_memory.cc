// Loads and stores with the card barrier, allocation, and the fast paths of monitors.
#include "base/check.h"
#include "base/hash.h"
#include "compiler/lowering/lowering.h"
#include "heap/heap.h"

namespace coldbrew::hir {
namespace {

using Arithmetic = lir::Op;

// Longer arrays are left to the runtime, as are negative lengths.
constexpr int32_t kMaxInlineLength = 1 << 16;

lir::Width WidthOf(BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return lir::Width::kU8;
    case BasicType::kByte: return lir::Width::kI8;
    case BasicType::kChar: return lir::Width::kU16;
    case BasicType::kShort: return lir::Width::kI16;
    default: return lir::Width::kFull;
  }
}

// Whether another thread could see this object's fields out of order once it is stored.
bool MayBeNew(const Node* value) { return value->is_allocation() || value->op == Op::kPhi; }

}  // namespace

lir::Address Lowering::AddressIn(const Node* base, int32_t offset) {
  if (base->op == Op::kObject && (options_.image_methods != nullptr || Heap::NeverMoves(base->object))) {
    return Address::InCage(SymbolFor(CodeSymbol::Kind::kCageOffset, base->object), offset);
  }
  return Address::Field(Use(base), offset);
}

lir::Address Lowering::AddressOfElement(const Node* node) {
  auto shift = static_cast<uint8_t>(Log2SizeOf(node->basic));
  Address address = AddressIn(node->inputs[0], static_cast<int32_t>(ArrayDataOffset(shift)));
  address.index = Use(node->inputs[1]);
  address.scale_log2 = shift;
  return address;
}

lir::Address Lowering::AddressOfUnsafe(const Node* node) {
  Value object = Use(node->inputs[0]);
  Value offset = Use(node->inputs[1]);
  if (node->inputs[0]->is_null()) return Address::At(offset);
  Address address = {.reference = object, .index = offset};
  if (node->bits != 0) return address;
  return Address::At(lir_.Select(IsZero(object), offset, lir_.AddressOf(address)));
}

lir::Value Lowering::LoadMeta(Value base, size_t offset, BasicType type) {
  return lir_.Load(TypeOf(type), Address::Field(base, static_cast<int32_t>(offset)),
                   {WidthOf(type), Order::kInvariant, kMetadata});
}

lir::Value Lowering::LoadClass(Value object) {
  return lir_.Load(Type::kRef, Address::Field(object, 0), {.order = Order::kInvariant, .alias = kHeader});
}

lir::AliasClass Lowering::AliasOf(const Node* node) {
  if (node->op == Op::kLoadElement || node->op == Op::kStoreElement)
    return static_cast<lir::AliasClass>(kFirstElement + node->bits);
  if (node->op != Op::kLoadField && node->op != Op::kStoreField) return lir::kAnyAlias;
  return static_cast<lir::AliasClass>(kFirstField + Hash(node->field()->name->view()) % (UINT16_MAX - kFirstField));
}

lir::Value Lowering::LowerLoad(const Node* node) {
  const Node* base = node->inputs.empty() ? nullptr : node->inputs[0];
  const auto offset = static_cast<int32_t>(node->bits);
  const lir::Access access = {WidthOf(node->basic), node->order, AliasOf(node)};
  switch (node->op) {
    case Op::kClassOf: return LoadClass(Use(base));
    case Op::kMirrorOf: return LoadMeta(Use(base), offsetof(Class, mirror));
    case Op::kArrayLength: {
      Address address = AddressIn(base, kArrayLengthOffset);
      if (node->bits != 0) {
        address.reference = lir_.Select(IsZero(address.reference), Reference(graph_.root->method), address.reference);
      }
      return lir_.Load(Type::kI32, address, {.order = Order::kInvariant, .alias = kHeader});
    }
    case Op::kIsOverridden: {
      Address flag =
          Address::InCage(SymbolFor(CodeSymbol::Kind::kCageOffset, node->object), offsetof(Method, is_overridden));
      return lir_.Load(Type::kI32, flag, {lir::Width::kU8, Order::kPlain, kMetadata});
    }
    // Of constant metadata only a latent class's record is read, and that settles when the class is initialised.
    case Op::kLoadFixed:
      return lir_.Load(node->type, AddressIn(base, offset),
                       {access.width, base->is_leaf() ? Order::kPlain : Order::kInvariant, kMetadata});
    case Op::kLoadRaw: return lir_.Load(node->type, AddressIn(base, offset), access);
    case Op::kLoadThread: return lir_.Load(node->type, Address::InThread(offset), {.alias = kThreadState});
    case Op::kLoadLocal:
      return lir_.Load(node->type, Address::At(Use(base), offset * static_cast<int32_t>(sizeof(Slot))));
    case Op::kLoadField: {
      const Field* field = node->field();
      return lir_.Load(node->type, AddressIn(base, static_cast<int32_t>(field->offset)),
                       {WidthOf(field->type), node->order, access.alias});
    }
    case Op::kLoadElement: return lir_.Load(node->type, AddressOfElement(node), access);
    default: CB_CHECK(node->op == Op::kLoadUnsafe); return lir_.Load(node->type, AddressOfUnsafe(node), access);
  }
}

void Lowering::MarkCard(const Address& address) {
  Value card;
  if (address.index == Value::kNone && address.symbol == lir::Symbol::kNone) {
    // A slot lies in the same card as the granule that holds it.
    Value object = lir_.Convert(Arithmetic::kBitcast, Type::kI32, address.reference);
    Value granule = lir_.Binary(Arithmetic::kAdd, object, lir_.I32(address.displacement >> kRefShift));
    card = lir_.Binary(Arithmetic::kUnsignedShiftRight, granule, lir_.I32(kCardShift - kRefShift));
  } else {
    Value offset = lir_.Binary(Arithmetic::kSub, lir_.AddressOf(address), lir_.Cage());
    card = lir_.Binary(Arithmetic::kUnsignedShiftRight, offset, lir_.I32(kCardShift));
  }
  lir_.Store({.index = card, .displacement = kCardTableOffset}, lir_.I32(kDirtyCard),
             {.width = lir::Width::kU8, .alias = kCards});
}

lir::Value Lowering::LowerStore(const Node* node) {
  const Node* base = node->inputs[0];
  const Node* stored = node->inputs.back();
  const bool is_field = node->op == Op::kStoreField;
  const Address address = is_field                        ? AddressIn(base, static_cast<int32_t>(node->field()->offset))
                          : node->op == Op::kStoreElement ? AddressOfElement(node)
                                                          : AddressOfUnsafe(node);
  lir::Access access = {WidthOf(is_field ? node->field()->type : node->basic), node->order, AliasOf(node)};
  const bool is_reference = stored->type == Type::kRef && !stored->is_null() && address.base == lir::Base::kCage;
  if (is_reference && base == fresh_object_) access.order = Order::kPlain;
  if (is_reference && access.order == Order::kPlain && base != fresh_object_ && MayBeNew(stored))
    access.order = Order::kRelease;

  Value value = Use(stored);
  Value old = Value::kNone;
  switch (node->op) {
    case Op::kCompareAndSwap: old = lir_.CompareAndSwap(address, Use(node->inputs[2]), value, access); break;
    case Op::kExchange: old = lir_.Exchange(address, value, access); break;
    case Op::kFetchAdd: old = lir_.FetchAdd(address, value, access); break;
    default: lir_.Store(address, value, access);
  }
  // An image's objects never move or die.
  bool is_immortal = stored->op == Op::kObject && options_.image_methods != nullptr;
  if (is_reference && base != fresh_object_ && !is_immortal) MarkCard(address);
  return old;
}

lir::Value Lowering::Allocate(Class* klass, Value granules, BlockId slow) {
  const Address top_address = Address::InThread(offsetof(Thread, buffer) + offsetof(AllocationBuffer, top));
  const Address end_address = Address::InThread(offsetof(Thread, buffer) + offsetof(AllocationBuffer, end));
  Value top = lir_.Load(Type::kI32, top_address, {.alias = kAllocationBuffer});
  Value new_top = lir_.Binary(Arithmetic::kAdd, top, granules);
  Expect(
      lir_.Compare(Condition::kBelowEqual, new_top, lir_.Load(Type::kI32, end_address, {.alias = kAllocationBuffer})),
      slow);
  lir_.Store(top_address, new_top, {.alias = kAllocationBuffer});
  Value object = lir_.Convert(Arithmetic::kBitcast, Type::kRef, top);
  lir_.Store(Address::Field(object, 0), Reference(klass), {.alias = kHeader});
  return object;
}

// Failure shows in the result, since a side exit may allocate while an exception is pending.
lir::Value Lowering::CallAllocator(RuntimeEntry entry, std::vector<Value> arguments, const Node* node) {
  Value object = CallRuntime(entry, Type::kRef, std::move(arguments), node->position);
  Expect(IsNotZero(object), LandingOf(node));
  return object;
}

lir::Value Lowering::LowerNew(const Node* node) {
  Class* klass = node->klass();
  auto call = [&] { return CallAllocator(RuntimeEntry::kNewObject, {Reference(klass)}, node); };
  if (IsRare(node) || klass->has_finalizer) return call();
  auto granules = static_cast<int32_t>(klass->instance_size >> kRefShift);
  return WithSlowPath(Type::kRef, [&](BlockId slow) { return Allocate(klass, lir_.I32(granules), slow); }, call);
}

lir::Value Lowering::LowerNewArray(const Node* node) {
  Class* klass = node->klass();
  Value length = Use(node->inputs[0]);
  auto call = [&] { return CallAllocator(RuntimeEntry::kNewArray, {Reference(klass), length}, node); };
  if (IsRare(node)) return call();
  auto bump = [&](BlockId slow) {
    Expect(lir_.Compare(Condition::kBelowEqual, length, lir_.I32(kMaxInlineLength)), slow);
    Value data = lir_.Binary(Arithmetic::kShiftLeft, length, lir_.I32(klass->element_shift));
    auto overhead = static_cast<int32_t>(ArrayDataOffset(klass->element_shift) + kObjectAlignment - 1);
    Value bytes = lir_.Binary(Arithmetic::kAdd, data, lir_.I32(overhead));
    Value array = Allocate(klass, lir_.Binary(Arithmetic::kUnsignedShiftRight, bytes, lir_.I32(kRefShift)), slow);
    lir_.Store(Address::Field(array, kArrayLengthOffset), length, {.alias = kHeader});
    return array;
  };
  return WithSlowPath(Type::kRef, bump, call);
}

lir::Value Lowering::LowerNewMultiArray(const Node* node) {
  auto count = static_cast<int32_t>(node->inputs.size());
  Value lengths = lir_.StackBuffer(AlignUp(count * 4, 8));
  for (int32_t i = 0; i < count; ++i)
    lir_.Store(Address::At(lengths, i * 4), Use(node->inputs[i]), {.alias = kExitBuffer});
  return CallAllocator(RuntimeEntry::kNewMultiArray, {Reference(node->klass()), lengths, lir_.I32(count)}, node);
}

void Lowering::SwapLockBit(Value object, uint32_t from_bits, uint32_t to_bits, BlockId slow) {
  Address status = Address::Field(object, offsetof(HeapObject, status));
  Value found = lir_.Load(Type::kI32, status, {.order = Order::kRelaxed});
  Value rest = lir_.Binary(Arithmetic::kAnd, found, lir_.I32(static_cast<int32_t>(~(kLockedBit | kContendedBit))));
  Value expected = lir_.Binary(Arithmetic::kOr, rest, lir_.I32(static_cast<int32_t>(from_bits)));
  Value desired = lir_.Binary(Arithmetic::kOr, rest, lir_.I32(static_cast<int32_t>(to_bits)));
  Expect(Equal(lir_.CompareAndSwap(status, expected, desired), expected), slow);
}

void Lowering::LowerLock(const Node* node) {
  Value object = Use(node->inputs[0]);
  auto call = [&] { return CallRuntime(RuntimeEntry::kLock, Type::kVoid, {object}, node->position); };
  auto push = [&](BlockId slow) {
    const Address top_address = Address::InThread(offsetof(Thread, lock_top));
    Value top = lir_.Load(Type::kI64, top_address, {.alias = kThreadState});
    Value end = lir_.Load(Type::kI64, Address::InThread(offsetof(Thread, lock_end)), {.alias = kThreadState});
    Expect(lir_.Compare(Condition::kBelow, top, end), slow);
    SwapLockBit(object, 0, kLockedBit, slow);
    lir_.Store(Address::At(top), lir_.Convert(Arithmetic::kZeroExtend, Type::kI64, object), {.alias = kThreadState});
    lir_.Store(top_address, lir_.Binary(Arithmetic::kAdd, top, lir_.I64(sizeof(LockEntry))), {.alias = kThreadState});
    return Value::kNone;
  };
  IsRare(node) ? call() : WithSlowPath(Type::kVoid, push, call);
}

void Lowering::LowerUnlock(const Node* node) {
  Value object = Use(node->inputs[0]);
  auto call = [&] { return CallThrowing(RuntimeEntry::kUnlock, Type::kVoid, {object}, node); };
  auto pop = [&](BlockId slow) {
    const Address top_address = Address::InThread(offsetof(Thread, lock_top));
    Value top = lir_.Load(Type::kI64, top_address, {.alias = kThreadState});
    Value newest = lir_.Binary(Arithmetic::kSub, top, lir_.I64(sizeof(LockEntry)));
    Value entry = lir_.Load(Type::kI64, Address::At(newest), {.alias = kThreadState});
    Expect(Equal(entry, lir_.Convert(Arithmetic::kZeroExtend, Type::kI64, object)), slow);
    SwapLockBit(object, kLockedBit, 0, slow);
    lir_.Store(top_address, newest, {.alias = kThreadState});
    return Value::kNone;
  };
  IsRare(node) ? call() : WithSlowPath(Type::kVoid, pop, call);
}

}  // namespace coldbrew::hir
