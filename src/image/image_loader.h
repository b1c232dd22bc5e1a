// Maps an image into an isolate.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"

namespace coldbrew {

class Isolate;

// Where the class path entries of an image's program lie in this run.
struct ProgramPlace {
  std::string home;                  // The paths that the image holds are relative to this,
  std::vector<std::string> entries;  // unless these replace them. A folder's ends in a slash.
};

struct ImageLocation {
  std::string path;
  uint64_t offset = 0;        // A multiple of kImageAlignment.
  uint64_t jdk_identity = 0;  // What its header must say.
  ProgramPlace place;
};

// Gives an empty isolate the image's code, heap and roots. On failure the isolate is of no further use.
Result<> MapImage(Isolate& isolate, const ImageLocation& location);

// Gives an isolate that has no image the stubs that an image's code begins with.
void InstallStubs(Isolate& isolate);

}  // namespace coldbrew
