// Where fields lie. References come first and in declaration order, which the layouts that C++ relies on follow from.
#include "base/check.h"
#include "classfile/attributes.h"
#include "runtime/allocate.h"
#include "runtime/class_builder.h"

namespace coldbrew {
namespace {

struct InjectedField {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
};

// A reference here may lead to metadata.
constexpr InjectedField kInjectedFields[] = {
    {"java/lang/ClassLoader", "record", "Ljava/lang/Object;"},
    {"java/lang/Module", "record", "Ljava/lang/Object;"},
    {"java/lang/invoke/MemberName", "vmindex", "J"},
    {"java/lang/invoke/ResolvedMethodName", "vmtarget", "Ljava/lang/Object;"},
    {"jdk/internal/vm/Continuation", "stack", "J"},
};

constexpr std::pair<std::string_view, ShapeKind> kSpecialShapes[] = {
    {"java/lang/Class", ShapeKind::kMirror},
    {"java/lang/ref/SoftReference", ShapeKind::kSoftReference},
    {"java/lang/ref/WeakReference", ShapeKind::kWeakReference},
    {"java/lang/ref/FinalReference", ShapeKind::kFinalReference},
    {"java/lang/ref/PhantomReference", ShapeKind::kPhantomReference},
};

constexpr uint32_t kNearRefsEnd = 64 * 4;

// Hands out aligned places, filling the padding that alignment leaves.
class Placer {
 public:
  explicit Placer(uint32_t start) : end_(start) {}
  uint32_t end() const { return end_; }

  uint32_t Place(uint32_t size) {
    if (uint32_t offset = AlignUp(gap_, size); offset + size <= gap_end_) {
      gap_ = offset + size;
      return offset;
    }
    uint32_t offset = AlignUp(end_, size);
    if (offset - end_ > gap_end_ - gap_) gap_ = end_, gap_end_ = offset;
    end_ = offset + size;
    return offset;
  }

 private:
  uint32_t end_;
  uint32_t gap_ = 0;
  uint32_t gap_end_ = 0;
};

uint32_t PlaceAll(const MetaRefs<Field>& fields, bool statics, uint32_t start) {
  Placer placer(start);
  constexpr int kReferences = 0;
  for (int size : {kReferences, 8, 4, 2, 1}) {
    for (Field* field : fields) {
      int turn = field->type == BasicType::kReference ? kReferences : SizeOf(field->type);
      if (field->is_static() == statics && turn == size) field->offset = placer.Place(SizeOf(field->type));
    }
  }
  return placer.end();
}

Field* NewField(Thread& thread, Class* klass, std::string_view name, std::string_view descriptor, uint16_t flags) {
  auto* field = NewMeta<Field>(thread);
  field->holder = klass;
  field->name = InternSymbol(thread, name);
  field->descriptor = InternSymbol(thread, descriptor);
  field->type = BasicTypeOf(descriptor);
  field->flags = flags;
  return field;
}

void MakeFields(Thread& thread, Class* klass, const ClassFile& file) {
  ConstantPool pool = file.pool();
  klass->fields = NewMetaRefs<Field>(thread, file.fields.size());
  Ref<Field>* next = klass->fields->begin();
  for (const FieldInfo& info : file.fields) {
    Field* field =
        NewField(thread, klass, pool.utf8(info.name_index), pool.utf8(info.descriptor_index), info.access_flags);
    *next++ = field;
    field->attributes = info.attributes_offset;
    if (!klass->loader->is_privileged) continue;
    ForEachAnnotationType(pool, info.attributes_offset, [field](std::string_view type) {
      field->is_stable |= type == "Ljdk/internal/vm/annotation/Stable;";
    });
  }
  if (!klass->is_boot()) return;
  for (const InjectedField& injected : kInjectedFields) {
    if (injected.holder != klass->name->view()) continue;
    Field* field = NewField(thread, klass, injected.name, injected.descriptor, kAccPrivate);
    field->is_injected = true;
    Append(thread, klass->fields, field);
  }
  if (klass->name->view() == "java/lang/System") {
    for (const char* stream : {"in", "out", "err"}) klass->FindField(stream)->is_patched = true;
  }
}

void DescribeReferences(Thread& thread, Class* klass) {
  std::vector<uint32_t> far;
  if (Class* super = klass->super) {
    klass->near_refs = super->near_refs;
    klass->shape_kind = super->shape_kind;
    if (super->far_refs != nullptr) far.assign(super->far_refs->begin(), super->far_refs->end());
  }
  for (Field* field : *klass->fields) {
    if (field->is_static() || field->type != BasicType::kReference) continue;
    if (field->offset < kNearRefsEnd) {
      klass->near_refs |= uint64_t{1} << (field->offset / 4);
    } else {
      far.push_back(field->offset);
    }
  }
  if (!far.empty()) klass->far_refs = NewMetaData<uint32_t>(thread, far);
}

// The classes that the collector or C++ sees into.
void ApplySpecialLayout(Class* klass) {
  std::string_view name = klass->name->view();
  for (auto [special, kind] : kSpecialShapes) {
    if (name == special) klass->shape_kind = kind;
  }
  auto lies_at = [klass](const char* field, size_t offset) { return klass->FindField(field)->offset == offset; };
  if (name == "java/lang/Class") {
    CB_CHECK(klass->instance_size <= kMirrorInstanceSize);
    klass->instance_size = kMirrorInstanceSize;
    klass->near_refs |= uint64_t{1} << (kMirrorClassOffset / 4);
  } else if (name == "java/lang/String") {
    CB_CHECK(lies_at("value", offsetof(String, value)) && lies_at("hash", offsetof(String, hash)) &&
             lies_at("coder", offsetof(String, coder)) && lies_at("hashIsZero", offsetof(String, hash_is_zero)));
  } else if (name == "java/lang/ref/Reference") {
    CB_CHECK(lies_at("referent", kReferentOffset) && lies_at("next", kNextReferenceOffset) &&
             lies_at("discovered", kDiscoveredOffset));
    klass->near_refs &= ~(uint64_t{1} << (kReferentOffset / 4));
  }
}

}  // namespace

void LayOutFields(Thread& thread, Class* klass, const ClassFile& file) {
  MakeFields(thread, klass, file);
  uint32_t start = klass->super == nullptr ? kHeaderSize : klass->super->fields_end;
  if (klass->is_boot() && klass->name->view() == "java/lang/Class") start = sizeof(Mirror);
  klass->fields_end = PlaceAll(*klass->fields, false, start);
  klass->instance_size = AlignUp(klass->fields_end, kObjectAlignment);
  DescribeReferences(thread, klass);
  if (klass->is_boot()) ApplySpecialLayout(klass);

  auto static_refs = std::ranges::count_if(*klass->fields, [](const Ref<Field>& field) {
    return field->is_static() && field->type == BasicType::kReference;
  });
  klass->mirror = NewMirror(thread, klass, PlaceAll(*klass->fields, true, kMirrorInstanceSize), static_refs);
}

}  // namespace coldbrew
