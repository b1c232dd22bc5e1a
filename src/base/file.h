// Files and folders. Every error names the path and the operating system's reason.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bits.h"
#include "base/error.h"
#include "base/function_ref.h"

namespace coldbrew {

inline ByteSpan AsBytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
inline std::string_view AsText(ByteSpan bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// "cannot ACTION PATH: reason", with the reason taken from errno.
[[nodiscard]] std::unexpected<Error> FailWithErrno(std::string_view action, std::string_view path);

// A whole file mapped read-only. It holds no descriptor, and moving it does not move its bytes.
class MappedFile {
 public:
  static Result<MappedFile> Open(const std::string& path);

  MappedFile() = default;
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~MappedFile();

  ByteSpan bytes() const { return bytes_; }

 private:
  ByteSpan bytes_;
};

// Bytes that are either borrowed from a mapping or owned, so that uncompressed entries cost no copy.
class Blob {
 public:
  Blob() = default;
  static Blob Borrow(ByteSpan bytes) { return {bytes, nullptr}; }
  static Blob Allocate(size_t size);
  static Blob Copy(ByteSpan bytes);

  Blob(Blob&& other) noexcept : bytes_(other.bytes_), owned_(std::exchange(other.owned_, nullptr)) {}
  Blob& operator=(Blob&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(owned_, other.owned_);
    return *this;
  }
  ~Blob() { delete[] owned_; }

  ByteSpan bytes() const { return bytes_; }
  std::string_view text() const { return AsText(bytes_); }
  uint8_t* writable_data() { return owned_; }  // Null when borrowed.

 private:
  Blob(ByteSpan bytes, uint8_t* owned) : bytes_(bytes), owned_(owned) {}

  ByteSpan bytes_;
  uint8_t* owned_ = nullptr;
};

// Written under a temporary name and renamed by Commit, so readers see all of it or nothing.
class AtomicFile {
 public:
  static constexpr uint32_t kPlainMode = 0666;
  static constexpr uint32_t kExecutableMode = 0777;

  // The umask applies to `mode`.
  static Result<AtomicFile> Create(const std::string& path, uint32_t mode = kPlainMode);

  AtomicFile(AtomicFile&& other) noexcept;
  ~AtomicFile();  // Discards the file unless it was committed.

  // A failure is remembered and reported by Commit.
  void Write(ByteSpan bytes);
  void PadTo(size_t alignment);
  uint64_t size() const { return size_; }
  Result<> Commit();

 private:
  AtomicFile() = default;

  std::string path_;
  std::string temporary_path_;
  int descriptor_ = -1;
  bool is_named_ = false;
  int write_error_ = 0;
  uint64_t size_ = 0;
};

// Also reads pipes and /proc files, whose size is unknown.
Result<std::string> ReadFile(const std::string& path);
Result<> WriteFileAtomically(const std::string& path, ByteSpan bytes, uint32_t mode = AtomicFile::kPlainMode);

// Of the contents, read piece by piece so that a large file takes no memory.
Result<uint64_t> HashFile(const std::string& path, uint64_t seed);
Result<> FlushToDisk(const std::string& path);

// Runs `work` holding a lock on this file or folder, which the system frees if the process dies.
enum class IfLocked : uint8_t { kWait, kSkip };
Result<> WithFileLock(const std::string& path, IfLocked if_locked, FunctionRef<Result<>()> work);

struct FileStatus {
  bool is_regular;
  bool is_folder;
  bool is_executable;
  uint64_t size;
  uint64_t inode;
  int64_t modified_nanoseconds;
  int64_t changed_nanoseconds;  // Also moved by a new name or link, and no program can set it.
};

// Follows symbolic links. Empty when the path cannot be reached.
std::optional<FileStatus> StatusOf(const std::string& path);
bool IsFile(const std::string& path);
bool IsFolder(const std::string& path);
// Whether code may be kept there: only this user, and a group of the same number, can write it.
bool IsOwnWritableFolder(const std::string& path);

// Changes whenever the file is replaced or edited, at the cost of one system call. Zero for a missing file.
uint64_t FileIdentity(const std::string& path);

// The names in a folder, in the order the file system gives them.
Result<std::vector<std::string>> ListFolder(const std::string& path);

// Visits every file below `root` in sorted order, by its path relative to `root`.
Result<> ForEachFileBelow(const std::string& root, FunctionRef<void(const std::string&)> visit);

// Makes the folder and any missing parents.
Result<> MakeFolders(const std::string& path, uint32_t mode = 0777);

// Makes a folder for this user alone under TMPDIR or /tmp.
Result<std::string> MakeTemporaryFolder(std::string_view prefix);

enum class LinkKind : uint8_t { kHard, kSymbolic };

// Makes `path` a link to `target`, replacing any file of that name atomically.
Result<> ReplaceWithLink(const std::string& target, const std::string& path, LinkKind kind);

// Removes a file or a folder with its contents, without following symbolic links.
void RemoveTree(const std::string& path);

}  // namespace coldbrew
