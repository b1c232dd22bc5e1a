// What a range of compiled code means: which methods each call in it is inlined in, and how to undo its side exits.
// An image has one map for all its code, and the JIT one for each compilation.
#pragma once
#include <vector>

#include "compiler/compile.h"
#include "compiler/lir/compiled_unit.h"
#include "runtime/allocate.h"
#include "runtime/frames.h"

namespace coldbrew {

struct CodeMap : Meta {
  static constexpr uint32_t Layout() { return Tag(MetaKind::kRecord, 0, offsetof(CodeMap, return_offsets)); }
  // Marks a site whose number is not a scope's but a place in `exits`.
  static constexpr uint32_t kExitBit = uint32_t{1} << 31;
  static constexpr uint32_t kNotALoop = UINT32_MAX;

  struct Caller {
    uint32_t scope;
    uint32_t bci;
  };
  struct Extent {
    uint32_t hot_start;
    uint32_t hot_size;
    uint32_t cold_start;
    uint32_t cold_size;
  };

  // The JIT's.
  uint32_t loop_entry;
  int32_t exits_left;

  // By call site, ascending.
  Ref<MetaData<uint32_t>> return_offsets;
  Ref<MetaData<uint32_t>> site_scopes;
  Ref<MetaData<uint16_t>> site_bcis;
  // By scope.
  Ref<MetaRefs<Method>> scope_methods;
  Ref<MetaData<Caller>> scope_callers;
  // For each exit, its scope in two halves and then CodeSite::exit_layout.
  Ref<MetaData<uint16_t>> exits;
  // By compiled method.
  Ref<MetaRefs<Method>> methods;
  Ref<MetaData<Extent>> extents;
  Ref<MetaRefs<HeapObject>> kept;  // What the JIT's code refers to, and the method's previous map.

  uint32_t first_entry() const { return extents->begin()->hot_start; }
  // Visits nothing for a side exit, whose frames the interpreter has taken over.
  bool VisitFrames(uint32_t return_offset, FrameVisitor visit) const;
  // Gives the frames of a side exit, innermost first, each with its part of CodeSite::exit_layout.
  void DecodeExit(
      uint32_t return_offset,
      FunctionRef<void(JavaFrame frame, uint32_t operand_count, std::span<const uint16_t> places)> visit) const;

 private:
  size_t FindSite(uint32_t return_offset) const;
};

class CodeMapBuilder {
 public:
  void Add(const LoweredMethod& lowered, const lir::CompiledUnit& unit, const lir::Placement& placement);
  // Not a safepoint.
  CodeMap* Build(Thread& thread);

 private:
  struct Site {
    uint32_t return_offset;
    uint32_t scope;
    uint16_t bci;
  };

  std::vector<Site> sites_;
  std::vector<Method*> scope_methods_;
  std::vector<CodeMap::Caller> scope_callers_;
  std::vector<uint16_t> exits_;
  std::vector<Method*> methods_;
  std::vector<CodeMap::Extent> extents_;
};

template <typename T>
MetaRefs<T>* NewMetaRefsOf(Thread& thread, const std::vector<T*>& objects) {
  MetaRefs<T>* refs = NewMetaRefs<T>(thread, objects.size());
  for (size_t i = 0; i < objects.size(); ++i) (*refs)[i] = objects[i];
  return refs;
}

}  // namespace coldbrew
