// The compressed files that an executable carries. Each file is cut into chunks that are compressed separately, so
// that a part of a large one can be read alone.
//
// Layout: the chunks, their offsets (one more than there are chunks), the entries sorted by path, text, the footer.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"

namespace coldbrew {

inline constexpr size_t kArchiveChunkBytes = 64 * kKiB;

struct ArchiveEntryRecord {
  uint64_t size;
  uint32_t first_chunk;
  uint32_t text_offset;  // Of the path, which the companions follow.
  uint32_t path_size;
  uint32_t companions_size : 31;
  uint32_t is_executable : 1;
};

struct ArchiveFooter {
  uint64_t chunks_size;
  uint64_t chunk_count;
  uint64_t entry_count;
  uint64_t text_size;
  uint64_t tables_hash;  // Of everything between the chunks and this footer.
};

struct ArchiveEntry {
  std::string_view path;        // A folder's ends with '/'. Only folders that might be empty have entries.
  std::string_view companions;  // The paths, separated by ':', of the files that the dynamic loader opens with it.
  uint64_t size;
  uint32_t first_chunk;
  bool is_executable;

  size_t chunk_count() const { return AlignUp(size, kArchiveChunkBytes) / kArchiveChunkBytes; }
};

class Archive {
 public:
  // Borrows `bytes`.
  static Result<Archive> Open(ByteSpan bytes);

  std::optional<ArchiveEntry> Find(std::string_view path) const;
  // Visits the entries whose paths start with `prefix`, for as long as `visit` returns true.
  void ForEachWithPrefix(std::string_view prefix, FunctionRef<bool(const ArchiveEntry&)> visit) const;

  // `out` has room for the chunk, which is a whole one unless it is the file's last. Gives what was written.
  Result<ByteSpan> ReadChunk(const ArchiveEntry& entry, size_t chunk, uint8_t* out) const;

 private:
  ArchiveEntry EntryAt(size_t position) const;
  size_t LowerBound(std::string_view path) const;

  ByteSpan chunks_;
  const uint8_t* chunk_offsets_ = nullptr;
  const uint8_t* entries_ = nullptr;
  size_t entry_count_ = 0;
  std::string_view text_;
};

}  // namespace coldbrew
