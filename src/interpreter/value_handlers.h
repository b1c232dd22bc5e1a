// Constants, locals, the operand stack and arithmetic.
#pragma once
#include <cmath>
#include <limits>
#include <type_traits>

#include "interpreter/dispatch.h"
#include "runtime/exceptions.h"

namespace coldbrew::interpreter {

template <typename T, int kValue>
CB_HANDLER(Constant) {
  Push(sp, static_cast<T>(kValue));
  CB_NEXT(1);
}

template <int kBytes>
CB_HANDLER(Immediate) {
  Push<int32_t>(sp, kBytes == 1 ? static_cast<int8_t>(pc[1]) : static_cast<int16_t>(Index(pc)));
  CB_NEXT(1 + kBytes);
}

// The local's number follows the opcode, unless the opcode implies it.
inline constexpr int kExplicit = -1;

template <typename T, int kLocal>
CB_HANDLER(Load) {
  Push(sp, Read<T>(locals + (kLocal == kExplicit ? pc[1] : kLocal)));
  CB_NEXT(kLocal == kExplicit ? 2 : 1);
}

template <typename T, int kLocal>
CB_HANDLER(Store) {
  StoreUnaligned(locals + (kLocal == kExplicit ? pc[1] : kLocal), Pop<T>(sp));
  CB_NEXT(kLocal == kExplicit ? 2 : 1);
}

inline CB_HANDLER(Increment) {
  locals[pc[1]] += static_cast<int8_t>(pc[2]);
  CB_NEXT(3);
}

template <int kSlots>
CB_HANDLER(Drop) {
  sp -= kSlots;
  CB_NEXT(1);
}

// Copies the top kSlots to beneath the kUnder below them.
template <int kSlots, int kUnder>
CB_HANDLER(Duplicate) {
  for (int i = 1; i <= kSlots + kUnder && kUnder != 0; ++i) sp[kSlots - i] = sp[-i];
  if constexpr (kUnder == 0) {
    std::memcpy(sp, sp - kSlots, kSlots * sizeof(Slot));
  } else {
    std::memcpy(sp - kSlots - kUnder, sp, kSlots * sizeof(Slot));
  }
  sp += kSlots;
  CB_NEXT(1);
}

inline CB_HANDLER(Swap) {
  std::swap(sp[-1], sp[-2]);
  CB_NEXT(1);
}

// Integers are unsigned here, so that they wrap.
template <typename T, auto kOperation, typename Right = T>
CB_HANDLER(Binary) {
  auto right = Pop<Right>(sp);
  auto left = Pop<T>(sp);
  Push(sp, kOperation(left, right));
  CB_NEXT(1);
}

template <typename T, auto kOperation>
CB_HANDLER(Unary) {
  auto value = Pop<T>(sp);
  Push(sp, kOperation(value));
  CB_NEXT(1);
}

[[gnu::noinline]] inline CB_HANDLER(ThrowZeroDivisor) {
  Save(frame, pc, sp);
  ThrowDivisionByZero(thread);
  CB_GO(Unwind);
}

template <typename T, bool kRemainder>
CB_HANDLER(Divide) {
  auto right = Pop<T>(sp);
  auto left = Pop<T>(sp);
  if (right == 0) [[unlikely]] {
    CB_GO(ThrowZeroDivisor);
  }
  // The machine traps on the one quotient that overflows.
  if (right == -1) {
    Push<std::make_unsigned_t<T>>(sp, kRemainder ? 0 : 0 - static_cast<std::make_unsigned_t<T>>(left));
  } else {
    Push<T>(sp, kRemainder ? left % right : left / right);
  }
  CB_NEXT(1);
}

inline constexpr auto kAdd = [](auto left, auto right) { return left + right; };
inline constexpr auto kSubtract = [](auto left, auto right) { return left - right; };
inline constexpr auto kMultiply = [](auto left, auto right) { return left * right; };
inline constexpr auto kQuotient = [](auto left, auto right) { return left / right; };
inline constexpr auto kFloatRemainder = [](auto left, auto right) { return std::fmod(left, right); };
inline constexpr auto kAnd = [](auto left, auto right) { return left & right; };
inline constexpr auto kOr = [](auto left, auto right) { return left | right; };
inline constexpr auto kXor = [](auto left, auto right) { return left ^ right; };
inline constexpr auto kShiftLeft = [](auto value, uint32_t count) { return value << (count % (8 * sizeof value)); };
inline constexpr auto kShiftRight = [](auto value, uint32_t count) { return value >> (count % (8 * sizeof value)); };
inline constexpr auto kNegate = [](auto value) { return -value; };

template <int32_t kUnordered>
inline constexpr auto kCompare = [](auto left, auto right) -> int32_t {
  if (left == right) return 0;
  if (left < right) return -1;
  return left > right ? 1 : kUnordered;
};

// Types narrower than an int come back extended to one.
template <typename To>
inline constexpr auto kConvert = []<typename From>(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return To{0};
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    return value <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(value);
  } else {
    return +static_cast<To>(value);
  }
};

}  // namespace coldbrew::interpreter
