// Gathers everything that an executable carries besides its image.
#pragma once
#include <span>
#include <string>

#include "base/error.h"
#include "classfile/class_path.h"
#include "classfile/jdk_home.h"
#include "options/launch_options.h"
#include "package/executable.h"

namespace coldbrew {

struct HomePackage {
  std::string jdk_archive;
  std::string program_archive;
  std::string modules_index;
  StoredProgram program;

  ExecutableParts PartsWith(ByteSpan image) const {
    return {image, AsBytes(jdk_archive), AsBytes(program_archive), program, AsBytes(modules_index)};
  }
};

// Where the copy of one of its entries lies, relative to the home.
std::string PathInHome(const ClassPath& class_path, const ClassPathEntry& entry);

// `used_modules` are carried even if the program does not seem to name them.
Result<HomePackage> PackageHome(const JdkHome& jdk, const LaunchOptions& options, const ClassPath& class_path,
                                std::span<const std::string> used_modules);

}  // namespace coldbrew
