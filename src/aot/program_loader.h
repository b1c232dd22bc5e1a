// Stands in for the platform and application loaders at build time. Their Java code would open files, start threads
// and learn the build's paths; this defines the same classes, with the same packages and protection domains.
#pragma once
#include <string>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "classfile/class_path.h"
#include "runtime/class.h"

namespace coldbrew {

class Recorder;
struct StartRecord;

class ProgramLoader {
 public:
  using PathInHome = FunctionRef<std::string(const ClassPathEntry&)>;

  // Both are made in the boot phase. A boot image has no class path.
  ProgramLoader(Thread& thread, Recorder& recorder);
  [[nodiscard]] bool OpenClassPath(const ClassPath& class_path, PathInHome path_in_home, StartRecord& record);

  Loader* platform() const { return platform_; }
  Loader* application() const { return application_; }

  // What the loader would give, or null if it has no such class or must load it itself.
  Class* Load(Loader* loader, std::string_view name);

 private:
  struct Source {
    Object* url = nullptr;
    Object* domain = nullptr;
    Object* manifest = nullptr;
  };

  Object* NewDomain(Loader* loader, Object* code_source);
  Class* LoadFromModule(Loader* loader, Object* module, std::string_view name);
  Class* LoadFromClassPath(std::string_view name);

  Thread& thread_;
  Recorder& recorder_;
  Loader* platform_;
  Loader* application_;
  const ClassPath* class_path_ = nullptr;
  std::vector<Source> sources_;  // By class path entry.
  std::unordered_map<Object*, Object*> module_domains_;
};

}  // namespace coldbrew
