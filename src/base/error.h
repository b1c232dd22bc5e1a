// Errors at the tool boundary: a message that says what is wrong and what to do about it.
#pragma once
#include <expected>
#include <string>

#include "base/format.h"

namespace coldbrew {

struct Error {
  std::string message;
};

template <typename T = void>
using Result = std::expected<T, Error>;

template <typename... Args>
[[nodiscard]] std::unexpected<Error> Fail(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Error{fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace coldbrew
