// The file is a header, a perfect hash table in two arrays (redirects, then location offsets), the locations, the
// strings and the contents. A location is a list of tagged big-endian numbers; everything else is in host order.
#include "classfile/jimage.h"

#include <algorithm>
#include <cstring>

#include "base/strings.h"
#include "classfile/byte_reader.h"
#include "classfile/descriptor.h"

namespace coldbrew {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t resource_count;
  uint32_t table_length;
  uint32_t locations_size;
  uint32_t strings_size;
};

enum LocationTag : uint8_t { kEnd, kModule, kParent, kBase, kExtension, kOffset, kCompressedSize, kSize, kTagCount };

constexpr uint32_t kMagic = 0xCAFEDADA;
constexpr uint32_t kVersion = 0x10000;
constexpr uint32_t kHashMultiplier = 0x01000193;
constexpr uint64_t kMaxLocationSize = 64;
constexpr uint64_t kMaxStringSize = 1024;

uint32_t HashName(std::string_view module, std::string_view path, uint32_t seed) {
  for (std::string_view part : {std::string_view("/"), module, std::string_view("/"), path}) {
    for (char c : part) seed = (seed * kHashMultiplier) ^ static_cast<uint8_t>(c);
  }
  return seed & INT32_MAX;
}

// `size` must fit in one byte.
void SetLocationSize(uint8_t* location, uint8_t size) {
  while (*location >> 3 != kEnd && *location >> 3 != kSize) location += (*location & 7) + 2;
  if (*location >> 3 == kEnd) return;
  std::memset(location + 1, 0, *location & 7);
  location[(*location & 7) + 1] = size;
}

}  // namespace

std::string JImageResource::path() const {
  std::string path(parent);
  if (!parent.empty()) path += '/';
  path += base;
  if (!extension.empty()) path += '.';
  return path.append(extension);
}

Result<JImage> JImage::Open(const std::string& path) {
  auto file = MappedFile::Open(path);
  if (!file) return std::unexpected(file.error());
  JImage image;
  image.file_ = std::move(*file);
  image.bytes_ = image.file_.bytes();
  if (auto read = image.ReadHeader(path); !read) return std::unexpected(read.error());
  return image;
}

Result<JImage> JImage::FromLazyBytes(const LazyBytes& source) {
  JImage image;
  image.lazy_ = &source;
  image.bytes_ = source.bytes();
  if (auto read = image.ReadHeader("lib/modules"); !read) return std::unexpected(read.error());
  return image;
}

Result<> JImage::ReadHeader(std::string_view path) {
  ByteSpan header_bytes = Bytes(0, sizeof(Header));
  Header header = header_bytes.size() == sizeof(Header) ? LoadUnaligned<Header>(header_bytes.data()) : Header();
  if (header.magic != kMagic || header.version != kVersion) return Fail("{} is not the module image of a JDK 25", path);
  table_length_ = header.table_length;
  locations_offset_ = sizeof(Header) + uint64_t{8} * table_length_;
  strings_offset_ = locations_offset_ + header.locations_size;
  index_size_ = strings_offset_ + header.strings_size;
  if (table_length_ == 0 || index_size_ > bytes_.size()) return Fail("{} is truncated; reinstall the JDK", path);
  if (lazy_ != nullptr) return {};
  std::optional<JImageResource> object = FindClass("java.base", "java/lang/Object");
  if (!object || object->is_compressed) return Fail("{} is compressed or lacks java.base; use a full JDK 25", path);
  return {};
}

// Cut short where the file ends.
ByteSpan JImage::Bytes(uint64_t offset, uint64_t size) const {
  offset = std::min<uint64_t>(offset, bytes_.size());
  size = std::min<uint64_t>(size, bytes_.size() - offset);
  if (lazy_ != nullptr) lazy_->Materialize(offset, size);
  return bytes_.subspan(offset, size);
}

uint32_t JImage::Word(uint64_t offset) const { return LoadUnaligned<uint32_t>(Bytes(offset, 4).data()); }

std::string_view JImage::String(uint64_t offset) const {
  std::string_view text = AsText(Bytes(strings_offset_ + offset, kMaxStringSize));
  return text.substr(0, text.find('\0'));
}

