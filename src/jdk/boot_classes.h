// Where the JDK is, and the class files of the boot loader.
#pragma once
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/file.h"
#include "classfile/jimage.h"

namespace coldbrew {

class Isolate;
class Thread;

struct JdkSource {
  std::string home;  // The value of java.home.
  // Gives lib/modules when an executable carries it; null if it is a file under `home`. Called on first need.
  Result<JImage> (*open_modules)() = nullptr;
};

// Sets IsolateHooks::find_boot_class. Nothing is opened yet.
void InstallBootClasses(Isolate& isolate, JdkSource source);
const std::string& JavaHome(Isolate& isolate);
const JImage& BootModules(Isolate& isolate);

}  // namespace coldbrew
