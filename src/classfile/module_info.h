// Reads module descriptors. The JDK's own code does that for the running program; the build tools need only this.
#pragma once
#include <string_view>
#include <vector>

#include "base/bits.h"

namespace coldbrew {

// The modules that a module-info.class requires. Empty if it is malformed.
std::vector<std::string_view> RequiredModules(ByteSpan module_info);

}  // namespace coldbrew
