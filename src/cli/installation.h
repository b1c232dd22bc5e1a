// Coldbrew's own files, which lie in bin/ and lib/ of one folder.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "classfile/jdk_home.h"

namespace coldbrew {

inline constexpr std::string_view kCommandFile = "bin/coldbrew";
inline constexpr std::string_view kToolsFile = "lib/coldbrew-tools";
inline constexpr std::string_view kLauncherFile = "lib/coldbrew-launcher";
inline constexpr std::string_view kLlvmPluginFile = "lib/libcoldbrew-llvm.so";
inline constexpr std::string_view kLibJvmFile = "lib/server/libjvm.so";
inline constexpr std::string_view kBootImageFile = "lib/boot.image";
inline constexpr std::string_view kBootProfileFile = "lib/boot.profile";

// The running program's path.
const std::string& OwnPath();
std::string InstallationFolder();
std::string InstalledFile(std::string_view relative_path);

// Runs `coldbrew run` in another process, and gives its exit status.
Result<int> RunColdbrew(const JdkHome& jdk, std::vector<std::string> java_arguments);

}  // namespace coldbrew
