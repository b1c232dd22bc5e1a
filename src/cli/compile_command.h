// `coldbrew compile`.
#pragma once
#include <string>
#include <vector>

#include "base/error.h"

namespace coldbrew {

struct CompileRequest {
  std::string output_path;
  std::vector<std::string> profile_paths;
  bool train = false;
  bool quick = false;
  std::vector<std::string> java_arguments;
};

Result<> CompileExecutable(const CompileRequest& request);

}  // namespace coldbrew
