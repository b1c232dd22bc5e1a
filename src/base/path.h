// Paths as strings. std::filesystem would add its locale machinery to every executable's start.
#pragma once
#include <string>
#include <string_view>

#include "base/error.h"

namespace coldbrew {

// `name` alone if it is absolute or `folder` is empty.
std::string JoinPath(std::string_view folder, std::string_view name);

// "a/b" gives "a", "b" gives ".", "/b" gives "/".
std::string ParentPath(std::string_view path);
std::string_view BaseName(std::string_view path);

// Removes ".", ".." and repeated separators without asking the file system.
std::string NormalizePath(std::string_view path);

// Normalized and anchored at the working directory. The file need not exist.
std::string AbsolutePath(std::string_view path);

// Absolute, with symbolic links resolved.
Result<std::string> RealPath(const std::string& path);

}  // namespace coldbrew
