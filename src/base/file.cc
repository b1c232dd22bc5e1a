#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/hash.h"
#include "base/path.h"
#include "base/system.h"

namespace coldbrew {
namespace {

class ReadDescriptor {
 public:
  explicit ReadDescriptor(const std::string& path) : number_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {}
  ReadDescriptor(const ReadDescriptor&) = delete;
  ~ReadDescriptor() {
    if (number_ >= 0) close(number_);
  }
  int number() const { return number_; }

 private:
  int number_;
};

std::string TemporarySibling(const std::string& path) {
  return JoinPath(ParentPath(path), fmt::format(".coldbrew-{}-{}", gettid(), MonotonicNanoseconds()));
}

Result<> VisitFiles(const std::string& root, const std::string& folder, std::vector<uint64_t>& ancestors,
                    FunctionRef<void(const std::string&)> visit) {
  auto names = ListFolder(JoinPath(root, folder));
  if (!names) return std::unexpected(names.error());
  std::sort(names->begin(), names->end());
  for (const std::string& name : *names) {
    std::string relative = JoinPath(folder, name);
    std::optional<FileStatus> status = StatusOf(JoinPath(root, relative));
    if (!status) continue;
    if (status->is_regular) visit(relative);
    // A symbolic link may lead back up the tree.
    if (!status->is_folder || std::count(ancestors.begin(), ancestors.end(), status->inode) != 0) continue;
    ancestors.push_back(status->inode);
    if (auto visited = VisitFiles(root, relative, ancestors, visit); !visited) return visited;
    ancestors.pop_back();
  }
  return {};
}

}  // namespace

std::unexpected<Error> FailWithErrno(std::string_view action, std::string_view path) {
  return Fail("cannot {} {}: {}", action, path, std::strerror(errno));
}

Result<MappedFile> MappedFile::Open(const std::string& path) {
  ReadDescriptor descriptor(path);
  struct stat status;
  if (descriptor.number() < 0 || fstat(descriptor.number(), &status) != 0) return FailWithErrno("read", path);
  if (!S_ISREG(status.st_mode)) return Fail("cannot read {}: it is not a regular file", path);
  MappedFile file;
  if (status.st_size == 0) return file;
  void* address = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor.number(), 0);
  if (address == MAP_FAILED) return FailWithErrno("map", path);
  file.bytes_ = {static_cast<const uint8_t*>(address), static_cast<size_t>(status.st_size)};
  return file;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
}

Blob Blob::Allocate(size_t size) {
  auto* data = new uint8_t[size];
  return {{data, size}, data};
}

Blob Blob::Copy(ByteSpan bytes) {
  Blob blob = Allocate(bytes.size());
  std::copy(bytes.begin(), bytes.end(), blob.writable_data());
  return blob;
}

Result<AtomicFile> AtomicFile::Create(const std::string& path, uint32_t mode) {
  if (auto status = StatusOf(path); status && !status->is_regular) {
    return Fail("cannot write {}: it is not a regular file", path);
  }
  AtomicFile file;
  file.path_ = path;
  std::string temporary = TemporarySibling(path);
  // An unnamed file leaves nothing behind even if the process is killed, but not every file system has them.
  file.descriptor_ = open(ParentPath(path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  file.is_named_ = file.descriptor_ < 0;
  if (file.is_named_) file.descriptor_ = open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
  if (file.descriptor_ < 0) return FailWithErrno("write", path);
  file.temporary_path_ = std::move(temporary);
  return file;
}

AtomicFile::AtomicFile(AtomicFile&& other) noexcept
    : path_(std::move(other.path_)),
      temporary_path_(std::exchange(other.temporary_path_, {})),
      descriptor_(std::exchange(other.descriptor_, -1)),
      is_named_(other.is_named_),
      write_error_(other.write_error_),
      size_(other.size_) {}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (is_named_ && !temporary_path_.empty()) unlink(temporary_path_.c_str());
}

void AtomicFile::Write(ByteSpan bytes) {
  size_ += bytes.size();
  while (!bytes.empty() && write_error_ == 0) {
    ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno != EINTR) {
      write_error_ = errno;
    }
  }
}

void AtomicFile::PadTo(size_t alignment) { Write(std::vector<uint8_t>(AlignUp(size_, alignment) - size_)); }

Result<> AtomicFile::Commit() {
  errno = write_error_;
  if (errno != 0) return FailWithErrno("write", path_);
  if (!is_named_) {
    std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    is_named_ = linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_path_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }
  if (!is_named_ || close(std::exchange(descriptor_, -1)) != 0 || rename(temporary_path_.c_str(), path_.c_str()) != 0) {
    return FailWithErrno("write", path_);
  }
  temporary_path_.clear();
  return {};
}

Result<std::string> ReadFile(const std::string& path) {
  ReadDescriptor descriptor(path);
  if (descriptor.number() < 0) return FailWithErrno("read", path);
  std::string contents(4 * kKiB, '\0');
  size_t size = 0;
  while (ssize_t count = read(descriptor.number(), &contents[size], contents.size() - size)) {
    if (count < 0 && errno != EINTR) return FailWithErrno("read", path);
    size += std::max<ssize_t>(count, 0);
    if (size == contents.size()) contents.resize(2 * size);
  }
  contents.resize(size);
  return contents;
}

