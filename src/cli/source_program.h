// `java FILE.java` compiles in every run. A build does it once, and goes on as for any classes.
#pragma once
#include <string>

#include "base/error.h"
#include "classfile/jdk_home.h"
#include "options/launch_options.h"

namespace coldbrew {

// Compiles into `classes_folder`, and gives the options that run the result. javac reports errors itself.
Result<LaunchOptions> CompileSourceProgram(const JdkHome& jdk, LaunchOptions options,
                                           const std::string& classes_folder);

}  // namespace coldbrew
