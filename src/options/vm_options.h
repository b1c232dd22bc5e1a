// The options that the java launcher hands on to the VM. Each is one word, such as -Xmx1g or --add-opens=A/b=C.
#pragma once
#include <string_view>

#include "base/error.h"
#include "options/launch_options.h"

namespace coldbrew {

// What source mode adds to the options.
inline constexpr std::string_view kSourceModeModules = "--add-modules=ALL-DEFAULT";

Result<> ApplyVmOption(std::string_view option, LaunchOptions& options);

void SetProperty(std::string_view name, std::string_view value, LaunchOptions& options);

}  // namespace coldbrew
