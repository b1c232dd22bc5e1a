// Overriding and selection (JVMS 5.4.5, 5.4.6), worked out once for each class.
#include <algorithm>

#include "base/strings.h"
#include "runtime/allocate.h"
#include "runtime/class_builder.h"
#include "runtime/throwables.h"

namespace coldbrew {
namespace {

uint64_t SignatureOf(const Method* method) { return uint64_t{method->name.bits()} << 32 | method->descriptor.bits(); }

// Methods by name and descriptor. Several may share one.
class SignatureIndex {
 public:
  explicit SignatureIndex(std::span<Method* const> methods) : entries_(std::bit_ceil((2 * methods.size()) + 1)) {
    for (Method* method : methods) {
      size_t index = Home(SignatureOf(method));
      while (entries_[index].method != nullptr) index = (index + 1) & (entries_.size() - 1);
      entries_[index] = {SignatureOf(method), method};
    }
  }

  // In the order in which they were given.
  template <typename Visit>
  void ForEachLike(const Method* like, Visit&& visit) const {
    uint64_t signature = SignatureOf(like);
    for (size_t index = Home(signature); entries_[index].method != nullptr;
         index = (index + 1) & (entries_.size() - 1)) {
      if (entries_[index].signature == signature) visit(entries_[index].method);
    }
  }

 private:
  struct Entry {
    uint64_t signature;
    Method* method;
  };

  size_t Home(uint64_t signature) const { return ((signature * 0x9E3779B97F4A7C15ULL) >> 40) & (entries_.size() - 1); }

