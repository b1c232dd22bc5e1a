// Unsafe's accesses at an object and an offset. Their names are a verb, a type and an ordering.
#include "base/strings.h"
#include "compiler/builder/intrinsics.h"

namespace coldbrew::hir {
namespace {

struct UnsafeAccess {
  Op op;
  BasicType type;
  Order order;
  bool gives_success;
};

std::optional<UnsafeAccess> ParseName(std::string_view name) {
  constexpr std::pair<std::string_view, Op> kVerbs[] = {
      {"compareAndExchange", Op::kCompareAndSwap},
      {"compareAndSet", Op::kCompareAndSwap},
      {"weakCompareAndSet", Op::kCompareAndSwap},
      {"getAndAdd", Op::kFetchAdd},
      {"getAndSet", Op::kExchange},
      {"get", Op::kLoadUnsafe},
      {"put", Op::kStoreUnsafe},
  };
  constexpr std::pair<std::string_view, BasicType> kTypes[] = {
      {"Boolean", BasicType::kBoolean}, {"Byte", BasicType::kByte},     {"Char", BasicType::kChar},
      {"Short", BasicType::kShort},     {"Int", BasicType::kInt},       {"Long", BasicType::kLong},
      {"Float", BasicType::kFloat},     {"Double", BasicType::kDouble}, {"Reference", BasicType::kReference},
  };
  constexpr std::pair<std::string_view, Order> kOrders[] = {
      {"Unaligned", Order::kPlain}, {"Plain", Order::kPlain},     {"Opaque", Order::kRelaxed},
      {"Acquire", Order::kAcquire}, {"Release", Order::kRelease}, {"Volatile", Order::kVolatile},
  };
  auto consume = [&](const auto& table, auto& value) {
    for (const auto& [text, meaning] : table) {
      if (!ConsumePrefix(name, text)) continue;
      value = meaning;
      return true;
    }
    return false;
  };
  UnsafeAccess access = {.order = Order::kPlain, .gives_success = name.contains("ompareAndSet")};
  if (!consume(kVerbs, access.op) || !consume(kTypes, access.type)) return std::nullopt;
  consume(kOrders, access.order);
  if (!name.empty()) return std::nullopt;
  if (access.op == Op::kLoadUnsafe || access.op == Op::kStoreUnsafe) return access;
  // The library builds the other atomic operations from these.
  access.order = Order::kVolatile;
  return SizeOf(access.type) >= 4 && !IsFloatingPoint(access.type) ? std::optional(access) : std::nullopt;
}

bool BuildAccess(IntrinsicCall& call) {
  Emitter& emit = call.emit;
  const UnsafeAccess access = *ParseName(call.method->name->view());
  Type type = access.op == Op::kStoreUnsafe ? Type::kVoid : TypeOf(access.type);
  Node* node = emit.Append(emit.graph().NewNode(access.op, type, call.arguments.subspan(1)));
  node->basic = access.type;
  node->order = access.order;
  node->bits = emit.StampOf(call[1]).non_null || access.type == BasicType::kReference ? 1 : 0;
  if (access.op != Op::kLoadUnsafe) emit.ForgetAllMemory();
  if (access.order != Order::kPlain) emit.ForgetMutableMemory();
  if (access.gives_success) return call.Give(emit.Compare(Condition::kEqual, node, call[3]));
  if (access.type == BasicType::kBoolean && type != Type::kVoid) {
    return call.Give(emit.Compare(Condition::kNotEqual, node, emit.Int(0)));
  }
  node->stamp = Stamp::Of(access.type);
  return call.Give(node);
}

}  // namespace

Intrinsic FindUnsafeAccess(const Method* method) {
  std::string_view descriptor = method->descriptor->view();
  if (method->holder->name->view() != "jdk/internal/misc/Unsafe" || !descriptor.starts_with("(Ljava/lang/Object;J"))
    return nullptr;
  std::optional<UnsafeAccess> access = ParseName(method->name->view());
  if (!access) return nullptr;
  // Overloads with one more argument choose a byte order.
  int count = access->op == Op::kLoadUnsafe ? 2 : access->op == Op::kCompareAndSwap ? 4 : 3;
  return ParameterCount(descriptor) == count ? BuildAccess : nullptr;
}

}  // namespace coldbrew::hir
