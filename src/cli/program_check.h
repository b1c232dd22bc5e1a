// Finds what is plainly wrong with a program before a build spends time on it or a training run trips over it.
#pragma once
#include "base/error.h"
#include "classfile/class_path.h"
#include "classfile/jdk_home.h"
#include "options/launch_options.h"

namespace coldbrew {

// Gives the program's class path, once its jars and its main class are known to be readable.
Result<ClassPath> OpenProgram(const JdkHome& jdk, const LaunchOptions& options);

}  // namespace coldbrew
