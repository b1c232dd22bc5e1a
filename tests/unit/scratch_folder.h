// A folder that lasts for one test. Its name has a space in it, so that every user of paths meets one.
#pragma once
#include <string>
#include <string_view>

#include "base/check.h"
#include "base/file.h"
#include "base/path.h"

namespace coldbrew {

class ScratchFolder {
 public:
  ScratchFolder() : path_(RealPath(MakeTemporaryFolder("coldbrew test").value()).value()) {}
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { RemoveTree(path_); }

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return JoinPath(path_, name); }

  // Makes any missing folders, and gives the file's path.
  std::string Write(std::string_view name, std::string_view contents) const {
    std::string path = *this / name;
    CB_CHECK(MakeFolders(ParentPath(path)) && WriteFileAtomically(path, AsBytes(contents)));
    return path;
  }

 private:
  std::string path_;
};

}  // namespace coldbrew
