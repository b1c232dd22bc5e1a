// The field offsets here are those of the zip format's records (PKWARE's APPNOTE, section 4.3).
#include "classfile/jar.h"

#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "base/hash.h"
#include "base/strings.h"
#include "classfile/class_file.h"

namespace coldbrew {
namespace {

struct RecordKind {
  uint32_t signature;
  uint64_t fixed_size;
};

constexpr RecordKind kLocalHeader = {0x04034b50, 30};
constexpr RecordKind kCentralHeader = {0x02014b50, 46};
constexpr RecordKind kEnd = {0x06054b50, 22};
constexpr RecordKind kZip64End = {0x06064b50, 56};
constexpr RecordKind kZip64Locator = {0x07064b50, 20};

constexpr uint64_t kMaxCommentLength = 0xFFFF;
constexpr uint16_t kZip64ExtraId = 1;
constexpr uint16_t kStored = 0;
constexpr uint16_t kDeflated = 8;
constexpr uint64_t kMaxDeflateRatio = 1040;
constexpr int kOldestVersionedRelease = 8;
constexpr std::string_view kMetadataFolder = "META-INF/";

uint16_t Load16(const uint8_t* bytes) { return LoadUnaligned<uint16_t>(bytes); }
uint32_t Load32(const uint8_t* bytes) { return LoadUnaligned<uint32_t>(bytes); }
uint64_t Load64(const uint8_t* bytes) { return LoadUnaligned<uint64_t>(bytes); }

bool Fits(ByteSpan bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset;
}

// Null unless such a record starts at `offset`.
const uint8_t* RecordAt(ByteSpan bytes, uint64_t offset, RecordKind kind) {
  return Fits(bytes, offset, kind.fixed_size) && Load32(&bytes[offset]) == kind.signature ? &bytes[offset] : nullptr;
}

struct CentralDirectory {
  ByteSpan bytes;
  uint64_t prefix_size;  // A script may precede the archive, whose offsets do not count it.
};

std::optional<CentralDirectory> DirectoryEndingAt(ByteSpan bytes, uint64_t end_offset) {
  const uint8_t* end = RecordAt(bytes, end_offset, kEnd);
  if (end == nullptr) return std::nullopt;
  uint64_t size = Load32(end + 12);
  uint64_t offset = Load32(end + 16);
  if (const uint8_t* locator = RecordAt(bytes, end_offset - kZip64Locator.fixed_size, kZip64Locator)) {
    uint64_t adjacent = end_offset - kZip64Locator.fixed_size - kZip64End.fixed_size;
    end_offset = RecordAt(bytes, adjacent, kZip64End) != nullptr ? adjacent : Load64(locator + 8);
    const uint8_t* wide_end = RecordAt(bytes, end_offset, kZip64End);
    if (wide_end == nullptr) return std::nullopt;
    size = Load64(wide_end + 40);
    offset = Load64(wide_end + 48);
  }
  if (size > end_offset || offset > end_offset - size) return std::nullopt;
  if (size != 0 && RecordAt(bytes, end_offset - size, kCentralHeader) == nullptr) return std::nullopt;
  return CentralDirectory{bytes.subspan(end_offset - size, size), end_offset - size - offset};
}

std::optional<CentralDirectory> FindCentralDirectory(ByteSpan bytes) {
  uint64_t farthest = std::min<uint64_t>(bytes.size(), kEnd.fixed_size + kMaxCommentLength);
  for (uint64_t distance = kEnd.fixed_size; distance <= farthest; ++distance) {
    if (auto directory = DirectoryEndingAt(bytes, bytes.size() - distance)) return directory;
  }
  return std::nullopt;
}

void ApplyZip64Extra(ByteSpan extra, JarEntry& entry) {
  while (extra.size() >= 4 && Fits(extra, 4, Load16(&extra[2]))) {
    ByteSpan values = extra.subspan(4, Load16(&extra[2]));
    bool is_zip64 = Load16(extra.data()) == kZip64ExtraId;
    extra = extra.subspan(4 + values.size());
    for (uint64_t* field : {&entry.size, &entry.compressed_size, &entry.header_offset}) {
      if (!is_zip64 || *field != UINT32_MAX || values.size() < 8) continue;
      *field = Load64(values.data());
      values = values.subspan(8);
    }
  }
}

std::optional<Blob> Inflate(ByteSpan compressed, uint64_t size) {
  if (size / kMaxDeflateRatio > compressed.size()) return std::nullopt;
  Blob contents = Blob::Allocate(size);
  libdeflate_decompressor* inflater = libdeflate_alloc_decompressor();
  libdeflate_result result = libdeflate_deflate_decompress(inflater, compressed.data(), compressed.size(),
                                                           contents.writable_data(), size, nullptr);
  libdeflate_free_decompressor(inflater);
  if (result != LIBDEFLATE_SUCCESS) return std::nullopt;
  return contents;
}

std::string_view ConsumeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  ConsumePrefix(text, "\r");
  ConsumePrefix(text, "\n");
  return line;
}

bool IsSignatureFile(std::string_view name) {
  return !name.contains('/') && name.size() > 3 && EqualsIgnoringCase(name.substr(name.size() - 3), ".SF");
}

}  // namespace

std::optional<std::string> FindManifestAttribute(std::string_view manifest, std::string_view name) {
  std::optional<std::string> value;
  for (std::string_view first = ConsumeLine(manifest); !first.empty(); first = ConsumeLine(manifest)) {
    std::string line(first);
    while (ConsumePrefix(manifest, " ")) line += ConsumeLine(manifest);
    size_t colon = line.find(": ");
    if (colon != std::string::npos && EqualsIgnoringCase(line.substr(0, colon), name)) value = line.substr(colon + 2);
  }
  return value;
}

