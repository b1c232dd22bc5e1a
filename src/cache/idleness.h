// Compiling that nobody asked for must never be felt.
#pragma once
#include <optional>
#include <string_view>

namespace coldbrew {

// Nothing if it may go ahead.
std::optional<std::string_view> WhyNotOptimizeUnasked();

// Leaves this process only the processor and disk time that no other wants.
void RunOnlyWhenIdle();

}  // namespace coldbrew
