// The system properties that a run starts with.
#pragma once
#include <vector>

#include "jdk/environment.h"
#include "options/launch_options.h"

namespace coldbrew {

class Isolate;
struct NativeClass;

using PropertyList = std::vector<NamedValue>;

// Those that may differ between two runs on one JDK, each name once.
PropertyList RunProperties(const LaunchOptions& options, const Environment& environment);
// The class library gets these, over the ones that never change, whenever it asks for the initial properties.
void SetRunProperties(Isolate& isolate, PropertyList properties);
const std::string* FindProperty(const PropertyList& properties, std::string_view name);

extern const NativeClass kSystemPropsNatives;

}  // namespace coldbrew
