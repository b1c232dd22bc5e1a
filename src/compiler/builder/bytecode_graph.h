// The blocks and loops of a method's bytecode.
#pragma once
#include <cstdint>
#include <vector>

#include "classfile/code.h"
#include "classfile/liveness.h"
#include "compiler/runtime_view.h"

namespace coldbrew::hir {

// A run of instructions, or the dispatch of an exception among one list of handlers.
struct BytecodeBlock {
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t start = 0;  // For a dispatch, some instruction that those handlers cover.
  uint32_t end = 0;
  uint32_t dispatch = kNone;  // Where its exceptions go.
  std::vector<uint32_t> successors;
  std::vector<ExceptionHandler> handlers;  // Empty unless it is a dispatch.
  std::vector<bool> assigned;              // For a loop header, the locals that the loop may write.
  bool is_loop_header = false;
  bool is_irreducible = false;  // Its loop can be entered elsewhere.
  bool is_in_loop = false;
  bool always_throws = false;  // Every path from it ends in athrow.

  bool is_dispatch() const { return !handlers.empty(); }
};

class BytecodeGraph {
 public:
  // The method has no subroutines.
  BytecodeGraph(const Method* method, uint32_t entry_bci);

  const Code& code() const { return code_; }
  const Liveness& liveness() const { return liveness_; }
  const std::vector<BytecodeBlock>& blocks() const { return blocks_; }
  // The reachable blocks. Only the edges to loop headers lead backwards.
  const std::vector<uint32_t>& order() const { return order_; }
  uint32_t BlockAt(uint32_t bci) const { return block_at_[bci]; }
  bool IsLive(const BytecodeBlock& block, uint32_t slot) const;
  // The type as which a live local is next read, or kVoid for the second half of a long or a double.
  BasicType TypeOfLocal(uint32_t bci, uint32_t slot) const;

 private:
  void FindBlocks(uint32_t entry_bci);
  void AddDispatches();
  void OrderBlocks(uint32_t entry);
  void FindLoops(uint32_t max_locals);
  void FindThrowingBlocks();

  Code code_;
  Liveness liveness_;
  std::vector<BytecodeBlock> blocks_;
  std::vector<uint32_t> block_at_;
  std::vector<uint32_t> order_;
};

bool HasSubroutines(const Method* method);

}  // namespace coldbrew::hir
