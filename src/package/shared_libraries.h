// What a shared library needs besides glibc, found as the dynamic loader would find it.
#pragma once
#include <map>
#include <string>

namespace coldbrew {

// The paths of its direct and indirect dependencies, by the names it knows them by. Those that are not installed are
// left out, as the library would not load on this machine either.
std::map<std::string, std::string> FindLibraryDependencies(const std::string& library_path);

}  // namespace coldbrew
