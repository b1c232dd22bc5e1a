// Finds the JDK 25 whose class library Coldbrew runs.
#pragma once
#include <cstdint>
#include <string>

#include "base/error.h"

namespace coldbrew {

class JImage;
class LazyBytes;

struct JdkHome {
  std::string path;     // Absolute, with links resolved: the value of java.home.
  std::string version;  // "25.0.3"
  // Set in a built executable, whose home gains its files only as they are used.
  const LazyBytes* packaged_modules = nullptr;
  uint64_t packaged_identity = 0;

  bool is_packaged() const { return packaged_modules != nullptr; }
  Result<JImage> OpenModules() const;
  std::string library_folder() const { return path + "/lib"; }
  std::string modules_path() const { return path + "/lib/modules"; }

  // Changes when the JDK is updated or replaced. Costs two system calls. A packaged home has its original's.
  uint64_t Identity() const;
};

// Fails, saying why, unless `path` is a JDK 25.
Result<JdkHome> OpenJdkHome(const std::string& path);

// Takes COLDBREW_JAVA_HOME, which must be right if it is set. Otherwise takes the first JDK 25 of JAVA_HOME, the JDK
// that Coldbrew was built with, and /usr/lib/jvm.
Result<JdkHome> FindJdkHome();

// Makes FindJdkHome give `home`, which must last as long as the process.
void UseJdkHome(const JdkHome& home);

}  // namespace coldbrew