  std::vector<Entry> entries_;
};

// An abstract copy that throws, when called, what selecting `like` should.
Method* NewConflict(Thread& thread, Method* like, uint16_t visibility) {
  auto* conflict = NewMeta<Method>(thread);
  conflict->flags = visibility | kAccAbstract;
  conflict->dispatch = Dispatch::kDirect;
  conflict->is_conflict = true;
  conflict->holder = like->holder;
  conflict->name = like->name;
  conflict->descriptor = like->descriptor;
  DescribeArguments(thread, conflict);
  return conflict;
}

// Of an image's metadata, only what changes is written, so that its pages stay clean.
void SetOnce(bool& flag) {
  if (!flag) flag = true;
}

}  // namespace

std::vector<Method*> MaximallySpecific(std::span<Method* const> candidates) {
  std::vector<Method*> best;
  for (Method* candidate : candidates) {
    auto hides = [&](Method* other) { return other->holder->IsProperSubtypeOf(candidate->holder); };
    if (std::ranges::none_of(candidates, hides)) best.push_back(candidate);
  }
  return best;
}

bool DispatchTables::Build(Thread& thread, std::string_view class_name, uint16_t class_flags, Package* package,
                           Class* super, std::span<Class* const> interfaces, std::span<Method* const> methods) {
  if (super != nullptr) vtable_.assign(super->vtable(), super->vtable() + super->vtable_length);
  std::vector<Method*> virtuals;
  for (Method* method : methods) {
    method->dispatch = method->is_static() ? Dispatch::kStatic : Dispatch::kDirect;
    if (!method->is_static() && !method->is_private() && !method->is_constructor()) virtuals.push_back(method);
  }

  constexpr uint16_t kUnplaced = UINT16_MAX;
  for (Method* method : virtuals) method->table_index = kUnplaced;
  SignatureIndex own(virtuals);
  bool is_interface = (class_flags & kAccInterface) != 0;
  for (size_t index = 0; index < vtable_.size() && !is_interface && !virtuals.empty(); ++index) {
    Method* inherited = vtable_[index];
    if ((inherited->flags & (kAccPublic | kAccProtected)) == 0 && inherited->holder->package != package) continue;
    own.ForEachLike(inherited, [&](Method* method) {
      vtable_[index] = method;
      method->table_index = std::min<uint16_t>(method->table_index, index);
      overridden_.push_back(inherited);
    });
    if (vtable_[index] != inherited && (inherited->flags & kAccFinal) != 0) {
      return thread.Throw(kIncompatibleClassChangeError, "class {} overrides final method {}",
                          ReplaceAll(class_name, '/', '.'), inherited->FullName());
    }
  }
  if (vtable_.size() + virtuals.size() >= kUnplaced) {
    return thread.Throw(kLinkageError, "class {} has more than {} virtual methods", class_name, kUnplaced - 1);
  }
  uint16_t interface_index = 0;
  for (Method* method : virtuals) {
    if (is_interface) {
      method->dispatch = Dispatch::kInterface;
      method->table_index = interface_index++;
      continue;
    }
    if (((method->flags | class_flags) & kAccFinal) == 0) method->dispatch = Dispatch::kVirtual;
    if (method->table_index != kUnplaced) continue;
    method->table_index = static_cast<uint16_t>(vtable_.size());
    vtable_.push_back(method);
  }
  virtual_count_ = vtable_.size();

  auto add = [this](Class* interface) {
    if (interface != nullptr && std::ranges::find(interfaces_, interface) == interfaces_.end()) {
      interfaces_.push_back(interface);
    }
  };
  if (super != nullptr) std::ranges::for_each(*super->interface_table, add);
  for (Class* interface : interfaces) {
    add(interface);
    std::ranges::for_each(*interface->interface_table, add);
  }
  first_methods_.resize(interfaces_.size());
  // Only classes that have instances are asked to select.
  if ((class_flags & (kAccInterface | kAccAbstract)) == 0) AddInterfaceMethods(thread);
  return true;
}

void DispatchTables::AddInterfaceMethods(Thread& thread) {
  std::vector<Method*> declared;
  for (size_t i = 0; i < interfaces_.size(); ++i) {
    first_methods_[i] = static_cast<uint32_t>(virtual_count_ + declared.size());
    for (Method* method : *interfaces_[i]->methods) {
      if (method->dispatch == Dispatch::kInterface) declared.push_back(method);
    }
  }
  if (declared.empty()) return;
  SignatureIndex of_classes(vtable_);
  SignatureIndex of_interfaces(declared);
  std::vector<Method*> candidates;
  for (Method* method : declared) {
    Method* selected = nullptr;
    of_classes.ForEachLike(method, [&](Method* found) { selected = found; });
    if (selected == nullptr) {
      candidates.clear();
      of_interfaces.ForEachLike(method, [&](Method* found) { candidates.push_back(found); });
      if (candidates.size() > 1) candidates = MaximallySpecific(candidates);
      selected = candidates[0];
      std::erase_if(candidates, [](Method* candidate) { return candidate->is_abstract(); });
      if (!candidates.empty())
        selected = candidates.size() == 1 ? candidates[0] : NewConflict(thread, method, kAccPublic);
    } else if ((selected->flags & kAccPublic) == 0) {
      selected = NewConflict(thread, method, 0);
    }
    if (selected != method) overridden_.push_back(method);
    vtable_.push_back(selected);
  }
}

void DispatchTables::Install(Thread& thread, Class* klass) const {
  klass->vtable_length = static_cast<uint16_t>(virtual_count_);
  std::ranges::copy(vtable_, klass->vtable());

  // A table without collisions answers in one probe, which is worth some size.
  size_t size = std::bit_ceil(interfaces_.size() + 1);
  auto collides = [&] {
    uint64_t used = 0;
    return std::ranges::any_of(interfaces_, [&](Class* interface) {
      uint64_t bit = uint64_t{1} << (interface->interface_hash & (size - 1));
      return (std::exchange(used, used | bit) & bit) != 0;
    });
  };
  while (size < 32 && collides()) size *= 2;
  if (size < 2 * interfaces_.size() && size < UINT16_MAX) size *= 2;
  klass->interface_mask = static_cast<uint16_t>(size - 1);
  klass->interface_table = NewMetaRefs<Class>(thread, size);
  klass->interface_methods = NewMeta<MetaData<uint32_t>>(thread, size * sizeof(uint32_t));
  for (size_t i = 0; i < interfaces_.size(); ++i) {
    uint32_t index = interfaces_[i]->interface_hash & klass->interface_mask;
    while ((*klass->interface_table)[index] != nullptr) index = (index + 1) & klass->interface_mask;
    (*klass->interface_table)[index] = interfaces_[i];
    klass->interface_methods->begin()[index] = first_methods_[i];
    SetOnce(interfaces_[i]->has_subclass);
  }
  if (klass->super != nullptr) SetOnce(klass->super->has_subclass);
  for (Method* method : overridden_) SetOnce(method->is_overridden);
}

}  // namespace coldbrew