Result<Jar> Jar::Open(const std::string& path) {
  auto file = MappedFile::Open(path);
  if (!file) return std::unexpected(file.error());
  auto jar = FromBytes(file->bytes(), path);
  if (jar) jar->file_ = std::move(*file);
  return jar;
}

Result<Jar> Jar::FromBytes(ByteSpan bytes, std::string path) {
  Jar jar;
  jar.path_ = std::move(path);
  jar.bytes_ = bytes;
  if (auto read = jar.ReadCentralDirectory(); !read) return std::unexpected(read.error());
  jar.IndexEntries();
  if (auto read = jar.ReadMetadata(); !read) return std::unexpected(read.error());
  return jar;
}

Result<> Jar::ReadCentralDirectory() {
  std::optional<CentralDirectory> directory = FindCentralDirectory(bytes_);
  if (!directory) return Fail("{} is truncated or is not a jar: it has no zip directory", path_);
  for (ByteSpan rest = directory->bytes; !rest.empty();) {
    const uint8_t* header = RecordAt(rest, 0, kCentralHeader);
    if (header == nullptr) return Fail("{} is damaged: its zip directory has a bad entry", path_);
    size_t name_size = Load16(header + 28);
    size_t extra_size = Load16(header + 30);
    size_t record_size = kCentralHeader.fixed_size + name_size + extra_size + Load16(header + 32);
    if (record_size > rest.size()) return Fail("{} is damaged: its zip directory is cut short", path_);
    JarEntry entry = {.name = AsText(rest.subspan(kCentralHeader.fixed_size, name_size)),
                      .header_offset = Load32(header + 42),
                      .compressed_size = Load32(header + 20),
                      .size = Load32(header + 24),
                      .crc = Load32(header + 16),
                      .method = Load16(header + 10)};
    ApplyZip64Extra(rest.subspan(kCentralHeader.fixed_size + name_size, extra_size), entry);
    entry.header_offset += directory->prefix_size;
    entries_.push_back(entry);
    rest = rest.subspan(record_size);
  }
  return {};
}

size_t Jar::SlotFor(std::string_view name) const {
  size_t mask = index_.size() - 1;
  size_t slot = Hash(name) & mask;
  while (index_[slot] != 0 && entries_[index_[slot] - 1].name != name) slot = (slot + 1) & mask;
  return slot;
}

// Of two entries with one name the later wins, as in the JDK.
void Jar::IndexEntries() {
  index_.resize(std::bit_ceil(2 * entries_.size() + 1));
  for (uint32_t position = 0; position < entries_.size(); ++position)
    index_[SlotFor(entries_[position].name)] = position + 1;
}

Result<> Jar::ReadMetadata() {
  for (const JarEntry& entry : entries_) {
    if (!EqualsIgnoringCase(entry.name.substr(0, kMetadataFolder.size()), kMetadataFolder)) continue;
    std::string_view name = entry.name.substr(kMetadataFolder.size());
    is_signed_ |= IsSignatureFile(name);
    if (EqualsIgnoringCase(name, "MANIFEST.MF")) {
      auto manifest = Read(entry);
      if (!manifest) return std::unexpected(manifest.error());
      manifest_ = manifest->text();
    } else if (ConsumePrefix(name, "versions/")) {
      uint64_t release = ParseUnsigned(name.substr(0, name.find('/'))).value_or(0);
      if (release >= kOldestVersionedRelease && release <= kJavaRelease) releases_.push_back(static_cast<int>(release));
    }
  }
  if (!releases_.empty() && !EqualsIgnoringCase(ManifestAttribute("Multi-Release").value_or(""), "true"))
    releases_.clear();
  std::sort(releases_.begin(), releases_.end(), std::greater());
  releases_.erase(std::unique(releases_.begin(), releases_.end()), releases_.end());
  return {};
}

const JarEntry* Jar::Find(std::string_view name) const {
  uint32_t position = index_[SlotFor(name)];
  return position == 0 ? nullptr : &entries_[position - 1];
}

const JarEntry* Jar::FindForRelease(std::string_view name) const {
  if (name.starts_with(kMetadataFolder)) return Find(name);
  for (int release : releases_) {
    if (const JarEntry* entry = Find(fmt::format("META-INF/versions/{}/{}", release, name))) return entry;
  }
  return Find(name);
}

Result<Blob> Jar::Read(const JarEntry& entry) const {
  auto damaged = [&](std::string_view why) { return Fail("{} is damaged: {} {}", path_, entry.name, why); };
  const uint8_t* header = RecordAt(bytes_, entry.header_offset, kLocalHeader);
  if (header == nullptr) return damaged("has no header");
  uint64_t offset = entry.header_offset + kLocalHeader.fixed_size + Load16(header + 26) + Load16(header + 28);
  if (!Fits(bytes_, offset, entry.compressed_size)) return damaged("is cut short");
  if (entry.method != kStored && entry.method != kDeflated) return damaged("uses an unknown compression method");
  ByteSpan stored = bytes_.subspan(offset, entry.compressed_size);
  std::optional<Blob> contents = entry.method == kStored ? Blob::Borrow(stored) : Inflate(stored, entry.size);
  if (!contents) return damaged("cannot be decompressed");
  if (libdeflate_crc32(0, contents->bytes().data(), contents->bytes().size()) != entry.crc)
    return damaged("has a wrong checksum");
  return std::move(*contents);
}

}  // namespace coldbrew
