#include "jit/code_map.h"

#include <algorithm>

#include "base/check.h"

namespace coldbrew {

size_t CodeMap::FindSite(uint32_t return_offset) const {
  const uint32_t* found = std::lower_bound(return_offsets->begin(), return_offsets->end(), return_offset);
  CB_CHECK(found != return_offsets->end() && *found == return_offset);
  return found - return_offsets->begin();
}

bool CodeMap::VisitFrames(uint32_t return_offset, FrameVisitor visit) const {
  size_t site = FindSite(return_offset);
  Caller at = {site_scopes->begin()[site], site_bcis->begin()[site]};
  if ((at.scope & kExitBit) != 0) return true;
  for (; at.scope != CodeScope::kNone; at = scope_callers->begin()[at.scope]) {
    Method* method = (*scope_methods.get())[at.scope];
    if (!visit({method, method->runs_bytecode() ? static_cast<int32_t>(at.bci) : JavaFrame::kNativeBci})) return false;
  }
  return true;
}

void CodeMap::DecodeExit(uint32_t return_offset,
                         FunctionRef<void(JavaFrame, uint32_t, std::span<const uint16_t>)> visit) const {
  size_t site = FindSite(return_offset);
  const uint16_t* layout = exits->begin() + (site_scopes->begin()[site] & ~kExitBit);
  Caller at = {layout[0] | uint32_t{layout[1]} << 16, site_bcis->begin()[site]};
  for (layout += 2; at.scope != CodeScope::kNone; layout += 2 + layout[1], at = scope_callers->begin()[at.scope]) {
    visit({(*scope_methods.get())[at.scope], static_cast<int32_t>(at.bci)}, layout[0], {layout + 2, layout[1]});
  }
}

void CodeMapBuilder::Add(const LoweredMethod& lowered, const lir::CompiledUnit& unit, const lir::Placement& placement) {
  methods_.push_back(lowered.scopes[0].method);
  extents_.push_back({placement.hot_offset, unit.hot_size, placement.cold_offset, unit.cold_size()});
  const auto first_scope = static_cast<uint32_t>(scope_methods_.size());
  auto place_of = [&](uint32_t scope) { return scope == CodeScope::kNone ? scope : first_scope + scope; };
  for (const CodeScope& scope : lowered.scopes) {
    scope_methods_.push_back(scope.method);
    scope_callers_.push_back({place_of(scope.caller), scope.caller_bci});
  }
  for (const lir::CallSite& call : unit.call_sites) {
    const CodeSite& site = lowered.sites[call.site];
    uint32_t scope = place_of(site.scope);
    if (!site.exit_layout.empty()) {
      auto place = static_cast<uint32_t>(exits_.size());
      exits_.insert(exits_.end(), {static_cast<uint16_t>(scope), static_cast<uint16_t>(scope >> 16)});
      exits_.insert(exits_.end(), site.exit_layout.begin(), site.exit_layout.end());
      scope = place | CodeMap::kExitBit;
    }
    sites_.push_back({placement.CageOffset(unit, call.return_offset), scope, static_cast<uint16_t>(site.bci)});
  }
}

CodeMap* CodeMapBuilder::Build(Thread& thread) {
  std::ranges::sort(sites_, {}, &Site::return_offset);
  auto column = [&]<typename T>(T Site::* member) {
    auto* data = NewMeta<MetaData<T>>(thread, sites_.size() * sizeof(T));
    std::ranges::transform(sites_, data->begin(), member);
    return data;
  };
  auto* map = NewMeta<CodeMap>(thread);
  map->return_offsets = column(&Site::return_offset);
  map->site_scopes = column(&Site::scope);
  map->site_bcis = column(&Site::bci);
  map->scope_methods = NewMetaRefsOf(thread, scope_methods_);
  map->scope_callers = NewMetaData<CodeMap::Caller>(thread, scope_callers_);
  map->exits = NewMetaData<uint16_t>(thread, exits_);
  map->methods = NewMetaRefsOf(thread, methods_);
  map->extents = NewMetaData<CodeMap::Extent>(thread, extents_);
  return map;
}

}  // namespace coldbrew
