// Puts the layers together into an isolate with the JDK running in it.
#pragma once
#include <functional>
#include <span>
#include <vector>

#include "base/error.h"
#include "image/image_loader.h"
#include "jdk/boot_classes.h"
#include "options/launch_options.h"

namespace coldbrew {

struct StartSources {
  JdkHome jdk;
  // The first that can serve this run is used. If none can, the JDK boots cold.
  std::vector<ImageLocation> images;
  // Called before any Java code runs, with the reason for each image that was passed over.
  std::function<void(Isolate&, std::span<const Error> refusals)> on_start;
};

// An isolate with its hooks but no tiering, and nothing in its heap. It lasts as long as the process.
Result<Isolate*> NewIsolate(const LaunchOptions& options, const JdkHome& jdk);

// The calling thread becomes the isolate's main thread.
Result<Thread*> StartIsolate(const LaunchOptions& options, const StartSources& sources);

}  // namespace coldbrew
