#include "cli/installation.h"

#include "base/path.h"
#include "base/system.h"

namespace coldbrew {

const std::string& OwnPath() {
  static const auto* path = new std::string(ExecutablePath().value_or("."));
  return *path;
}

std::string InstallationFolder() { return ParentPath(ParentPath(OwnPath())); }
std::string InstalledFile(std::string_view relative_path) { return JoinPath(InstallationFolder(), relative_path); }

}  // namespace coldbrew
