// The JDK's part of an executable's home.
#pragma once
#include <string>

#include "base/error.h"
#include "classfile/jdk_home.h"
#include "package/module_choice.h"

namespace coldbrew {

// Compressing takes seconds, so the result is kept in the cache folder if `use_cache`.
Result<std::string> MakeJdkArchive(const JdkHome& jdk, const JImage& modules, const ModuleNames& omitted,
                                   bool use_cache);

}  // namespace coldbrew
