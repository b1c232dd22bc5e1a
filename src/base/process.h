// Running other programs.
#pragma once
#include <string>
#include <vector>

#include "base/error.h"

namespace coldbrew {

struct Command {
  std::vector<std::string> arguments;    // The first is the program; a bare name is looked up in PATH.
  std::vector<std::string> environment;  // NAME=VALUE, on top of this process's environment.
  std::string output_path;               // Receives standard output. Inherited when empty.
  std::string error_path;                // Receives standard error, and may equal output_path. Inherited when empty.
};

// Waits for the command and gives its exit status, or 128 plus the signal that ended it.
Result<int> RunProcess(const Command& command);

// Starts it in a session of its own, with none of this process's files open, so that nobody waits for it.
Result<> StartDetached(const std::vector<std::string>& arguments);

}  // namespace coldbrew
