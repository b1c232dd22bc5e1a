#include "package/archive.h"

#include <zstd.h>

#include <algorithm>
#include <mutex>

#include "base/hash.h"

namespace coldbrew {
namespace {

// Making a context costs as much as decompressing a chunk, so one is kept.
size_t Decompress(ByteSpan compressed, uint8_t* out, size_t size) {
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  static ZSTD_DCtx* context = ZSTD_createDCtx();
  return ZSTD_decompressDCtx(context, out, size, compressed.data(), compressed.size());
}

}  // namespace

Result<Archive> Archive::Open(ByteSpan bytes) {
  if (bytes.size() < sizeof(ArchiveFooter)) return Fail("its files are cut short");
  auto footer = LoadUnaligned<ArchiveFooter>(bytes.last(sizeof(ArchiveFooter)).data());
  bytes = bytes.first(bytes.size() - sizeof footer);
  ByteSpan tables = bytes.subspan(std::min<uint64_t>(footer.chunks_size, bytes.size()));
  uint64_t offsets_size = (footer.chunk_count + 1) * sizeof(uint64_t);
  uint64_t entries_size = footer.entry_count * sizeof(ArchiveEntryRecord);
  if (std::max({footer.chunk_count, footer.entry_count, footer.text_size}) > tables.size() ||
      offsets_size + entries_size + footer.text_size != tables.size() || Hash(tables) != footer.tables_hash) {
    return Fail("the list of its files is corrupt");
  }
  Archive archive;
  archive.chunks_ = bytes.first(footer.chunks_size);
  archive.chunk_offsets_ = tables.data();
  archive.entries_ = tables.data() + offsets_size;
  archive.entry_count_ = footer.entry_count;
  archive.text_ = AsText(tables.last(footer.text_size));
  return archive;
}

ArchiveEntry Archive::EntryAt(size_t position) const {
  auto record = LoadUnaligned<ArchiveEntryRecord>(entries_ + position * sizeof(ArchiveEntryRecord));
  return {.path = text_.substr(record.text_offset, record.path_size),
          .companions = text_.substr(record.text_offset + record.path_size, record.companions_size),
          .size = record.size,
          .first_chunk = record.first_chunk,
          .is_executable = record.is_executable != 0};
}

size_t Archive::LowerBound(std::string_view path) const {
  size_t low = 0;
  for (size_t high = entry_count_; low < high;) {
    size_t middle = (low + high) / 2;
    if (EntryAt(middle).path < path) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::optional<ArchiveEntry> Archive::Find(std::string_view path) const {
  size_t position = LowerBound(path);
  if (position == entry_count_ || EntryAt(position).path != path) return std::nullopt;
  return EntryAt(position);
}

void Archive::ForEachWithPrefix(std::string_view prefix, FunctionRef<bool(const ArchiveEntry&)> visit) const {
  for (size_t position = LowerBound(prefix); position < entry_count_; ++position) {
    ArchiveEntry entry = EntryAt(position);
    if (!entry.path.starts_with(prefix) || !visit(entry)) return;
  }
}

Result<ByteSpan> Archive::ReadChunk(const ArchiveEntry& entry, size_t chunk, uint8_t* out) const {
  const uint8_t* offsets = chunk_offsets_ + (entry.first_chunk + chunk) * sizeof(uint64_t);
  auto start = LoadUnaligned<uint64_t>(offsets);
  auto end = LoadUnaligned<uint64_t>(offsets + sizeof(uint64_t));
  size_t size = std::min(kArchiveChunkBytes, entry.size - chunk * kArchiveChunkBytes);
  if (Decompress(chunks_.subspan(start, end - start), out, size) != size) {
    return Fail("this executable is damaged: its copy of {} is corrupt", entry.path);
  }
  return ByteSpan(out, size);
}

}  // namespace coldbrew
