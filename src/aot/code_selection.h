// Which methods an image has code for.
#pragma once
#include <vector>

#include "aot/image_code.h"

namespace coldbrew {

struct CodeSelection {
  std::vector<Method*> trained;  // In the order of their first calls.
  std::vector<Method*> likely;   // The nearest to trained code first.
};

CodeSelection SelectMethods(Thread& thread, const ImageCodeOptions& options);

}  // namespace coldbrew
