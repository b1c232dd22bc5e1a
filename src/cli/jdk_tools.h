// The commands in a JDK's bin/ that start a Java program of the JDK's own.
#pragma once
#include <span>
#include <string>

#include "base/error.h"
#include "options/launch_options.h"

namespace coldbrew {

struct JdkTool {
  const char* name;
  const char* main;                 // MODULE/CLASS
  bool compiles_java_code = false;  // Then it takes a class path, and annotation processors may use any module.
};

std::span<const JdkTool> JdkTools();

// Arguments that start with -J are options for the VM, and the others are the tool's.
Result<LaunchOptions> ParseToolCommandLine(const JdkTool& tool, const std::string& home,
                                           std::span<const std::string> arguments);

}  // namespace coldbrew
