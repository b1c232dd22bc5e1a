// Shortens the paths through a function that is still being built, by changing only its edges.
#pragma once
#include "compiler/lir/builder.h"

namespace coldbrew::lir {

class FlowSimplifier {
 public:
  explicit FlowSimplifier(Builder& builder) : builder_(builder) {}
  void Run();

 private:
  void CountUses();
  void ThreadBranchOnPhi(BlockId block);
  void CopyPhiInputs(BlockId successor, BlockId from, BlockId to);
  void SkipEmptyBlocks(BlockId block);

  Builder& builder_;
  std::vector<uint32_t> use_counts_;
};

}  // namespace coldbrew::lir
