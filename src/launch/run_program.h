// What the java command does: start the JDK, run main, wait for the other threads, and shut down.
#pragma once
#include "launch/start.h"

namespace coldbrew {

struct Class;
struct Method;

// Ends the process, with the program's exit status. Returns only if the program could not be started.
Error RunProgram(const LaunchOptions& options, const StartSources& sources);

// The main method that the launcher would choose, or null.
Method* FindMainMethod(Class* main_class);

}  // namespace coldbrew
