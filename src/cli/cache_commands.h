// `coldbrew optimize` and `coldbrew cache`.
#pragma once
#include <string>
#include <vector>

#include "base/error.h"

namespace coldbrew {

struct OptimizeRequest {
  // With none, every program whose image is behind its runs.
  std::vector<std::string> java_arguments;
  bool when_idle = false;
  bool quick = false;
};

Result<> Optimize(const OptimizeRequest& request);
Result<> ListCache();
Result<> ClearCache();

}  // namespace coldbrew
