// Makes an executable's home seem complete. The launcher defines the C library's functions that take a path, so the
// VM, the JDK's libraries and any other native code all give the home its chance to extract a file first.
#pragma once

namespace coldbrew {

class PackagedHome;

// `home` must last as long as the process.
void InstallFileHooks(PackagedHome& home);

}  // namespace coldbrew
