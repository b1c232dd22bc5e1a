// Does ahead what a run would do on first use: loading, linking, initialising and resolving.
#pragma once
#include <string>
#include <vector>

#include "base/function_ref.h"

namespace coldbrew {

class Profile;
class ProgramLoader;
class Recorder;
class Thread;

struct PreloadPlan {
  const Profile* profile = nullptr;
  std::vector<std::string> program_classes;  // For the application loader, the main class first.
};

// What the profile names comes first, so that it lies together in the image.
void Preload(Thread& thread, Recorder& recorder, ProgramLoader& loader, const PreloadPlan& plan,
             FunctionRef<void(size_t done, size_t total)> progress);

}  // namespace coldbrew
