#include "jit/tier_policy.h"

#include <array>

#include "backend/compile.h"
#include "base/check.h"
#include "base/file.h"
#include "base/system.h"
#include "jit/entry_points.h"
#include "jit/jit.h"
#include "jit/perf_map.h"
#include "options/launch_options.h"
#include "profile/capture.h"
#include "runtime/call_stubs.h"

namespace coldbrew {
namespace {

// In calls and loop iterations. The first fifth goes by without a profile.
constexpr uint64_t kThreshold = 1000;
constexpr uint64_t kTrainingThreshold = 50'000;
// Between looks at a loop, while its code is not ready and once it is.
constexpr int32_t kWaitingBudget = 1000;
constexpr int32_t kReadyBudget = 20;

constexpr uint32_t kMatureCount = 30;
// How much more a method will run than its profile has seen.
constexpr double kExpectedGrowth = 20;
constexpr double kExecutionsWithoutProfile = 4000;

// Exits that a method's first code may take; each later version may take twice as many.
constexpr int32_t kFirstExitAllowance = 4;
constexpr uint32_t kCompilationsWithAllGuesses = 6;
constexpr uint32_t kCompilationsWithSomeGuesses = 9;
// Each exit from a loop's code that is followed by a new entry leaves frames on the stack.
constexpr uint32_t kMaxLoopCompilations = 40;

// An image's code is better than the JIT's, and is given up only if it exits this fast.
constexpr uint32_t kExitsPerWindow = 4096;
constexpr int64_t kWindowNanoseconds = 10'000'000;

// What a compilation on a Java thread's own stack may need.
constexpr uintptr_t kCompilerStackBytes = 256 * kKiB;

Speculation SpeculationAfter(uint32_t compilations) {
  if (compilations < kCompilationsWithAllGuesses) return Speculation::kFull;
  return compilations < kCompilationsWithSomeGuesses ? Speculation::kStored : Speculation::kNone;
}

lir::CompiledUnit GenerateCode(const lir::Function& function, lir::Target target, bool uses_llvm) {
  if (!uses_llvm) return backend::CompileBaseline(function, target);
  Result<lir::CompiledUnit> unit = backend::CompileWithLlvm(function, target, backend::DefaultPluginPath());
  if (!unit) Fatal("-Xcb:jit-llvm: {}", unit.error().message);
  return std::move(*unit);
}

}  // namespace

void InstallTiering(Isolate& isolate) {
  isolate.hooks.tiering = &isolate.Extension<TierPolicy>();
  isolate.hooks.entry_points = RuntimeEntryPoints();
}

void AdoptImageCode(Isolate& isolate) {
  const auto* map = static_cast<CodeMap*>(isolate.roots().image_code.get());
  if (map == nullptr) return;
  const LaunchOptions& options = isolate.options();
  if (options.HasDebugSwitch("perf-map")) AddImageToPerfMap(map);
  if (!options.interpret_only && options.save_profile_path.empty()) return;
  for (Method* method : *map->methods.get()) method->entry = kBridgeEntry;
}

void CollectProfile(Isolate& isolate) { isolate.Extension<TierPolicy>().CollectProfile(); }
size_t ProfiledMethodCount(Isolate& isolate) { return isolate.Extension<TierPolicy>().ProfiledMethods().size(); }

Profile CaptureRunProfile(Thread& thread) {
  Isolate& isolate = thread.isolate();
  bool is_training = !isolate.options().save_profile_path.empty();
  return CaptureProfile(thread, isolate.Extension<TierPolicy>().ProfiledMethods(),
                        is_training ? ImageClasses::kAll : ImageClasses::kUsed);
}

TierPolicy::TierPolicy(Isolate& isolate)
    : isolate_(isolate),
      compiles_(isolate.options().use_jit && !isolate.options().interpret_only),
      trains_(!isolate.options().save_profile_path.empty()),
      collects_(trains_),
      logs_exits_(isolate.options().HasDebugSwitch("log-exits")),
      threshold_(static_cast<int32_t>(std::min<uint64_t>(
          isolate.options().DebugNumber("jit-threshold", trains_ ? kTrainingThreshold : kThreshold), INT32_MAX))),
      queue_(isolate,
             [this](Thread& thread, Method* method, uint32_t loop_entry) { Compile(thread, method, loop_entry); }) {}

CodeMap* TierPolicy::MapAt(uint32_t offset) const {
  return offset >= kJitCodeStart ? cache_.Find(offset) : static_cast<CodeMap*>(isolate_.roots().image_code.get());
}

bool TierPolicy::VisitCompiledFrames(Isolate& /*isolate*/, uint32_t return_offset, FrameVisitor visit) {
  return MapAt(return_offset)->VisitFrames(return_offset, visit);
}

void TierPolicy::Promote(Thread& thread, Method* method) {
  if (collects_ && method->tier == kUntouched) {
    EnsureProfile(thread, method);
    std::scoped_lock lock(mutex_);
    if (std::exchange(method->tier, kProfiled) == kUntouched) trained_methods_.push_back(Compress(method));
    method->hotness_budget = threshold_;
    if (threshold_ != 0 || trains_) return;
  }
  if (!compiles_ || method->tier == kExcluded) {
    method->hotness_budget = INT32_MAX;
  } else if (method->tier == kUntouched && threshold_ != 0) {
    method->tier = kCounted;
    method->hotness_budget = threshold_ / 5;
  } else if (method->tier <= kCounted && threshold_ != 0) {
    EnsureProfile(thread, method);
    method->tier = kProfiled;
    method->hotness_budget = threshold_ - threshold_ / 5;
  } else {
    method->hotness_budget = kWaitingBudget;
    if (std::exchange(method->tier, kRequested) != kRequested && !method->is_compiled())
      Request(thread, method, CodeMap::kNotALoop);
  }
}

void TierPolicy::OnHotCall(Thread& thread, Method* method) { Promote(thread, method); }

bool TierPolicy::OnHotLoop(Thread& thread, InterpreterFrame& frame, RawValue* result) {
  Method* method = frame.method;
  bool is_due = method->tier == kRequested && frame.sp == frame.operands();
  Promote(thread, method);
  // Most loops end before the method's own code is ready, and need none.
  if (!is_due || !method->is_compiled()) return false;
  std::unique_lock lock(mutex_);
  History& history = histories_[{method, frame.bci()}];
  const uint32_t code = history.loop_code;
  bool requests =
      code == 0 && history.compilations < kMaxLoopCompilations && !std::exchange(history.is_requested, true);
  lock.unlock();
  if (requests) Request(thread, method, frame.bci());
  if (code == 0) return false;
  method->hotness_budget = kReadyBudget;
  *result = RunInPlaceOf(thread, frame, [&] {
    auto locals = std::bit_cast<std::array<Slot, 2>>(frame.locals);
    return CallCompiled(thread, code, "J", IsFloatingPoint(method->return_type), locals.data());
  });
  return true;
}

bool TierPolicy::MayCompile(Method* method) { return compiles_ && method->tier != kExcluded && CanCompile(method); }

void TierPolicy::Exclude(Method* method) { method->tier = kExcluded; }

void TierPolicy::CompileNow(Thread& thread, Method* method) {
  if (!MayCompile(method) || method->is_compiled()) return;
  method->tier = kRequested;
  Compile(thread, method, CodeMap::kNotALoop);
}

void TierPolicy::Request(Thread& thread, Method* method, uint32_t loop_entry) {
  if (!MayCompile(method)) return;
  auto room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kCompilerStackBytes;
  if (threshold_ == 0 && room > thread.stack_limit) return Compile(thread, method, loop_entry);
  queue_.Add(method, loop_entry, loop_entry != CodeMap::kNotALoop);
}

void TierPolicy::Compile(Thread& thread, Method* method, uint32_t loop_entry) {
  const LaunchOptions& switches = isolate_.options();
  const uint64_t number = ++compilation_count_;
  if (number > switches.DebugNumber("jit-limit", UINT64_MAX)) return;
  std::optional<std::string_view> only = switches.DebugSwitch("jit-only");
  if (only && !method->FullName().contains(*only)) return;
  const int64_t start = MonotonicNanoseconds();
  const bool is_loop = loop_entry != CodeMap::kNotALoop;
  std::unique_lock lock(mutex_);
  History& history = histories_[{method, loop_entry}];
  const uint32_t earlier = history.compilations++;
  lock.unlock();

  const MethodProfile* profile = method->profile;
  bool is_measured = profile != nullptr && (is_loop || profile->invocations != 0);
  CompileOptions options = {
      .target = lir::Target::Host(),
      .speculation = SpeculationAfter(earlier),
      .mature_count = trains_ ? 1 : kMatureCount,
      .executions = is_measured ? kExpectedGrowth * std::max(profile->invocations, 1U) : kExecutionsWithoutProfile,
      .loop_entry = is_loop ? std::optional(loop_entry) : std::nullopt,
      .dump_around = switches.DebugSwitch("dump-ir").value_or("none"),
      .verify = switches.HasDebugSwitch("verify-ir")};
  if (options.dump_around.empty()) options.dump_around = "all";
  RuntimeView runtime(thread, nullptr);
  LoweredMethod lowered = Compiler(runtime).Compile(method, options);

  // Collections go on while the back end works.
  PinScope pins(thread);
  MetaRefs<HeapObject>* movable = pins.Pin(NewMetaRefsOf(thread, lowered.movable_objects));
  for (const CodeSymbol& symbol : lowered.symbols) pins.Pin(symbol.object != nullptr ? symbol.object : movable);
  for (const CodeScope& scope : lowered.scopes) pins.Pin(scope.method);
  lir::CompiledUnit unit;
  auto generate = [&] { unit = GenerateCode(lowered.function, options.target, switches.HasDebugSwitch("jit-llvm")); };
  thread.java_thread == 0 && threshold_ != 0 ? thread.RunUnmanaged(generate) : generate();

  lock.lock();
  CodeMap* map = cache_.Install(thread, method, lowered, unit, movable);
  if (map == nullptr) return;
  map->loop_entry = loop_entry;
  map->exits_left = is_loop ? 1 : kFirstExitAllowance << std::min(earlier, 24U);
  __atomic_store_n(is_loop ? &history.loop_code : &method->entry, map->first_entry(), __ATOMIC_RELEASE);
  if (switches.HasDebugSwitch("perf-map")) AddToPerfMap(map, "jit");
  if (switches.HasDebugSwitch("log-jit")) {
    Log("[jit] {} {}{}: version {}, {} inlined, {} bytes, {} us", number, method->FullName(),
        is_loop ? fmt::format(" @{}", loop_entry) : "", earlier + 1, lowered.inlined_calls.size(), unit.code.size(),
        (MonotonicNanoseconds() - start) / 1000);
  }
}

void TierPolicy::Discard(Method* method) {
  method->tier = method->profile != nullptr ? kProfiled : kCounted;
  method->hotness_budget =
      method->profile != nullptr ? static_cast<int32_t>(std::min<uint64_t>(threshold_, kThreshold) / 4) : 0;
  __atomic_store_n(&method->entry, kBridgeEntry, __ATOMIC_RELAXED);
}

bool TierPolicy::ExitsConstantly(Method* method) {
  History& history = histories_[{method, CodeMap::kNotALoop}];
  if (history.exits++ % kExitsPerWindow != 0) return false;
  if (threshold_ == 0) return history.exits > kExitsPerWindow;
  int64_t now = MonotonicNanoseconds();
  return now - std::exchange(history.window_start, now) < kWindowNanoseconds;
}

void TierPolicy::OnSideExit(Thread& thread, CodeMap* map, std::span<const ResumedFrame> frames) {
  Method* method = frames.front().method;
  if (logs_exits_) Log("[exit] {} @{} in {}", frames.back().method->FullName(), frames.back().bci, method->FullName());
  if (!compiles_) return;
  std::scoped_lock lock(mutex_);
  if (map->first_entry() < kJitCodeStart) {
    if (ExitsConstantly(method) && method->is_compiled() && method->entry < kJitCodeStart) Discard(method);
    return;
  }
  EnsureProfile(thread, frames.back().method);
  if (map->exits_left <= 0 || --map->exits_left > 0) return;
  if (map->loop_entry == CodeMap::kNotALoop) return Discard(method);
  History& history = histories_[{method, map->loop_entry}];
  history.loop_code = 0;
  history.is_requested = false;
  method->hotness_budget = kWaitingBudget;
}

// Metadata does not move, and only a full collection frees it.
void TierPolicy::VisitRoots(RootVisitor& visitor) {
  if (!visitor.is_full()) return;
  cache_.VisitRoots(visitor);
  queue_.VisitRoots(visitor);
  for (auto& [key, history] : histories_) visitor.Weak(&(history.method = Compress(key.first)));
  for (uint32_t& method : trained_methods_) visitor.Weak(&method);
}

void TierPolicy::OnCollected(bool full) {
  if (!full) return;
  cache_.ReclaimDeadCode();
  std::erase_if(histories_, [](const auto& entry) { return entry.second.method == 0; });
  std::erase(trained_methods_, 0);
}

std::vector<Method*> TierPolicy::ProfiledMethods() {
  std::vector<Method*> methods;
  std::scoped_lock lock(mutex_);
  for (uint32_t method : trained_methods_) methods.push_back(Decompress<Method>(isolate_.heap().cage(), method));
  return methods;
}

void TierPolicy::OnHalt(Thread& thread) {
  if (!trains_) return;
  std::string text = CaptureRunProfile(thread).Serialize();
  if (Result<> saved = WriteFileAtomically(isolate_.options().save_profile_path, AsBytes(text)); !saved) {
    Log("coldbrew: {}", saved.error().message);
  }
}

}  // namespace coldbrew
