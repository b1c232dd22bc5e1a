#include "base/format.h"

#include <fmt/format-inl.h>

#include <cstdio>

// Debian ships fmt as a shared library only, and executables may depend on nothing but glibc.
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl(locale_ref) -> char;
template void fmt::detail::vformat_to(buffer<char>&, string_view, basic_format_args<format_context>, locale_ref);

namespace coldbrew {

void WriteToStandardError(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace coldbrew