Result<> WriteFileAtomically(const std::string& path, ByteSpan bytes, uint32_t mode) {
  auto file = AtomicFile::Create(path, mode);
  if (!file) return std::unexpected(file.error());
  file->Write(bytes);
  return file->Commit();
}

std::optional<FileStatus> StatusOf(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{.is_regular = S_ISREG(status.st_mode),
                    .is_folder = S_ISDIR(status.st_mode),
                    .is_executable = (status.st_mode & S_IXUSR) != 0,
                    .size = static_cast<uint64_t>(status.st_size),
                    .inode = status.st_ino,
                    .modified_nanoseconds = status.st_mtim.tv_sec * kNanosecondsPerSecond + status.st_mtim.tv_nsec,
                    .changed_nanoseconds = status.st_ctim.tv_sec * kNanosecondsPerSecond + status.st_ctim.tv_nsec};
}

bool IsFile(const std::string& path) { return StatusOf(path).value_or(FileStatus{}).is_regular; }
bool IsFolder(const std::string& path) { return StatusOf(path).value_or(FileStatus{}).is_folder; }

bool IsOwnWritableFolder(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return false;
  bool is_shared = (status.st_mode & S_IWOTH) != 0 || ((status.st_mode & S_IWGRP) != 0 && status.st_gid != geteuid());
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !is_shared && access(path.c_str(), W_OK) == 0;
}

Result<uint64_t> HashFile(const std::string& path, uint64_t seed) {
  ReadDescriptor descriptor(path);
  std::vector<uint8_t> piece(128 * kKiB);
  while (ssize_t count = read(descriptor.number(), piece.data(), piece.size())) {
    if (count < 0) return FailWithErrno("read", path);
    seed = Hash(ByteSpan(piece).first(count), seed);
  }
  return seed;
}

Result<> FlushToDisk(const std::string& path) {
  if (fsync(ReadDescriptor(path).number()) != 0) return FailWithErrno("flush", path);
  return {};
}

Result<> WithFileLock(const std::string& path, IfLocked if_locked, FunctionRef<Result<>()> work) {
  ReadDescriptor descriptor(path);
  if (flock(descriptor.number(), LOCK_EX | (if_locked == IfLocked::kSkip ? LOCK_NB : 0)) == 0) return work();
  if (errno == EWOULDBLOCK) return {};
  return FailWithErrno("lock", path);
}

uint64_t FileIdentity(const std::string& path) {
  std::optional<FileStatus> status = StatusOf(path);
  if (!status) return 0;
  const uint64_t facts[] = {status->size, status->inode, static_cast<uint64_t>(status->modified_nanoseconds)};
  return Hash(ByteSpan(reinterpret_cast<const uint8_t*>(facts), sizeof facts));
}

Result<std::vector<std::string>> ListFolder(const std::string& path) {
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return FailWithErrno("list", path);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder)) {
    std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(folder);
  return names;
}

Result<> ForEachFileBelow(const std::string& root, FunctionRef<void(const std::string&)> visit) {
  std::vector<uint64_t> ancestors = {StatusOf(root).value_or(FileStatus{}).inode};
  return VisitFiles(root, "", ancestors, visit);
}

Result<> MakeFolders(const std::string& path, uint32_t mode) {
  auto make = [&] { return mkdir(path.c_str(), mode) == 0 || (errno == EEXIST && IsFolder(path)); };
  if (make()) return {};
  if (errno == ENOENT && ParentPath(path) != path) {
    if (auto made = MakeFolders(ParentPath(path), mode); !made) return made;
    if (make()) return {};
  }
  return FailWithErrno("create the folder", path);
}

Result<std::string> MakeTemporaryFolder(std::string_view prefix) {
  std::string path = AbsolutePath(fmt::format("{}/{}-XXXXXX", TemporaryFilesFolder(), prefix));
  if (mkdtemp(path.data()) == nullptr) return FailWithErrno("create a folder in", TemporaryFilesFolder());
  return path;
}

Result<> ReplaceWithLink(const std::string& target, const std::string& path, LinkKind kind) {
  std::string temporary = TemporarySibling(path);
  Result<> replaced;
  if ((kind == LinkKind::kHard ? link : symlink)(target.c_str(), temporary.c_str()) != 0 ||
      rename(temporary.c_str(), path.c_str()) != 0) {
    replaced = FailWithErrno("write", path);
  }
  unlink(temporary.c_str());
  return replaced;
}

void RemoveTree(const std::string& path) {
  constexpr int kMaxOpenFolders = 16;
  auto remove_one = [](const char* name, const struct stat*, int, FTW*) {
    (void)std::remove(name);
    return 0;
  };
  nftw(path.c_str(), remove_one, kMaxOpenFolders, FTW_DEPTH | FTW_PHYS);
}

}  // namespace coldbrew
