// Chooses the JDK modules that an executable carries: all but the development tools and the incubators, plus those of
// them that the program names.
#pragma once
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "classfile/jar.h"
#include "classfile/jimage.h"

namespace coldbrew {

using ModuleNames = std::set<std::string, std::less<>>;

class ModuleChoice {
 public:
  explicit ModuleChoice(const JImage& modules);

  // Keeps a module and what it requires. Other names than those of optional modules have no effect.
  void Keep(std::string_view module);
  // Keeps what a class file names, or the classes in a jar or a folder, through any depth of nested jars. A name in a
  // string counts, as it may be meant for reflection.
  void KeepWhatIsNamedIn(const std::string& path);

  const ModuleNames& omitted() const { return omitted_; }

 private:
  void ScanFile(std::string_view name, ByteSpan bytes, int depth);
  void ScanName(std::string_view name);

  const JImage& modules_;
  ModuleNames omitted_;
  std::map<std::string, std::string, std::less<>> module_of_package_;  // For the optional modules.
};

}  // namespace coldbrew
