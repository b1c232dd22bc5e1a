#include "cache/cached_program.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/hash.h"
#include "base/os_thread.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "image/format.h"
#include "image/refresh.h"

namespace coldbrew {
namespace {

constexpr uint64_t kDefaultLimitMegabytes = 2048;
// Several projects may look alike, such as each one's target/classes.
constexpr size_t kMostImages = 3;
// Reading more at every start would cost what the image saves.
constexpr size_t kMostFolderFiles = 20'000;

// It holds executable code, so nobody else may be able to put any there.
Result<std::string> ProgramsFolder() {
  std::string cache = CacheFolder();
  std::string programs = cache + "/programs";
  if (!IsFolder(programs)) (void)MakeFolders(programs, S_IRWXU);
  for (const std::string& folder : {cache, programs}) {
    if (!IsOwnWritableFolder(folder)) return Fail("{} is not a folder that you alone can write", folder);
  }
  return programs;
}

std::string SealOf(const std::string& image) {
  return fmt::format("{} {}", FileIdentity(image), StatusOf(image).value_or(FileStatus()).changed_nanoseconds);
}

uint64_t Mix(uint64_t digest, std::string_view text) { return Hash(text, digest + 1); }

Result<uint64_t> MixFolder(uint64_t digest, const std::string& folder, size_t& files) {
  Result<std::vector<std::string>> names = ListFolder(folder);
  if (!names) return std::unexpected(names.error());
  std::ranges::sort(*names);
  for (const std::string& name : *names) {
    if (++files > kMostFolderFiles) return Fail("its class path's folders hold more than {} files", kMostFolderFiles);
    std::string path = JoinPath(folder, name);
    if (name.ends_with(".class")) {
      Result<std::string> bytes = ReadFile(path);
      if (!bytes) return std::unexpected(bytes.error());
      digest = Mix(Mix(digest, name), *bytes);
    } else if (!name.contains('.') && IsFolder(path)) {
      // A folder with no classes, as one for output may be, makes no difference.
      Result<uint64_t> inner = MixFolder(0, path, files);
      if (!inner) return inner;
      if (*inner != 0) digest = Mix(digest + *inner, name);
    }
  }
  return digest;
}

}  // namespace

Result<CachedProgram> CachedProgram::For(const LaunchOptions& options) {
  if (options.action != LaunchAction::kRunMain || options.mode == LaunchMode::kNone) return Fail("it runs no program");
  if (Result<> possible = CanHaveImage(options); !possible) return std::unexpected(possible.error());
  Result<std::string> programs = ProgramsFolder();
  if (!programs) return std::unexpected(programs.error());
  std::string_view main = options.mode == LaunchMode::kJar ? BaseName(options.main) : std::string_view(options.main);
  uint64_t key = Mix(FlagsOf(options), main);
  for (std::string_view entry : Split(options.class_path, ':')) key = Mix(key, BaseName(entry));
  for (const auto& [name, value] : options.properties) {
    if (name.starts_with("jdk.module.") && !IsPatchedProperty(name)) key = Mix(Mix(key, name), value);
  }
  return CachedProgram(fmt::format("{}/{:016x}", *programs, key));
}

Result<std::vector<CachedProgram>> CachedProgram::All() {
  Result<std::string> programs = ProgramsFolder();
  auto names = programs ? ListFolder(*programs) : std::unexpected(programs.error());
  if (!names) return std::unexpected(names.error());
  std::ranges::sort(*names);
  std::vector<CachedProgram> all;
  for (const std::string& name : *names) all.push_back(CachedProgram(JoinPath(*programs, name)));
  return all;
}

Result<> CachedProgram::SaveCommand(const LaunchOptions& options) const {
  // It will be read from another working directory.
  LaunchOptions anchored = options;
  std::vector<std::string> entries;
  for (std::string_view entry : Split(options.class_path, ':')) entries.push_back(AbsolutePath(entry));
  if (options.mode != LaunchMode::kModule || !options.class_path.empty()) anchored.class_path = Join(entries, ":");
  if (options.mode == LaunchMode::kJar) anchored.main = AbsolutePath(options.main);
  if (Result<> made = MakeFolders(folder_, S_IRWXU); !made) return made;
  return WriteFileAtomically(folder_ + "/command", AsBytes(Join(anchored.CommandLine(), std::string_view("\0", 1))));
}

Result<LaunchOptions> CachedProgram::Command() const {
  Result<std::string> text = ReadFile(folder_ + "/command");
  if (!text) return std::unexpected(text.error());
  std::vector<std::string_view> words = Split(*text, '\0');
  return ParseJavaCommandLine(std::vector<std::string>(words.begin(), words.end()), OptionVariables::kIgnore);
}

std::string CachedProgram::NewRunPath() const {
  return fmt::format("{}/{}-{}.run", folder_, WallClockMillis(), getpid());
}

std::vector<std::string> CachedProgram::FilesEndingIn(std::string_view suffix) const {
  std::vector<std::string> paths;
  for (const std::string& name : ListFolder(folder_).value_or(std::vector<std::string>())) {
    if (name.ends_with(suffix)) paths.push_back(JoinPath(folder_, name));
  }
  std::ranges::sort(paths);
  return paths;
}

std::string CachedProgram::PathOf(uint64_t digest, std::string_view suffix) const {
  return fmt::format("{}/{:016x}{}", folder_, digest, suffix);
}

Result<std::string> CachedProgram::FindImage(const JdkHome& jdk, const ClassPath& class_path) const {
  Result<uint64_t> digest = DigestOf(jdk, class_path);
  if (!digest) return std::unexpected(digest.error());
  std::string image = PathOf(*digest, ".image");
  if (!IsFile(image)) return Fail("its classes, the JDK or Coldbrew have changed since its image was built");
  if (ReadFile(PathOf(*digest, ".seal")).value_or("") != SealOf(image)) {
    return Fail("its image has been altered since it was built");
  }
  return image;
}

Result<> CachedProgram::SaveImage(uint64_t digest, ByteSpan bytes) const {
  std::string image = PathOf(digest, ".image");
  if (Result<> written = WriteFileAtomically(image, bytes); !written) return written;
  // The seal must not reach the disk before what it vouches for.
  if (Result<> flushed = FlushToDisk(image); !flushed) return flushed;
  std::vector<std::string> images = Images();
  std::ranges::sort(images, std::greater(),
                    [](const std::string& path) { return StatusOf(path).value_or(FileStatus()).modified_nanoseconds; });
  for (size_t i = kMostImages; i < images.size(); ++i) {
    RemoveTree(images[i]);
    RemoveTree(images[i].substr(0, images[i].rfind('.')) + ".seal");
  }
  return WriteFileAtomically(PathOf(digest, ".seal"), AsBytes(SealOf(image)));
}

void CachedProgram::SetStatus(std::string_view status) const {
  constexpr int64_t kMillisPerHour = 3'600'000;
  if (Status() == status && WallClockMillis() - (LastUse() / 1'000'000) < kMillisPerHour) return;
  (void)WriteFileAtomically(folder_ + "/status", AsBytes(status));
}

std::string CachedProgram::Status() const { return ReadFile(folder_ + "/status").value_or(""); }

uint64_t CachedProgram::Bytes() const {
  uint64_t total = 0;
  for (const std::string& path : FilesEndingIn("")) total += StatusOf(path).value_or(FileStatus()).size;
  return total;
}

int64_t CachedProgram::LastUse() const { return StatusOf(folder_).value_or(FileStatus()).modified_nanoseconds; }

Result<uint64_t> DigestOf(const JdkHome& jdk, const ClassPath& class_path) {
  Result<uint64_t> digest = BuildId() ^ jdk.Identity();
  size_t files = 0;
  for (const ClassPathEntry& entry : class_path.entries()) {
    *digest += static_cast<uint64_t>(entry.origin) + 1;
    digest = entry.jar ? HashFile(entry.path, *digest) : MixFolder(*digest, entry.path, files);
    if (!digest) break;
  }
  return digest;
}

void EvictFromCache(const CachedProgram& kept) {
  uint64_t limit =
      ParseUnsigned(GetEnvironmentVariable("COLDBREW_CACHE_MB").value_or("")).value_or(kDefaultLimitMegabytes) * kMiB;
  std::vector<CachedProgram> all = CachedProgram::All().value_or(std::vector<CachedProgram>());
  std::ranges::sort(all, std::greater(), &CachedProgram::LastUse);
  uint64_t total = kept.Bytes();
  for (const CachedProgram& program : all) {
    if (program.folder() != kept.folder() && (total += program.Bytes()) > limit) RemoveTree(program.folder());
  }
}

}  // namespace coldbrew
