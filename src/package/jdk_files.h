// The files of a JDK that are of use without HotSpot.
#pragma once
#include <initializer_list>
#include <map>
#include <string>

#include "base/error.h"
#include "base/function_ref.h"
#include "classfile/jdk_home.h"

namespace coldbrew {

struct JdkFile {
  std::string source;
  std::string companions{};  // As in ArchiveEntry.
};

// The wanted files of `folders`, and `release`, by their paths in a home. What the JDK's libraries need from outside
// the JDK is added to lib/, where they look first.
Result<std::map<std::string, JdkFile>> ListJdkFiles(
    const JdkHome& jdk, std::initializer_list<std::string_view> folders,
    FunctionRef<bool(std::string_view path)> is_wanted = [](std::string_view) { return true; });

}  // namespace coldbrew
