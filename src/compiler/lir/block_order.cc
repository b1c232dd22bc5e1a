#include "compiler/lir/block_order.h"

#include <algorithm>

namespace coldbrew::lir {
namespace {

constexpr float kAssumedIterations = 8;
constexpr float kColdShare = 1e-4f;
constexpr float kMaximumFrequency = 1e12f;

// A loop with several entries is cut off at its first block, which is good enough for heuristics.
void FindLoops(Function& graph) {
  std::vector<uint32_t> marked_for;
  std::vector<uint32_t> pending;
  for (uint32_t header = 1; header < graph.blocks.size(); ++header) {
    for (BlockId from : graph.predecessors(graph.blocks[header])) {
      if (Index(from) >= header) pending.push_back(Index(from));
    }
    if (pending.empty()) continue;
    marked_for.resize(graph.blocks.size());
    marked_for[header] = header;
    graph.blocks[header].loop_header = true;
    ++graph.blocks[header].loop_depth;
    while (!pending.empty()) {
      const uint32_t member = pending.back();
      pending.pop_back();
      if (member < header || marked_for[member] == header) continue;
      marked_for[member] = header;
      ++graph.blocks[member].loop_depth;
      for (BlockId from : graph.predecessors(graph.blocks[member])) pending.push_back(Index(from));
    }
  }
}

void SpreadColdness(Function& graph) {
  graph.blocks[0].cold = false;
  for (uint32_t i = 1; i < graph.blocks.size(); ++i) {
    const auto predecessors = graph.predecessors(graph.blocks[i]);
    graph.blocks[i].cold |= std::none_of(predecessors.begin(), predecessors.end(),
                                         [&](BlockId from) { return Index(from) < i && !graph[from].cold; });
  }
}

// The depth at which a block is entered: a header belongs to the loop around its own.
uint32_t OuterDepth(const Block& block) { return block.loop_depth - block.loop_header; }

void EstimateFrequencies(Function& graph) {
  graph.blocks[0].frequency = 1;
  for (uint32_t i = 0; i < graph.blocks.size(); ++i) {
    Block& block = graph.blocks[i];
    if (block.loop_header) block.frequency = std::min(block.frequency * kAssumedIterations, kMaximumFrequency);
    auto share = [&](const Edge& edge) {
      const Block& target = graph[edge.target];
      if (target.cold && !block.cold) return kColdShare;
      return std::max(static_cast<float>(edge.weight), kColdShare);
    };
    float total = 0;
    for (const Edge& edge : graph.edges(block)) total += share(edge);
    for (const Edge& edge : graph.edges(block)) {
      if (Index(edge.target) <= i) continue;
      Block& target = graph.blocks[Index(edge.target)];
      // Whatever the weights say, a loop is left about as often as it is entered.
      const bool exits = OuterDepth(target) < block.loop_depth && !target.cold;
      target.frequency += block.frequency * (exits ? 1 / kAssumedIterations : share(edge) / total);
    }
  }
}

std::vector<BlockId> LayOut(const Function& graph) {
  const uint32_t count = graph.blocks.size();
  std::vector<uint32_t> waiting_for(count);
  for (uint32_t i = 1; i < count; ++i) {
    for (BlockId from : graph.predecessors(graph.blocks[i])) waiting_for[i] += Index(from) < i && !graph[from].cold;
  }
  std::vector<BlockId> order;
  order.reserve(count);
  // Sorted by depth, so a loop is finished before any of its exits. Among equals the newest comes out first.
  std::vector<BlockId> ready = {BlockId::kEntry};
  std::vector<BlockId> released_by(count, BlockId::kNone);
  while (!ready.empty()) {
    const BlockId id = ready.back();
    ready.pop_back();
    order.push_back(id);
    const auto edges = graph.edges(graph[id]);
    const bool second_is_likelier = edges.size() == 2 && edges[1].weight > edges[0].weight;
    for (size_t i = 0; i < edges.size(); ++i) {
      const BlockId target = edges[second_is_likelier ? i : edges.size() - 1 - i].target;
      if (target <= id || graph[target].cold || released_by[Index(target)] == id) continue;
      released_by[Index(target)] = id;
      if (--waiting_for[Index(target)] != 0) continue;
      auto place = ready.end();
      while (place != ready.begin() && OuterDepth(graph[place[-1]]) > OuterDepth(graph[target])) --place;
      ready.insert(place, target);
    }
  }
  for (uint32_t i = 1; i < count; ++i) {
    if (graph.blocks[i].cold) order.push_back(BlockId{i});
  }
  return order;
}

}  // namespace

std::vector<BlockId> OrderBlocks(Function& graph) {
  FindLoops(graph);
  SpreadColdness(graph);
  EstimateFrequencies(graph);
  return LayOut(graph);
}

}  // namespace coldbrew::lir
