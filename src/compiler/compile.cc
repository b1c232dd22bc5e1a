#include "compiler/compile.h"

#include "base/check.h"
#include "compiler/builder/intrinsics.h"
#include "compiler/builder/parser.h"
#include "compiler/lowering/lowering.h"
#include "compiler/passes/passes.h"
#include "profile/reached.h"

namespace coldbrew {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(hir::Graph& graph);
};

constexpr Pass kPasses[] = {
    {"simplify-phis", hir::SimplifyPhis},
    {"escape-analysis", hir::ReplaceLocalObjects},
    {"bounds-check-elim", hir::EliminateBoundsChecks},
    {"hoist-lengths", hir::HoistLengths},
    {"poll-elim", hir::EliminatePolls},
    {"dead-code", hir::EliminateDeadCode},
};

void RunPasses(hir::Graph& graph, const CompileOptions& options) {
  for (const Pass& pass : kPasses) {
    auto dump = [&](std::string_view when) {
      if (options.dump_around != pass.name && options.dump_around != "all") return;
      Log("{} {}: {}\n{}", when, pass.name, graph.root->method->FullName(), hir::Print(graph));
    };
    dump("before");
    pass.run(graph);
    dump("after");
    if (options.verify) hir::Verify(graph);
  }
}

}  // namespace

bool CanCompile(const Method* method) {
  if (!method->runs_bytecode()) return hir::CanStandAlone(method);
  // A side exit numbers a frame's slots in 16 bits.
  return method->max_locals + method->max_stack < UINT16_MAX && !hir::HasSubroutines(method);
}

Compiler::Compiler(const RuntimeView& runtime) : runtime_(runtime) {}
Compiler::~Compiler() = default;

const hir::BytecodeGraph& Compiler::GraphOf(const Method* method) {
  std::unique_ptr<hir::BytecodeGraph>& graph = graphs_[method];
  if (graph == nullptr) graph = std::make_unique<hir::BytecodeGraph>(method, 0);
  return *graph;
}

uint32_t Compiler::InliningCostOf(const Method* method) {
  uint32_t& cost = costs_[method];
  if (cost != 0) return cost;
  std::vector<bool> reached = ReachedInstructions(method);
  const hir::BytecodeGraph& graph = GraphOf(method);
  uint32_t eighths = 0;
  for (uint32_t index : graph.order()) {
    const hir::BytecodeBlock& block = graph.blocks()[index];
    if (block.is_dispatch()) continue;
    eighths += (block.end - block.start) * (block.always_throws && block.start != 0 ? 1 : reached[block.start] ? 8 : 4);
  }
  return cost = (eighths + 7) / 8;
}

LoweredMethod Compiler::Compile(Method* method, const CompileOptions& options) {
  hir::Graph graph;
  hir::Compilation compilation = {*this, options, runtime_, hir::Emitter(graph, runtime_)};
  hir::BuildGraph(compilation, method);
  RunPasses(graph, options);
  LoweredMethod lowered = hir::Lower(graph, options);
  lowered.may_exit_always = compilation.lacks_links;
  lowered.inlined_calls = std::move(compilation.inlined_calls);
  if (options.dump_around == "lir") Log("lir: {}\n{}", method->FullName(), lir::Print(lowered.function));
  if (options.verify) {
    if (Result<> valid = lir::Verify(lowered.function); !valid)
      Fatal("{}: {}", method->FullName(), valid.error().message);
  }
  return lowered;
}

}  // namespace coldbrew