uint64_t JImage::SlotOffset(uint32_t slot) const { return sizeof(Header) + 4 * (uint64_t{table_length_} + slot); }

JImageResource JImage::ResourceAt(uint32_t slot) const {
  uint64_t location_offset = locations_offset_ + Word(SlotOffset(slot));
  ByteReader reader(Bytes(location_offset, kMaxLocationSize));
  uint64_t values[kTagCount] = {};
  for (uint8_t lead = reader.U8(); lead >> 3 != kEnd && lead >> 3 < kTagCount; lead = reader.U8()) {
    for (uint8_t byte : reader.Bytes((lead & 7) + 1)) values[lead >> 3] = values[lead >> 3] << 8 | byte;
  }
  return {.module = String(values[kModule]),
          .parent = String(values[kParent]),
          .base = String(values[kBase]),
          .extension = String(values[kExtension]),
          .offset = index_size_ + values[kOffset],
          .size = values[kSize],
          .location_offset = location_offset,
          .is_compressed = values[kCompressedSize] != 0};
}

std::optional<JImageResource> JImage::Find(std::string_view module, std::string_view path) const {
  uint64_t bucket = HashName(module, path, kHashMultiplier) % table_length_;
  auto redirect = static_cast<int32_t>(Word(sizeof(Header) + 4 * bucket));
  if (redirect == 0) return std::nullopt;
  uint32_t slot = redirect < 0 ? ~redirect : HashName(module, path, redirect);
  JImageResource resource = ResourceAt(slot % table_length_);
  if (resource.module != module || resource.path() != path) return std::nullopt;
  return resource;
}

std::optional<JImageResource> JImage::FindClass(std::string_view module, std::string_view class_name) const {
  return Find(module, std::string(class_name) + ".class");
}

std::optional<JImageResource> JImage::FindClass(std::string_view class_name) const {
  std::optional<std::string_view> module = ModuleOfPackage(PackageOf(class_name));
  return module ? FindClass(*module, class_name) : std::nullopt;
}

std::optional<std::string_view> JImage::ModuleOfPackage(std::string_view package) const {
  std::optional<JImageResource> listing = Find("packages", ReplaceAll(package, '/', '.'));
  if (!listing) return std::nullopt;
  // Pairs of "has only subpackages" and the module's name.
  for (ByteSpan pairs = Read(*listing); pairs.size() >= 8; pairs = pairs.subspan(8)) {
    if (LoadUnaligned<uint32_t>(pairs.data()) == 0) return String(LoadUnaligned<uint32_t>(&pairs[4]));
  }
  return std::nullopt;
}

ByteSpan JImage::Read(const JImageResource& resource) const { return Bytes(resource.offset, resource.size); }

void JImage::ForEachResource(FunctionRef<void(const JImageResource&)> visit) const {
  for (uint32_t slot = 0; slot < table_length_; ++slot) visit(ResourceAt(slot));
}

Blob JImage::CopyKeeping(FunctionRef<bool(std::string_view module)> keep) const {
  Blob copy = Blob::Copy(Bytes(0, bytes_.size()));
  uint8_t* bytes = copy.writable_data();
  for (uint32_t slot = 0; slot < table_length_; ++slot) {
    JImageResource resource = ResourceAt(slot);
    if (resource.module.empty() || resource.module == "packages") continue;
    if (resource.module == "modules") {
      // The listing of a folder, as the offsets of its children's locations.
      std::string_view module = resource.base.substr(0, resource.base.find('/'));
      if (keep(module)) continue;
      std::optional<JImageResource> descriptor =
          module == resource.base ? FindClass(module, "module-info") : std::nullopt;
      SetLocationSize(bytes + resource.location_offset, descriptor ? 4 : 0);
      if (descriptor)
        StoreUnaligned<uint32_t>(bytes + resource.offset, descriptor->location_offset - locations_offset_);
    } else if (!keep(resource.module) && resource.base != "module-info") {
      StoreUnaligned<uint32_t>(bytes + SlotOffset(slot), 0);  // The empty location.
      std::memset(bytes + resource.offset, 0, Read(resource).size());
    }
  }
  return copy;
}

}  // namespace coldbrew
