// Finds loops, estimates how often each block runs, and decides the order of blocks in the code.
#pragma once
#include "compiler/lir/lir.h"

namespace coldbrew::lir {

// `graph` has blocks in reverse postorder with their edges and predecessors; it needs no instructions. Fills in the
// blocks' loop facts, coldness and frequency, and returns them in layout order: hot blocks before cold ones, each after
// its forward predecessors of the same kind, the hot blocks of a loop together, and likely successors next in line.
std::vector<BlockId> OrderBlocks(Function& graph);

}  // namespace coldbrew::lir
