// Gathers everything that an executable carries besides its image.
#pragma once
#include <string>

#include "base/error.h"
#include "classfile/jdk_home.h"
#include "options/launch_options.h"
#include "package/executable.h"

namespace coldbrew {

struct HomePackage {
  std::string jdk_archive;
  std::string program_archive;
  StoredProgram program;
};

Result<HomePackage> PackageHome(const JdkHome& jdk, const LaunchOptions& options);

}  // namespace coldbrew
