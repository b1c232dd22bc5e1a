// Makes an image: boots the JDK under the recorder, preloads a program, compiles, and writes the heap.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/function_ref.h"
#include "classfile/class_path.h"
#include "classfile/jdk_home.h"
#include "options/launch_options.h"

namespace coldbrew {

class Profile;

struct ImageRequest {
  // The program and the options to store. With LaunchMode::kNone the result is a boot image, for any class path.
  const LaunchOptions& options;
  const JdkHome& jdk;
  const ClassPath& class_path;
  // Where an entry will lie at run time, relative to ProgramPlace::home.
  FunctionRef<std::string(const ClassPathEntry&)> path_in_home;
  // Called as each phase begins, with a total of zero if it cannot be measured, and as it goes on.
  FunctionRef<void(std::string_view phase, size_t done, size_t total)> progress;
  const Profile* profile = nullptr;
  bool baseline_only = false;
};

struct BuiltImage {
  std::vector<uint8_t> bytes;
  std::vector<std::string> modules;  // Those of the JDK that it holds classes of.
  size_t code_bytes = 0;
  size_t classes = 0;
  size_t initialized_classes = 0;
  size_t optimized_methods = 0;
  size_t baseline_methods = 0;
};

// Where builds keep what LLVM has compiled.
std::string UnitCacheFolder();

// Uses an isolate of its own, on the calling thread.
Result<BuiltImage> BuildImage(const ImageRequest& request);

}  // namespace coldbrew
