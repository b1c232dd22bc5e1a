// The messages of JEP 358, as in: Cannot invoke "String.length()" because "name" is null.
#pragma once
#include <cstdint>
#include <string>

namespace coldbrew {

struct Method;

// Empty if the instruction cannot have met a null, as when the program made the exception itself.
std::string DescribeNullPointer(const Method* method, uint32_t bci);

}  // namespace coldbrew
