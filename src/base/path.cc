#include "base/path.h"

#include <climits>
#include <cstdlib>
#include <vector>

#include "base/file.h"
#include "base/strings.h"
#include "base/system.h"

namespace coldbrew {

std::string JoinPath(std::string_view folder, std::string_view name) {
  if (folder.empty() || name.starts_with('/')) return std::string(name);
  std::string path(folder);
  if (!path.ends_with('/')) path += '/';
  return path.append(name);
}

std::string ParentPath(std::string_view path) {
  size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string NormalizePath(std::string_view path) {
  bool is_absolute = path.starts_with('/');
  std::vector<std::string> kept;
  for (std::string_view part : Split(path, '/')) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !kept.empty() && kept.back() != "..") {
      kept.pop_back();
    } else if (part != ".." || !is_absolute) {
      kept.emplace_back(part);
    }
  }
  if (is_absolute) return "/" + Join(kept, "/");
  return kept.empty() ? "." : Join(kept, "/");
}

std::string AbsolutePath(std::string_view path) {
  return path.starts_with('/') ? NormalizePath(path) : NormalizePath(JoinPath(WorkingDirectory(), path));
}

Result<std::string> RealPath(const std::string& path) {
  char resolved[PATH_MAX];
  if (realpath(path.c_str(), resolved) == nullptr) return FailWithErrno("find", path);
  return resolved;
}

}  // namespace coldbrew
