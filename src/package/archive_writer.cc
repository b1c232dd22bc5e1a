#include "package/archive_writer.h"

#include <zstd.h>

#include <atomic>
#include <thread>

#include "base/check.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/system.h"
#include "package/archive.h"

namespace coldbrew {
namespace {

// Higher levels save a few percent for several times the time.
constexpr int kCompressionLevel = 7;
// Mappings are limited in number, and class folders hold many small files.
constexpr size_t kSmallestMappedFile = 64 * kKiB;

std::string CompressAtLevel(ZSTD_CCtx* context, ByteSpan chunk, int level) {
  std::string buffer(ZSTD_compressBound(chunk.size()), '\0');
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
  size_t size = ZSTD_compress2(context, buffer.data(), buffer.size(), chunk.data(), chunk.size());
  CB_CHECK(!ZSTD_isError(size));
  return buffer.substr(0, size);
}

// Jars barely shrink, and a first run waits for them. At the lowest level they unpack as fast as they can be copied.
std::string Compress(ZSTD_CCtx* context, ByteSpan chunk) {
  std::string compressed = CompressAtLevel(context, chunk, kCompressionLevel);
  return compressed.size() < chunk.size() * 3 / 4 ? compressed : CompressAtLevel(context, chunk, ZSTD_minCLevel());
}

std::vector<std::string> CompressAll(const std::vector<ByteSpan>& chunks) {
  std::vector<std::string> compressed(chunks.size());
  std::atomic<size_t> next = 0;
  auto work = [&] {
    ZSTD_CCtx* context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    for (size_t index = next++; index < chunks.size(); index = next++)
      compressed[index] = Compress(context, chunks[index]);
    ZSTD_freeCCtx(context);
  };
  std::vector<std::thread> workers(AvailableProcessors());
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  return compressed;
}

template <typename Record>
void Append(std::string& out, const Record& record) {
  out.append(reinterpret_cast<const char*>(&record), sizeof record);
}

}  // namespace

void ArchiveWriter::Add(const std::string& path, Blob contents) { files_[path] = {.contents = std::move(contents)}; }

Result<> ArchiveWriter::AddFile(const std::string& path, const std::string& source, std::string companions) {
  auto mapping = MappedFile::Open(source);
  if (!mapping) return std::unexpected(mapping.error());
  bool stays_mapped = mapping->bytes().size() >= kSmallestMappedFile;
  Blob contents = stays_mapped ? Blob::Borrow(mapping->bytes()) : Blob::Copy(mapping->bytes());
  files_[path] = {.mapping = stays_mapped ? std::move(*mapping) : MappedFile(),
                  .contents = std::move(contents),
                  .companions = std::move(companions),
                  .is_executable = StatusOf(source).value_or(FileStatus{}).is_executable};
  return {};
}

Result<> ArchiveWriter::AddTree(const std::string& path, const std::string& source) {
  if (!IsFolder(source)) return AddFile(path, source);
  Add(path + "/", Blob());
  Result<> added;
  Result<> listed = ForEachFileBelow(source, [&](const std::string& name) {
    if (added) added = AddFile(JoinPath(path, name), JoinPath(source, name));
  });
  return listed ? added : listed;
}

std::string ArchiveWriter::Finish() const {
  std::vector<ByteSpan> chunks;
  std::string entries;
  std::string text;
  for (const auto& [path, file] : files_) {
    ByteSpan bytes = file.contents.bytes();
    Append(entries, ArchiveEntryRecord{.size = bytes.size(),
                                       .first_chunk = static_cast<uint32_t>(chunks.size()),
                                       .text_offset = static_cast<uint32_t>(text.size()),
                                       .path_size = static_cast<uint32_t>(path.size()),
                                       .companions_size = static_cast<uint32_t>(file.companions.size()),
                                       .is_executable = file.is_executable});
    text += path + file.companions;
    for (size_t offset = 0; offset < bytes.size(); offset += kArchiveChunkBytes) {
      chunks.push_back(bytes.subspan(offset, std::min(kArchiveChunkBytes, bytes.size() - offset)));
    }
  }

  std::string archive;
  std::string tables;
  Append<uint64_t>(tables, 0);
  for (const std::string& chunk : CompressAll(chunks)) {
    archive += chunk;
    Append<uint64_t>(tables, archive.size());
  }
  tables += entries + text;
  ArchiveFooter footer = {archive.size(), chunks.size(), files_.size(), text.size(), Hash(tables)};
  archive += tables;
  Append(archive, footer);
  return archive;
}

}  // namespace coldbrew
