#include "backend/unit_cache.h"

#include <algorithm>

#include "base/hash.h"
#include "base/path.h"

namespace coldbrew::backend {
namespace {

constexpr uint64_t kPackMagic = 0x31'74'69'6e'75'62'63;  // "cbunit1"
constexpr std::string_view kPackSuffix = ".units";
constexpr size_t kPackSize = 1 * kMiB;
constexpr size_t kMostSmallPacks = 16;
constexpr uint64_t kSizeLimit = 256 * kMiB;

struct PackHeader {
  uint64_t magic;
  uint64_t entry_count;
};

struct IndexEntry {
  UnitKey key;
  uint64_t checksum;
  uint32_t offset;
  uint32_t size;
};

// Followed by the relocations, the call sites and the code.
struct UnitHeader {
  uint32_t hot_size;
  uint32_t alignment;
  uint32_t relocation_count;
  uint32_t call_site_count;
};

// Covers the key too, so that a damaged index cannot hand out another function's code.
uint64_t Checksum(const UnitKey& key, ByteSpan bytes) { return Hash(bytes, key.high ^ key.low); }

template <typename T>
void AppendBytes(std::string& out, const T* elements, size_t count) {
  out.append(reinterpret_cast<const char*>(elements), count * sizeof(T));
}

template <typename T>
void TakeElements(ByteSpan& bytes, size_t count, std::vector<T>& elements) {
  elements.resize(count);
  std::copy_n(bytes.data(), count * sizeof(T), reinterpret_cast<uint8_t*>(elements.data()));
  bytes = bytes.subspan(count * sizeof(T));
}

std::string Serialize(const lir::CompiledUnit& unit) {
  const UnitHeader header = {unit.hot_size, unit.alignment, static_cast<uint32_t>(unit.relocations.size()),
                             static_cast<uint32_t>(unit.call_sites.size())};
  std::string bytes;
  AppendBytes(bytes, &header, 1);
  AppendBytes(bytes, unit.relocations.data(), unit.relocations.size());
  AppendBytes(bytes, unit.call_sites.data(), unit.call_sites.size());
  AppendBytes(bytes, unit.code.data(), unit.code.size());
  return bytes;
}

lir::CompiledUnit Deserialize(ByteSpan bytes) {
  const auto header = LoadUnaligned<UnitHeader>(bytes.data());
  bytes = bytes.subspan(sizeof header);
  lir::CompiledUnit unit{.hot_size = header.hot_size, .alignment = header.alignment};
  TakeElements(bytes, header.relocation_count, unit.relocations);
  TakeElements(bytes, header.call_site_count, unit.call_sites);
  TakeElements(bytes, bytes.size(), unit.code);
  return unit;
}

// Empty if the file is no pack.
std::span<const IndexEntry> IndexOf(ByteSpan pack) {
  if (pack.size() < sizeof(PackHeader)) return {};
  const auto header = LoadUnaligned<PackHeader>(pack.data());
  if (header.magic != kPackMagic || header.entry_count > (pack.size() - sizeof header) / sizeof(IndexEntry)) return {};
  return {reinterpret_cast<const IndexEntry*>(pack.data() + sizeof header), header.entry_count};
}

// Empty if they are damaged.
ByteSpan BytesOf(ByteSpan pack, const IndexEntry& entry) {
  if (uint64_t{entry.offset} + entry.size > pack.size()) return {};
  const ByteSpan bytes = pack.subspan(entry.offset, entry.size);
  return Checksum(entry.key, bytes) == entry.checksum ? bytes : ByteSpan();
}

}  // namespace

UnitKey UnitKey::Of(const lir::Function& function, lir::Target target, std::string_view code_version) {
  const uint64_t seed = Hash(code_version, static_cast<uint64_t>(target.level));
  return {lir::ContentHash(function, seed), lir::ContentHash(function, ~seed)};
}

UnitCache::UnitCache(std::string folder) : folder_(std::move(folder)) { OpenPacks(); }

void UnitCache::OpenPacks() {
  struct Listed {
    std::string path;
    FileStatus status;
  };
  std::vector<Listed> listed;
  size_t small_count = 0;
  for (const std::string& name : ListFolder(folder_).value_or(std::vector<std::string>())) {
    std::string path = JoinPath(folder_, name);
    const std::optional<FileStatus> status = StatusOf(path);
    if (!name.ends_with(kPackSuffix) || !status || status->is_folder) continue;
    small_count += status->size < kPackSize;
    listed.push_back({std::move(path), *status});
  }
  std::sort(listed.begin(), listed.end(), [](const Listed& a, const Listed& b) {
    return a.status.modified_nanoseconds > b.status.modified_nanoseconds;
  });
  uint64_t total = 0;
  for (const auto& [path, status] : listed) {
    total += status.size;
    if (total > kSizeLimit) {
      RemoveTree(path);
      continue;
    }
    Result<MappedFile> pack = MappedFile::Open(path);
    if (!pack) continue;
    if (small_count > kMostSmallPacks && status.size < kPackSize) {
      AbsorbPack(*pack);
      absorbed_paths_.push_back(path);
    }
    packs_.push_back(std::move(*pack));
  }
}

void UnitCache::AbsorbPack(const MappedFile& pack) {
  for (const IndexEntry& entry : IndexOf(pack.bytes())) {
    const ByteSpan bytes = BytesOf(pack.bytes(), entry);
    if (!bytes.empty()) unwritten_.push_back({entry.key, std::string(AsText(bytes))});
  }
}

std::optional<lir::CompiledUnit> UnitCache::Find(const UnitKey& key) const {
  for (const MappedFile& pack : packs_) {
    const std::span<const IndexEntry> index = IndexOf(pack.bytes());
    const auto entry =
        std::lower_bound(index.begin(), index.end(), key,
                         [](const IndexEntry& each, const UnitKey& wanted) { return each.key < wanted; });
    if (entry == index.end() || entry->key != key) continue;
    if (const ByteSpan bytes = BytesOf(pack.bytes(), *entry); !bytes.empty()) return Deserialize(bytes);
  }
  return std::nullopt;
}

void UnitCache::Add(const UnitKey& key, const lir::CompiledUnit& unit) {
  unwritten_.push_back({key, Serialize(unit)});
  unwritten_size_ += unwritten_.back().bytes.size();
  if (unwritten_size_ >= kPackSize) Flush();
}

void UnitCache::Flush() {
  if (unwritten_.empty() && absorbed_paths_.empty()) return;
  std::sort(unwritten_.begin(), unwritten_.end(), [](const Record& a, const Record& b) { return a.key < b.key; });
  // Builds that ran side by side may have absorbed the same packs.
  auto same_key = [](const Record& a, const Record& b) { return a.key == b.key; };
  unwritten_.erase(std::unique(unwritten_.begin(), unwritten_.end(), same_key), unwritten_.end());
  const PackHeader header = {kPackMagic, unwritten_.size()};
  std::string pack;
  AppendBytes(pack, &header, 1);
  uint32_t offset = sizeof header + unwritten_.size() * sizeof(IndexEntry);
  for (const auto& [key, bytes] : unwritten_) {
    const IndexEntry entry = {key, Checksum(key, AsBytes(bytes)), offset, static_cast<uint32_t>(bytes.size())};
    AppendBytes(pack, &entry, 1);
    offset += entry.size;
  }
  for (const Record& record : unwritten_) pack += record.bytes;

  const std::string path = JoinPath(folder_, fmt::format("{:016x}{}", Hash(pack), kPackSuffix));
  if (MakeFolders(folder_) && WriteFileAtomically(path, AsBytes(pack))) {
    for (const std::string& absorbed : absorbed_paths_) {
      if (absorbed != path) RemoveTree(absorbed);
    }
  }
  unwritten_.clear();
  unwritten_size_ = 0;
  absorbed_paths_.clear();
}

}  // namespace coldbrew::backend
