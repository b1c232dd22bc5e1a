// Paths within an executable's home that both its builder and its reader know.
#pragma once
#include <string_view>

namespace coldbrew {

inline constexpr std::string_view kHomeProgramFolder = "app";  // All else comes from the JDK.
inline constexpr std::string_view kHomeModules = "lib/modules";
inline constexpr std::string_view kHomeJavaCommand = "bin/java";

}  // namespace coldbrew
