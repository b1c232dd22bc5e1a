// Text formatting. Only fmt's light header is exposed; format.cc holds the one copy of its implementation.
#pragma once
#include <fmt/core.h>

#include <string>
#include <string_view>

namespace coldbrew {

// Writes to standard error, unbuffered. Coldbrew's own messages never go to standard output.
void WriteToStandardError(std::string_view text);

template <typename... Args>
void Log(fmt::format_string<Args...> format, Args&&... args) {
  WriteToStandardError(fmt::format(format, std::forward<Args>(args)...) + "\n");
}

}  // namespace coldbrew
