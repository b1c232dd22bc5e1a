// Where the JDK is, and the class files of the boot loader.
#pragma once
#include <string>

#include "classfile/jdk_home.h"
#include "classfile/jimage.h"

namespace coldbrew {

class Isolate;
class Thread;

// Sets IsolateHooks::find_boot_class. Nothing is opened yet.
void InstallBootClasses(Isolate& isolate, const JdkHome& jdk);
const std::string& JavaHome(Isolate& isolate);
const JImage& BootModules(Isolate& isolate);

}  // namespace coldbrew
