// Lays the heap out as an image. The result depends only on the objects and the order in which they were made.
#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "aot/image_code.h"
#include "base/error.h"
#include "image/format.h"

namespace coldbrew {

class Isolate;

// Every class that the roots reach, oldest first.
std::vector<Class*> AllClasses(Isolate& isolate);

// Fills in the header's sizes. Fails if some Java text holds `placeholder`, which stands for the build's environment.
Result<std::vector<uint8_t>> WriteImage(Isolate& isolate, ImageHeader header, const ImageCode& code,
                                        std::string_view placeholder);

}  // namespace coldbrew
