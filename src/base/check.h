// Checks of Coldbrew's own invariants. Bad input is reported through Error or a Java exception instead.
#pragma once
#include <string_view>

#include "base/format.h"

namespace coldbrew {

[[noreturn]] void Abort(std::string_view message);
[[noreturn]] void FailCheck(const char* condition, const char* file, int line);

template <typename... Args>
[[noreturn]] void Fatal(fmt::format_string<Args...> format, Args&&... args) {
  Abort(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace coldbrew

#define CB_CHECK(condition)                                   \
  (__builtin_expect(static_cast<bool>(condition), 1) ? void() \
                                                     : ::coldbrew::FailCheck(#condition, __FILE_NAME__, __LINE__))
