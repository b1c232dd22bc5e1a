// Puts the layers together into an isolate with the JDK running in it.
#pragma once
#include <optional>
#include <string>

#include "base/error.h"
#include "image/image_loader.h"
#include "jdk/boot_classes.h"
#include "options/launch_options.h"

namespace coldbrew {

struct StartSources {
  JdkHome jdk;
  // Without one, or if it cannot serve this run, the JDK boots cold.
  std::optional<ImageLocation> image;
  // For an executable: the folder that the paths of its class path entries are relative to.
  std::string program_home;
};

// An isolate with its hooks but no tiering, and nothing in its heap. It lasts as long as the process.
Result<Isolate*> NewIsolate(const LaunchOptions& options, const JdkHome& jdk);

// The calling thread becomes the isolate's main thread.
Result<Thread*> StartIsolate(const LaunchOptions& options, const StartSources& sources);

}  // namespace coldbrew
