#include "aot/image_code.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "aot/code_selection.h"
#include "backend/compile.h"
#include "jit/code_map.h"
#include "options/launch_options.h"
#include "profile/profile.h"
#include "runtime/call_stubs.h"
#include "runtime/isolate.h"

namespace coldbrew {
namespace {

// What the inliner is told of a method that training never ran: enough for small callees, and guards in loops.
constexpr double kUntrainedExecutions = 60;

// LIR instructions that LLVM is given. The time that it takes is roughly proportional.
constexpr uint64_t kLlvmBudget = 1'500'000;
// Below this, each instruction of a method ran too seldom in training for LLVM's time to pay.
constexpr double kMinLlvmDensity = 10;
// From this on, a method lies with the other hot ones rather than in the order of start-up.
constexpr double kHotDensity = 300;

// Calls go through Method::entry to code that the JIT may have to replace, so that they find the replacement.
constexpr uint8_t kForwarder[] = {
    0x41, 0xBA, 0,    0,    0,
    0,                                                // mov r10d, method
    0x43, 0x8B, 0x44, 0xD6, offsetof(Method, entry),  // mov eax, [r14 + r10 * 8 + entry]
    0x4C, 0x01, 0xF0,                                 // add rax, r14
    0xFF, 0xE0,                                       // jmp rax
};
constexpr uint32_t kForwardedMethodOffset = 2;

enum class Section : uint8_t { kHot, kStartUp, kUnused };

struct Unit {
  Method* method;
  LoweredMethod lowered;
  double calls = 0;    // In training, were it not for those that are now inlined.
  double density = 0;  // How often its average instruction then runs.
  backend::Backend backend = backend::Backend::kBaseline;
  lir::Placement placement = {};
  uint32_t forwarder = 0;  // The cage offset at which direct calls arrive, if not at the code itself.

  Section section() const {
    return density >= kHotDensity ? Section::kHot : calls > 0 ? Section::kStartUp : Section::kUnused;
  }
};

double InvocationsOf(const Method* method) { return method->profile == nullptr ? 0 : method->profile->invocations; }

std::vector<Unit> LowerAll(Thread& thread, const ImageCodeOptions& options) {
  CodeSelection selection = SelectMethods(thread, options);
  std::vector<Method*> methods = std::move(selection.trained);
  methods.insert(methods.end(), selection.likely.begin(), selection.likely.end());
  const RuntimeView::ObjectSet chosen(methods.begin(), methods.end());
  const RuntimeView::ObjectSet patched(options.patched_objects.begin(), options.patched_objects.end());
  const RuntimeView runtime(thread, &patched);
  const LaunchOptions& switches = thread.isolate().options();
  Compiler compiler(runtime);
  std::vector<Unit> units;
  for (Method* method : methods) {
    CompileOptions how = {.target = options.target,
                          .speculation = Speculation::kStored,
                          .executions = InvocationsOf(method) > 0 ? InvocationsOf(method) : kUntrainedExecutions,
                          .image_methods = &chosen,
                          .verify = switches.HasDebugSwitch("verify-ir")};
    units.push_back({method, compiler.Compile(method, how)});
  }
  return units;
}

// A method's own code runs for the calls that no running code has inlined. That is a system of equations, which a few
// damped rounds solve well enough.
void EstimateHeat(std::vector<Unit>& units) {
  constexpr int kRounds = 12;
  // Estimates err, and other inputs take other paths.
  constexpr double kLeastShare = 0.02;
  for (Unit& unit : units) unit.calls = InvocationsOf(unit.method);
  for (int round = 0; round < kRounds; ++round) {
    std::unordered_map<const Method*, double> inlined;
    for (const Unit& unit : units) {
      for (const InlinedCall& call : unit.lowered.inlined_calls) inlined[call.method] += unit.calls * call.executions;
    }
    for (Unit& unit : units) {
      double all = InvocationsOf(unit.method);
      unit.calls = (unit.calls + std::max(all - inlined[unit.method], all * kLeastShare)) / 2;
    }
  }
  for (Unit& unit : units) {
    const lir::Function& function = unit.lowered.function;
    double steps = 0;
    for (const lir::Block& block : function.blocks) steps += double{block.frequency} * (block.end - block.begin);
    unit.density = unit.calls * steps / static_cast<double>(function.instructions.size());
  }
}

void ChooseBackends(std::vector<Unit>& units, uint64_t budget) {
  std::vector<size_t> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(-units[index].density, index); });
  for (size_t index : order) {
    size_t size = units[index].lowered.function.instructions.size();
    if (units[index].density < kMinLlvmDensity || size > budget) continue;
    budget -= size;
    units[index].backend = backend::Backend::kLlvm;
  }
}

