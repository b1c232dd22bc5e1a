// `coldbrew home`.
#pragma once
#include <string>

#include "base/error.h"

namespace coldbrew {

// Makes or refreshes a folder that is shaped like a JDK but whose commands run Coldbrew, and gives its path.
Result<std::string> MakeJdkShapedHome();

}  // namespace coldbrew
