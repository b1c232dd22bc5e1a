// What the cache holds for one program, in a folder of its own:
//   command            how it was last run, for `coldbrew optimize`
//   *.run              profiles of runs that no image has been built from yet
//   profile            those that have, merged
//   DIGEST.image       an image for class files with exactly that digest
//   DIGEST.seal        that file's identity when it was written
//   status             what its last run did about images
// A program is known by names alone, so its profile outlives moving and rebuilding it. Every file is written
// atomically, and a run takes no lock.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "classfile/class_path.h"
#include "classfile/jdk_home.h"
#include "options/launch_options.h"

namespace coldbrew {

// Before a program is compiled without being asked for.
inline constexpr size_t kRunsBeforeOptimizing = 3;

class CachedProgram {
 public:
  // Fails if the cache cannot be trusted, or cannot serve a program like this. Nothing is made yet but the cache.
  static Result<CachedProgram> For(const LaunchOptions& options);
  static Result<std::vector<CachedProgram>> All();

  const std::string& folder() const { return folder_; }
  std::string profile_path() const { return folder_ + "/profile"; }

  Result<> SaveCommand(const LaunchOptions& options) const;
  Result<LaunchOptions> Command() const;

  // A name for this process's profile.
  std::string NewRunPath() const;
  std::vector<std::string> Runs() const { return FilesEndingIn(".run"); }

  std::vector<std::string> Images() const { return FilesEndingIn(".image"); }
  // Fails, saying why, unless there is an image for these classes that nothing has touched since it was written.
  Result<std::string> FindImage(const JdkHome& jdk, const ClassPath& class_path) const;
  // Replaces any other, but for a few of the newest.
  Result<> SaveImage(uint64_t digest, ByteSpan bytes) const;

  // Also counts as a use, when the cache decides what to evict.
  void SetStatus(std::string_view status) const;
  std::string Status() const;

  uint64_t Bytes() const;
  int64_t LastUse() const;

 private:
  explicit CachedProgram(std::string folder) : folder_(std::move(folder)) {}
  std::vector<std::string> FilesEndingIn(std::string_view suffix) const;
  std::string PathOf(uint64_t digest, std::string_view suffix) const;

  std::string folder_;
};

// Covers this build, the JDK and every byte that a class could come from, but no path. It reads them all each time,
// since a file can change without its size or date doing so.
Result<uint64_t> DigestOf(const JdkHome& jdk, const ClassPath& class_path);

// Removes the least recently used programs but `kept` while the cache is over its limit.
void EvictFromCache(const CachedProgram& kept);

}  // namespace coldbrew
