#include "aot/image_writer.h"

#include <algorithm>

#include "base/check.h"
#include "base/file.h"
#include "base/virtual_memory.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

// What is used together lies together, since each page that a run touches costs it a fault.
enum class Section : uint8_t {
  kRoots,
  kMirrors,  // Statics are written.
  kClasses,
  kCompiledMethods,
  kObjects,
  kOtherMetadata,
  kOtherMembers,
  kSymbols,
  kClassFiles,
};

Section SectionOf(const HeapObject* object, const Roots& roots) {
  if (!object->is_metadata())
    return object->shape()->shape_kind == ShapeKind::kMirror ? Section::kMirrors : Section::kObjects;
  const auto* meta = static_cast<const Meta*>(object);
  constexpr uint32_t kSmallTable = 128 + kHeaderSize;
  switch (meta->meta_kind()) {
    case MetaKind::kClass: return Section::kClasses;
    case MetaKind::kMethod:
      return static_cast<const Method*>(meta)->is_compiled() ? Section::kCompiledMethods : Section::kOtherMembers;
    case MetaKind::kField: return Section::kOtherMembers;
    case MetaKind::kSymbol: return Section::kSymbols;
    case MetaKind::kBytes: return meta->byte_size() <= kSmallTable ? Section::kClasses : Section::kClassFiles;
    case MetaKind::kRefs: return meta->byte_size() <= kSmallTable ? Section::kClasses : Section::kOtherMetadata;
    default: return object == &roots || meta->class_word == Table::Layout() ? Section::kRoots : Section::kOtherMetadata;
  }
}

// An image's objects never die, so it has no weak references.
template <typename Visit>
void ForEachReference(HeapObject* object, Visit&& visit) {
  ForEachSlot(object, visit);
  if (object->is_metadata()) return;
  visit(&object->class_word);
  if (object->shape()->is_reference()) visit(&object->at<uint32_t>(kReferentOffset));
}

// The objects that the roots reach, with a word for each.
class Snapshot {
 public:
  Snapshot(Isolate& isolate, std::span<const CodeReference> from_code) : cage_(isolate.heap().cage()) {
    auto table = Reserve(kTableBytes);
    CB_CHECK(table);
    words_ = reinterpret_cast<uint32_t*>(*table);
    Reach(Compress(&isolate.roots()));
    for (const CodeReference& reference : from_code) Reach(Compress(reference.object));
    // The list grows as it is walked.
    for (size_t i = 0; i < objects.size(); ++i) {  // NOLINT(modernize-loop-convert)
      ForEachReference(objects[i], [this](const uint32_t* slot) { Reach(*slot); });
    }
    std::ranges::sort(objects);
  }
  ~Snapshot() { Unmap(words_, kTableBytes); }
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  uint32_t& WordOf(uint32_t ref) const { return words_[ref]; }

  std::vector<HeapObject*> objects;

 private:
  static constexpr size_t kTableBytes = (kCageSize >> kRefShift) * sizeof(uint32_t);

  void Reach(uint32_t ref) {
    if (ref != 0 && std::exchange(words_[ref], 1) == 0) objects.push_back(DecompressNonNull<HeapObject>(cage_, ref));
  }

  uint8_t* cage_;
  uint32_t* words_;
};

Result<> CheckForPlaceholder(const Snapshot& snapshot, std::string_view placeholder) {
  for (HeapObject* object : snapshot.objects) {
    if (object->is_metadata() || object->shape()->shape_kind != ShapeKind::kPrimitiveArray) continue;
    std::string_view text(&object->at<char>(ArrayDataOffset(0)), object->at<uint32_t>(kArrayLengthOffset));
    if (text.contains(placeholder))
      return Fail("internal error: the build's environment leaked into the image: {}", text);
  }
  return {};
}

}  // namespace

std::vector<Class*> AllClasses(Isolate& isolate) {
  std::vector<Class*> classes;
  Snapshot snapshot(isolate, {});
  for (HeapObject* object : snapshot.objects) {
    if (object->class_word == Class::Layout()) classes.push_back(static_cast<Class*>(object));
  }
  return classes;
}

Result<std::vector<uint8_t>> WriteImage(Isolate& isolate, ImageHeader header, const ImageCode& code,
                                        std::string_view placeholder) {
  Snapshot snapshot(isolate, code.references);
  if (Result<> clean = CheckForPlaceholder(snapshot, placeholder); !clean) return std::unexpected(clean.error());
  std::vector<std::pair<Section, HeapObject*>> order;
  for (HeapObject* object : snapshot.objects) order.emplace_back(SectionOf(object, isolate.roots()), object);
  std::ranges::sort(order);
  std::ranges::transform(order, snapshot.objects.begin(), [](const auto& entry) { return entry.second; });
  CB_CHECK(snapshot.objects[0] == &isolate.roots());
  uint64_t size = 0;
  for (HeapObject* object : snapshot.objects) {
    snapshot.WordOf(Compress(object)) = static_cast<uint32_t>((kImageHeapStart + size) >> kRefShift);
    size += SizeOf(object);
  }
  if (size > kGiB) return Fail("the program's image would hold {} MB of data, and the limit is 1024 MB", size / kMiB);
  header.code_bytes = code.bytes.size();
  header.heap_bytes = AlignUp(size, kCardSize);

  std::vector<uint8_t> image(header.total_bytes());
  std::memcpy(image.data(), &header, sizeof header);
  uint8_t* heap = image.data() + header.heap_offset();
  uint8_t* starts = heap + header.heap_bytes;
  for (HeapObject* object : snapshot.objects) {
    size_t offset = (uint64_t{snapshot.WordOf(Compress(object))} << kRefShift) - kImageHeapStart;
    std::memcpy(heap + offset, static_cast<void*>(object), SizeOf(object));
    starts[offset / 64] |= 1 << (offset / kObjectAlignment % 8);
    ForEachReference(object, [&](const uint32_t* slot) {
      StoreUnaligned(heap + offset + (CageOffset(slot) - CageOffset(object)), snapshot.WordOf(*slot));
    });
  }

  uint8_t* text = image.data() + ImageHeader::code_offset();
  std::ranges::copy(code.bytes, text);
  for (const CodeReference& reference : code.references) {
    uint32_t ref = snapshot.WordOf(Compress(reference.object));
    uint32_t value = reference.kind == CodeReference::Kind::kReference ? ref : ref << kRefShift;
    StoreUnaligned<uint32_t>(text + reference.offset, value + reference.addend);
  }
  return image;
}

}  // namespace coldbrew
