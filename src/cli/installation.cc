#include "cli/installation.h"

#include "base/path.h"
#include "base/process.h"
#include "base/system.h"

namespace coldbrew {

const std::string& OwnPath() {
  static const auto* path = new std::string(ExecutablePath().value_or("."));
  return *path;
}

std::string InstallationFolder() { return ParentPath(ParentPath(OwnPath())); }
std::string InstalledFile(std::string_view relative_path) { return JoinPath(InstallationFolder(), relative_path); }

Result<int> RunColdbrew(const JdkHome& jdk, std::vector<std::string> java_arguments) {
  java_arguments.insert(java_arguments.begin(), {InstalledFile(kCommandFile), "run"});
  return RunProcess({.arguments = std::move(java_arguments), .environment = {"COLDBREW_JAVA_HOME=" + jdk.path}});
}

}  // namespace coldbrew
