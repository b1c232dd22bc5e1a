#include "compiler/builder/intrinsics.h"

#include <algorithm>

namespace coldbrew::hir {
namespace {

const IntrinsicEntry* FindEntry(const Method* method) {
  static const auto& by_name = *[] {
    auto* entries = new std::unordered_multimap<std::string_view, const IntrinsicEntry*>;
    for (std::span<const IntrinsicEntry> table : {NumberIntrinsics(), ObjectIntrinsics(), ArrayIntrinsics()}) {
      for (const IntrinsicEntry& entry : table) entries->emplace(entry.name, &entry);
    }
    return entries;
  }();
  for (auto [found, end] = by_name.equal_range(method->name->view()); found != end; ++found) {
    const IntrinsicEntry* entry = found->second;
    if (entry->holder != method->holder->name->view()) continue;
    if (entry->descriptor.empty() || entry->descriptor == method->descriptor->view()) return entry;
  }
  return nullptr;
}

}  // namespace

bool IntrinsicCall::Guard(Node* condition) {
  Fork fork = emit.Branch(condition, kAlways);
  if (fork.if_false) slow_paths.emplace_back(std::move(fork.if_false));
  emit.Resume(std::move(fork.if_true));
  return emit.is_reachable();
}

Intrinsic FindIntrinsic(const Method* method) {
  if (!method->holder->is_boot()) return nullptr;
  const IntrinsicEntry* entry = FindEntry(method);
  return entry != nullptr ? entry->build : FindUnsafeAccess(method);
}

bool CanStandAlone(const Method* method) {
  if (!method->holder->is_boot()) return false;
  const IntrinsicEntry* entry = FindEntry(method);
  return entry != nullptr && entry->stands_alone;
}

}  // namespace coldbrew::hir
