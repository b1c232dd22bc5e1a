#include "package/home.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/check.h"
#include "base/path.h"
#include "base/strings.h"
#include "base/system.h"
#include "package/home_layout.h"

namespace coldbrew {
namespace {

constexpr uint32_t kPrivateFolderMode = 0700;

// Links are resolved so that the JDK's canonical paths still start with the home's.
std::optional<std::string> ClaimFolder(const std::string& path) {
  auto real_path = RealPath(path);
  if (!real_path && MakeFolders(path, kPrivateFolderMode)) real_path = RealPath(path);
  if (!real_path || !IsOwnWritableFolder(*real_path)) return std::nullopt;
  return *real_path;
}

std::string SubstituteHome(std::string text, const std::string& home) {
  for (size_t at = text.find(kHomePlaceholder); at != std::string::npos;
       at = text.find(kHomePlaceholder, at + home.size())) {
    text.replace(at, kHomePlaceholder.size(), home);
  }
  return text;
}

// Nothing can run without the executable's classes.
template <typename T>
T ValueOrExit(Result<T> result, std::string_view context = "") {
  if (result) return std::move(*result);
  Log("coldbrew: {}{}", context, result.error().message);
  std::_Exit(EXIT_FAILURE);
}

void ReportFailure(const Result<>& result) {
  if (!result) Log("coldbrew: {}; COLDBREW_CACHE_DIR chooses where files are unpacked", result.error().message);
}

}  // namespace

Result<std::string> ChooseHomesFolder() {
  // The home's path goes into the class path, which cannot hold its own separator.
  if (auto cache = ClaimFolder(CacheFolder()); cache && !cache->contains(':')) return *cache;
  if (auto shared = ClaimFolder(fmt::format("{}/coldbrew-{}", TemporaryFilesFolder(), geteuid()))) return *shared;
  auto fresh = MakeTemporaryFolder("coldbrew");
  return fresh ? RealPath(*fresh) : fresh;
}

PackagedHome::PackagedHome(const Executable& executable, std::string_view homes_folder)
    : executable_(executable),
      jdk_{.path = fmt::format("{}/homes/{:016x}", homes_folder, executable.home_hash),
           .version = executable.parts.program.jdk_version,
           .packaged_modules = this,
           .packaged_identity = executable.parts.program.jdk_identity},
      modules_stand_in_(fmt::format("{}/homes/.{:016x}-modules", homes_folder, executable.home_hash)) {}

Result<LaunchOptions> PackagedHome::Options() const {
  const StoredProgram& program = executable_.parts.program;
  std::vector<std::string> words;
  for (const std::string& word : program.command_line) words.push_back(SubstituteHome(word, jdk_.path));
  auto options = ParseStoredCommandLine(words);
  if (!options) return options;
  if (options->mode == LaunchMode::kJar) options->class_path = SubstituteHome(program.class_path, jdk_.path);
  return options;
}

bool PackagedHome::IsJavaCommand(std::string_view path) const {
  return path.ends_with(kHomeJavaCommand) &&
         AbsolutePath(path).ends_with(JoinPath(BaseName(jdk_.path), kHomeJavaCommand));
}

const PackagedHome::Contents& PackagedHome::contents() const {
  std::call_once(opened_, [this] {
    constexpr std::string_view kDamaged = "this executable is damaged: ";
    contents_.jdk = ValueOrExit(Archive::Open(executable_.parts.jdk_archive), kDamaged);
    contents_.program = ValueOrExit(Archive::Open(executable_.parts.program_archive), kDamaged);
    contents_.modules = contents_.jdk.Find(kHomeModules).value();
    void* range = mmap(nullptr, contents_.modules.size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CB_CHECK(range != MAP_FAILED);
    // Few chunks are ever read, and a huge page for each would dwarf them.
    madvise(range, contents_.modules.size, MADV_NOHUGEPAGE);
    contents_.module_bytes = static_cast<uint8_t*>(range);
    contents_.has_module_chunk = std::make_unique<std::atomic<bool>[]>(contents_.modules.chunk_count());

    ByteSpan index = executable_.parts.modules_index;
    CB_CHECK(index.size() <= contents_.modules.size);
    if (index.empty()) return;
    CB_CHECK(mremap(const_cast<uint8_t*>(index.data()), index.size(), index.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                    range) == range);
    std::fill_n(contents_.has_module_chunk.get(), index.size() / kArchiveChunkBytes, true);
  });
  return contents_;
}

ByteSpan PackagedHome::bytes() const { return {contents().module_bytes, contents().modules.size}; }

void PackagedHome::Materialize(uint64_t offset, uint64_t size) const {
  const Contents& home = contents();
  for (size_t chunk = offset / kArchiveChunkBytes; chunk * kArchiveChunkBytes < offset + size; ++chunk) {
    if (home.has_module_chunk[chunk].load(std::memory_order_acquire)) continue;
    std::lock_guard lock(module_mutex_);
    if (home.has_module_chunk[chunk].load(std::memory_order_relaxed)) continue;
    uint8_t* target = home.module_bytes + chunk * kArchiveChunkBytes;
    // One call is cheaper than a fault for each page.
    madvise(target, std::min(kArchiveChunkBytes, home.modules.size - chunk * kArchiveChunkBytes), MADV_POPULATE_WRITE);
    ValueOrExit(home.jdk.ReadChunk(home.modules, chunk, target));
    home.has_module_chunk[chunk].store(true, std::memory_order_release);
  }
}

const Archive& PackagedHome::ArchiveFor(std::string_view relative) const {
  return relative.substr(0, relative.find('/')) == kHomeProgramFolder ? contents().program : contents().jdk;
}

const char* PackagedHome::Prepare(const char* path, PathUse use) {
  std::string_view inside = std::string_view(path).substr(jdk_.path.size());
  // The kernel follows ".." only out of a folder that exists.
  for (size_t up = inside.find("/.."); up != std::string_view::npos; up = inside.find("/..", up + 1)) {
    ReportFailure(PrepareRelative(NormalizePath("/" + std::string(inside.substr(0, up))).substr(1), PathUse::kInspect));
  }
  std::string relative = NormalizePath("/" + std::string(inside)).substr(1);
  if (relative == kHomeModules && use == PathUse::kInspect && !IsFile(path)) {
    ReportFailure(MakeModulesStandIn());
    return modules_stand_in_.c_str();
  }
  ReportFailure(PrepareRelative(relative, use));
  return path;
}

void PackagedHome::PrepareForSubprocess() {
  std::call_once(filled_for_subprocess_, [this] { ReportFailure(ExtractFolder("", /*with_modules=*/false)); });
}

Result<> PackagedHome::PrepareRelative(std::string_view relative, PathUse use) {
  const Archive& archive = ArchiveFor(relative);
  if (std::optional<ArchiveEntry> file = archive.Find(relative)) {
    for (std::string_view companion : Split(file->companions, ':')) {
      if (companion.empty()) continue;
      if (auto extracted = Extract(archive.Find(companion).value()); !extracted) return extracted;
    }
    return Extract(*file);
  }
  bool is_folder = relative.empty();
  archive.ForEachWithPrefix(std::string(relative) + "/", [&](const ArchiveEntry&) { return !(is_folder = true); });
  if (!is_folder) return {};
  if (use == PathUse::kOpen) return ExtractFolder(relative, /*with_modules=*/true);
  return MakeFolders(JoinPath(jdk_.path, relative), kPrivateFolderMode);
}

Result<> PackagedHome::ExtractFolder(std::string_view relative, bool with_modules) {
  Result<> extracted;
  for (const Archive* archive : {&contents().jdk, &contents().program}) {
    archive->ForEachWithPrefix(relative.empty() ? "" : std::string(relative) + "/", [&](const ArchiveEntry& entry) {
      if (extracted && (with_modules || entry.path != kHomeModules)) extracted = Extract(entry);
      return extracted.has_value();
    });
  }
  return extracted;
}

Result<> PackagedHome::Extract(const ArchiveEntry& entry) {
  std::string path = JoinPath(jdk_.path, entry.path);
  // The size tells a whole file from one that a power failure cut short.
  std::optional<FileStatus> status = StatusOf(path);
  if (entry.path != kHomeJavaCommand && status && (status->is_folder || status->size == entry.size)) return {};
  if (auto made = MakeFolders(ParentPath(path), kPrivateFolderMode); !made || entry.path.ends_with('/')) return made;
  if (entry.path == kHomeJavaCommand) return LinkJavaCommand();

  auto file = AtomicFile::Create(path, entry.is_executable ? AtomicFile::kExecutableMode : AtomicFile::kPlainMode);
  if (!file) return std::unexpected(file.error());
  Blob buffer = Blob::Allocate(kArchiveChunkBytes);
  for (size_t chunk = 0; chunk < entry.chunk_count(); ++chunk) {
    auto bytes = ArchiveFor(entry.path).ReadChunk(entry, chunk, buffer.writable_data());
    if (!bytes) return std::unexpected(bytes.error());
    file->Write(*bytes);
  }
  return file->Commit();
}

Result<> PackagedHome::LinkJavaCommand() {
  std::string link = JoinPath(jdk_.path, kHomeJavaCommand);
  auto target = ExecutablePath();
  if (!target) return std::unexpected(target.error());
  if (RealPath(link).value_or("") == *target) return {};
  return ReplaceWithLink(*target, link, LinkKind::kSymbolic);
}

// A sparse file of the right size.
Result<> PackagedHome::MakeModulesStandIn() {
  uint64_t size = contents().modules.size;
  if (StatusOf(modules_stand_in_).value_or(FileStatus{}).size == size) return {};
  if (auto made = MakeFolders(jdk_.library_folder(), kPrivateFolderMode); !made) return made;
  int descriptor = open(modules_stand_in_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, AtomicFile::kPlainMode);
  Result<> made;
  if (descriptor < 0 || ftruncate(descriptor, static_cast<off_t>(size)) != 0)
    made = FailWithErrno("write", modules_stand_in_);
  if (descriptor >= 0) close(descriptor);
  return made;
}

}  // namespace coldbrew
