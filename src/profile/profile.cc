// Merging profiles, and matching them with loaded classes.
#include "profile/profile.h"

#include <algorithm>

#include "base/hash.h"
#include "profile/reached.h"
#include "runtime/method_profile.h"

namespace coldbrew {
namespace {

std::string KeyOf(uint32_t holder, std::string_view name, std::string_view descriptor) {
  return fmt::format("{} {}{}", holder, name, descriptor);
}

// Sorts by `key_of` and adds up the counts of equal entries.
template <typename Entry, typename KeyOfEntry>
void AddAll(std::vector<Entry>& entries, const std::vector<Entry>& more, KeyOfEntry key_of) {
  entries.insert(entries.end(), more.begin(), more.end());
  std::ranges::sort(entries, {}, key_of);
  std::vector<Entry> merged;
  for (const Entry& entry : entries) {
    if (merged.empty() || key_of(merged.back()) != key_of(entry)) {
      merged.push_back(entry);
    } else {
      merged.back().count += entry.count;
    }
  }
  entries = std::move(merged);
}

void AddSaturating(uint32_t& total, uint64_t count) {
  total = static_cast<uint32_t>(std::min<uint64_t>(total + std::min<uint64_t>(count, UINT32_MAX), UINT32_MAX));
}

// Keeps the most frequent receivers of each instruction, and counts the rest as others.
void FillProfile(MethodProfile* profile, const ProfiledMethod& recorded, const std::vector<Class*>& loaded) {
  const uint32_t cells = profile->types->size();
  AddSaturating(profile->invocations, recorded.invocations);
  for (auto [cell, count] : recorded.counts) {
    if (cell < cells) AddSaturating(profile->counts()[cell], count);
  }
  for (uint32_t bci : recorded.caught) {
    if (bci < cells) profile->caught()[bci] = 1;
  }
  std::vector<ProfiledMethod::Type> types = recorded.types;
  std::ranges::sort(types, {}, [](const ProfiledMethod::Type& type) { return std::pair(~type.count, type.klass); });
  for (auto [bci, klass, count] : types) {
    if (uint64_t{bci} + MethodProfile::kTypeRows >= cells) continue;
    uint32_t row = loaded[klass] == nullptr ? MethodProfile::kTypeRows : 0;
    while (row < MethodProfile::kTypeRows && (*profile->types.get())[bci + row] != nullptr) ++row;
    if (row < MethodProfile::kTypeRows) (*profile->types.get())[bci + row] = loaded[klass];
    AddSaturating(profile->counts()[bci + row], count);
  }
}

}  // namespace

std::string_view ProfiledName(const Class* klass) {
  std::string_view name = klass->name->view();
  return klass->is_hidden ? name.substr(0, name.rfind('+')) : name;
}

uint64_t HashOfCode(const Method* method) {
  std::vector<uint32_t> words;
  for (Instruction at(method->bytecode(), 0); at.bci() < method->code_length; at = at.next()) {
    words.push_back(at.bci() << 8 | static_cast<uint32_t>(at.opcode()));
    at.ForEachTarget([&](uint32_t target) { words.push_back(target); });
  }
  return Hash({reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(uint32_t)});
}

uint32_t Profile::AddClass(const ProfiledClass& klass) {
  std::vector<uint32_t>& namesakes = classes_by_name_[klass.name];
  for (uint32_t index : namesakes) {
    ProfiledClass& known = classes_[index];
    if (known.content_hash != klass.content_hash || known.is_hidden != klass.is_hidden) continue;
    known.is_initialized |= klass.is_initialized;
    return index;
  }
  classes_.push_back(klass);
  return namesakes.emplace_back(static_cast<uint32_t>(classes_.size() - 1));
}

void Profile::AddMethod(const ProfiledMethod& method) {
  auto [entry, is_new] = methods_by_key_.emplace(KeyOf(method.holder, method.name, method.descriptor), methods_.size());
  if (is_new) methods_.push_back({method.holder, method.name, method.descriptor, method.code_hash});
  ProfiledMethod& known = methods_[entry->second];
  known.invocations += method.invocations;
  AddAll(known.counts, method.counts, [](const ProfiledMethod::Count& count) { return count.cell; });
  AddAll(known.types, method.types, [](const ProfiledMethod::Type& type) { return std::pair(type.bci, type.klass); });
  known.caught.insert(known.caught.end(), method.caught.begin(), method.caught.end());
  std::ranges::sort(known.caught);
  known.caught.erase(std::unique(known.caught.begin(), known.caught.end()), known.caught.end());
}

void Profile::Merge(const Profile& other) {
  std::vector<uint32_t> indices;
  for (const ProfiledClass& klass : other.classes_) indices.push_back(AddClass(klass));
  for (ProfiledMethod method : other.methods_) {
    method.holder = indices[method.holder];
    for (ProfiledMethod::Type& type : method.types) type.klass = indices[type.klass];
    AddMethod(method);
  }
}

const ProfiledClass* Profile::Find(const Class* klass) const {
  auto namesakes = classes_by_name_.find(std::string(ProfiledName(klass)));
  if (namesakes == classes_by_name_.end()) return nullptr;
  const ProfiledClass* by_name = nullptr;
  for (uint32_t index : namesakes->second) {
    const ProfiledClass& known = classes_[index];
    if (known.is_hidden != klass->is_hidden) continue;
    if (known.content_hash == klass->content_hash) return &known;
    if (!known.is_hidden) by_name = &known;
  }
  return by_name;
}

const ProfiledMethod* Profile::Find(const Method* method) const {
  const ProfiledClass* holder = Find(method->holder.get());
  if (holder == nullptr) return nullptr;
  auto index = static_cast<uint32_t>(holder - classes_.data());
  auto entry = methods_by_key_.find(KeyOf(index, method->name->view(), method->descriptor->view()));
  return entry == methods_by_key_.end() ? nullptr : &methods_[entry->second];
}

std::vector<bool> Profile::ReachedInstructions(const Method* method) const {
  const ProfiledMethod* recorded = Find(method);
  if (recorded == nullptr || recorded->code_hash != HashOfCode(method)) {
    return std::vector<bool>(method->code_length, recorded != nullptr);
  }
  return coldbrew::ReachedInstructions(
      method,
      [&](uint32_t cell) {
        return std::ranges::binary_search(recorded->counts, cell, {}, &ProfiledMethod::Count::cell);
      },
      [&](uint32_t bci) { return std::ranges::binary_search(recorded->caught, bci); });
}

void Profile::Attach(Thread& thread, std::span<Class* const> classes) const {
  std::vector<Class*> loaded(classes_.size());
  for (Class* element : classes) {
    for (Class* klass = element; klass != nullptr; klass = klass->array_class) {
      const ProfiledClass* found = Find(klass);
      if (found != nullptr && loaded[found - classes_.data()] == nullptr) loaded[found - classes_.data()] = klass;
    }
  }
  for (Class* klass : classes) {
    if (klass->methods == nullptr) continue;
    for (Method* method : *klass->methods.get()) {
      method->profile = nullptr;
      const ProfiledMethod* recorded = method->runs_bytecode() ? Find(method) : nullptr;
      if (recorded == nullptr || recorded->code_hash != HashOfCode(method)) continue;
      FillProfile(EnsureProfile(thread, method), *recorded, loaded);
    }
  }
}

}  // namespace coldbrew