// Gives the end. Every cold part lies after all hot parts.
uint64_t LayOut(std::vector<Unit>& units, const std::vector<lir::CompiledUnit>& compiled) {
  uint64_t end = kStubsEnd;
  for (bool is_cold : {false, true}) {
    for (Section section : {Section::kHot, Section::kStartUp, Section::kUnused}) {
      for (size_t i = 0; i < units.size(); ++i) {
        if (units[i].section() != section) continue;
        if (!is_cold && units[i].lowered.may_exit_always) {
          units[i].forwarder = static_cast<uint32_t>(end);
          end += sizeof kForwarder;
        }
        end = is_cold ? end : AlignUp(end, compiled[i].alignment);
        (is_cold ? units[i].placement.cold_offset : units[i].placement.hot_offset) = static_cast<uint32_t>(end);
        end += is_cold ? compiled[i].cold_size() : compiled[i].hot_size;
      }
    }
  }
  return end;
}

void Place(Unit& unit, const lir::CompiledUnit& compiled, ImageCode& code) {
  if (unit.forwarder != 0) {
    uint32_t offset = unit.forwarder - kImageCodeStart;
    std::ranges::copy(kForwarder, code.bytes.begin() + offset);
    code.references.push_back({offset + kForwardedMethodOffset, CodeReference::Kind::kReference, 0, unit.method});
  }
  unit.placement.hot_bytes = code.bytes.data() + (unit.placement.hot_offset - kImageCodeStart);
  unit.placement.cold_bytes = code.bytes.data() + (unit.placement.cold_offset - kImageCodeStart);
  lir::Place(compiled, unit.placement, [&](lir::Symbol symbol) {
    auto [kind, object] = unit.lowered.symbols[Index(symbol)];
    return kind == CodeSymbol::Kind::kMethodCode ? static_cast<Method*>(object)->entry : 0;
  });
  for (const lir::Relocation& relocation : compiled.relocations) {
    if (relocation.kind != lir::Relocation::Kind::kSymbolValue) continue;
    auto [kind, object] = unit.lowered.symbols[relocation.target];
    if (kind == CodeSymbol::Kind::kMethodCode) continue;
    code.references.push_back(
        {unit.placement.CageOffset(compiled, relocation.offset) - kImageCodeStart,
         kind == CodeSymbol::Kind::kReference ? CodeReference::Kind::kReference : CodeReference::Kind::kCageOffset,
         relocation.addend, object});
  }
}

void ForgetProfiles(std::span<Class* const> classes) {
  for (const Class* klass : classes) {
    if (klass->methods == nullptr) continue;
    for (Method* method : *klass->methods.get()) {
      method->profile = nullptr;
      method->tier = 0;
      method->hotness_budget = 0;
    }
  }
}

}  // namespace

Result<ImageCode> CompileImageCode(Thread& thread, const ImageCodeOptions& options,
                                   FunctionRef<void(size_t done, size_t total)> progress) {
  const LaunchOptions& switches = thread.isolate().options();
  if (options.profile != nullptr) options.profile->Attach(thread, options.classes);
  std::vector<Unit> units = LowerAll(thread, options);
  EstimateHeat(units);
  if (!options.baseline_only) ChooseBackends(units, switches.DebugNumber("llvm-budget", kLlvmBudget));
  ForgetProfiles(options.classes);

  std::vector<backend::CompileJob> jobs;
  for (const Unit& unit : units) jobs.push_back({&unit.lowered.function, unit.backend});
  Result<std::vector<lir::CompiledUnit>> compiled =
      backend::CompileAll(jobs, {.target = options.target, .cache_directory = options.cache_directory},
                          [&](size_t done) { progress(done, jobs.size()); });
  if (!compiled) return std::unexpected(compiled.error());
  uint64_t end = LayOut(units, *compiled);
  if (end > kJitCodeStart)
    return Fail("the compiled code takes {} MB, and an image holds {} MB", end / kMiB, kJitCodeStart / kMiB);

  ImageCode code = {.bytes = std::vector<uint8_t>(end - kImageCodeStart)};
  WriteStubs(code.bytes.data());
  // Until all is placed, a method's entry is where direct calls go.
  for (const Unit& unit : units) unit.method->entry = unit.forwarder != 0 ? unit.forwarder : unit.placement.hot_offset;
  CodeMapBuilder map;
  for (size_t i = 0; i < units.size(); ++i) {
    Unit& unit = units[i];
    Place(unit, (*compiled)[i], code);
    map.Add(unit.lowered, (*compiled)[i], unit.placement);
    bool is_optimized = unit.backend == backend::Backend::kLlvm;
    ++(is_optimized ? code.optimized_methods : code.baseline_methods);
    if (!switches.HasDebugSwitch("log-code")) continue;
    Log("[code] {} {}: density {:.0f}, {} instructions, {} + {} bytes", is_optimized ? "llvm" : "baseline",
        unit.method->FullName(), unit.density, unit.lowered.function.instructions.size(), (*compiled)[i].hot_size,
        (*compiled)[i].cold_size());
  }
  for (const Unit& unit : units) unit.method->entry = unit.placement.hot_offset;
  thread.isolate().roots().image_code = map.Build(thread);
  return code;
}

}  // namespace coldbrew
