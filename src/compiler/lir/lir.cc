#include "compiler/lir/lir.h"

#include "base/hash.h"

namespace coldbrew::lir {
namespace {

template <typename T>
uint64_t HashElements(const std::vector<T>& elements, uint64_t seed) {
  return Hash(ByteSpan(reinterpret_cast<const uint8_t*>(elements.data()), elements.size() * sizeof(T)), seed);
}

}  // namespace

Condition Negated(Condition condition, Type type) {
  // Conditions come in opposite pairs. On floats, the opposite also differs in what it says of NaN.
  constexpr int kToUnsigned = static_cast<int>(Condition::kBelow) - static_cast<int>(Condition::kLess);
  int opposite = static_cast<int>(condition) ^ 1;
  if (IsFloat(type) && condition >= Condition::kLess) {
    opposite += condition >= Condition::kBelow ? -kToUnsigned : kToUnsigned;
  }
  return static_cast<Condition>(opposite);
}

Condition Swapped(Condition condition) {
  using enum Condition;
  static constexpr Condition kSwapped[] = {kEqual,        kNotEqual, kGreater,    kLessEqual, kLess,
                                           kGreaterEqual, kAbove,    kBelowEqual, kBelow,     kAboveEqual};
  return kSwapped[static_cast<int>(condition)];
}

uint64_t ContentHash(const Function& function, uint64_t seed) {
  static_assert(sizeof(Block) == 32 && sizeof(Edge) == 12, "padding would make the hash unstable");
  uint64_t hash = HashElements(function.parameter_types, seed + static_cast<uint64_t>(function.result_type));
  hash = HashElements(function.instructions, hash);
  hash = HashElements(function.operand_pool, hash);
  hash = HashElements(function.blocks, hash);
  hash = HashElements(function.edge_pool, hash);
  return HashElements(function.predecessor_pool, hash);
}

}  // namespace coldbrew::lir
