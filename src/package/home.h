// The folder that java.home, the class path and code sources name in a built executable. It starts out missing, and
// gains each file just before something uses it. Executables with the same files share one, across runs.
#pragma once
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "classfile/jdk_home.h"
#include "classfile/jimage.h"
#include "options/launch_options.h"
#include "package/archive.h"
#include "package/executable.h"

namespace coldbrew {

enum class PathUse : uint8_t {
  kInspect,  // Only its status is read.
  kOpen,     // A folder may then be listed, or have files opened relative to it.
};

// The cache folder if it is this user's own and writable, and otherwise a private temporary one.
Result<std::string> ChooseHomesFolder();

class PackagedHome final : public LazyBytes {
 public:
  // Touches no file and no archive. `executable` must outlive it.
  PackagedHome(const Executable& executable, std::string_view homes_folder);

  const JdkHome& jdk() const { return jdk_; }
  // The stored options, with their paths in this home, overridden by the environment's.
  Result<LaunchOptions> Options() const;

  // Whether `path` is this home's bin/java, a link through which the executable stands in for `java`.
  bool IsJavaCommand(std::string_view path) const;

  bool Contains(std::string_view path) const { return path.starts_with(jdk_.path); }
  // Extracts what this use of a contained path needs. Gives the path to use, which is another only for the status of
  // lib/modules: the JDK asks for that routinely, and extracting the file would take a tenth of a second.
  const char* Prepare(const char* path, PathUse use);
  // Another process cannot ask for files, so it finds them all. It can get at lib/modules through bin/java.
  void PrepareForSubprocess();

  // lib/modules.
  ByteSpan bytes() const override;
  void Materialize(uint64_t offset, uint64_t size) const override;

 private:
  struct Contents {
    Archive jdk;
    Archive program;
    ArchiveEntry modules;
    uint8_t* module_bytes;
    std::unique_ptr<std::atomic<bool>[]> has_module_chunk;
  };

  const Contents& contents() const;
  const Archive& ArchiveFor(std::string_view relative) const;
  Result<> PrepareRelative(std::string_view relative, PathUse use);
  Result<> ExtractFolder(std::string_view relative, bool with_modules);
  Result<> Extract(const ArchiveEntry& entry);
  Result<> LinkJavaCommand();
  Result<> MakeModulesStandIn();

  const Executable& executable_;
  JdkHome jdk_;
  std::string modules_stand_in_;
  std::once_flag filled_for_subprocess_;
  mutable std::once_flag opened_;
  mutable Contents contents_;
  mutable std::mutex module_mutex_;
};

}  // namespace coldbrew
