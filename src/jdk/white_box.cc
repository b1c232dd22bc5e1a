// The part of OpenJDK's WhiteBox test interface that steers compilation, so that its compiler tests run their
// methods in Coldbrew's JIT. Any other of its methods throws UnsatisfiedLinkError.
#include "jdk/native_support.h"
#include "jni/java_objects.h"
#include "options/launch_options.h"
#include "runtime/boxing.h"
#include "runtime/tiering.h"

namespace coldbrew {
namespace {

// There is one JIT, which stands where a VM without tiered compilation has its only one.
constexpr int32_t kJitLevel = 4;

Tiering& TieringOf(Thread& thread) { return *thread.isolate().hooks.tiering; }

void RequireOption(Thread& thread) {
  if (std::ranges::count(thread.isolate().options().vm_arguments, "-XX:+WhiteBoxAPI") != 0) return;
  thread.Throw(kUnsatisfiedLinkError, "WhiteBox needs -XX:+WhiteBoxAPI");
}

bool IsCompiled(Thread& thread, Object* /*self*/, Object* method) {
  return MethodOfExecutable(thread, method)->is_compiled();
}
int32_t LevelOf(Thread& thread, Object* self, Object* method) {
  return IsCompiled(thread, self, method) ? kJitLevel : 0;
}

bool IsCompilable(Thread& thread, Object* /*self*/, Object* method) {
  return TieringOf(thread).MayCompile(MethodOfExecutable(thread, method));
}

bool Compile(Thread& thread, Object* /*self*/, Object* reflected, int32_t level) {
  Method* method = MethodOfExecutable(thread, reflected);
  if (level == kJitLevel && LinkClass(thread, method->holder)) TieringOf(thread).CompileNow(thread, method);
  return level == kJitLevel && method->is_compiled();
}

int32_t Deoptimize(Thread& thread, Object* /*self*/, Object* reflected) {
  Method* method = MethodOfExecutable(thread, reflected);
  if (!method->is_compiled()) return 0;
  TieringOf(thread).Discard(method);
  return 1;
}

// A negative level means all of them.
void Exclude(Thread& thread, Object* /*self*/, Object* method, int32_t level) {
  if (level == kJitLevel || level < 0) TieringOf(thread).Exclude(MethodOfExecutable(thread, method));
}

template <bool kForces>
bool SetInlining(Thread& thread, Object* /*self*/, Object* reflected, bool value) {
  Method* method = MethodOfExecutable(thread, reflected);
  bool before = kForces ? method->force_inline : method->dont_inline;
  kForces ? (method->force_inline = value) : (method->dont_inline = value);
  return before;
}

void CollectFully(Thread& thread) { thread.isolate().Collect(thread, Collection::kFullClearingSoftReferences); }

// HotSpot's flags are answered where Coldbrew has their like. Null means that there is no such flag.
Object* BooleanFlag(Thread& thread, Object* /*self*/, String* name) {
  const LaunchOptions& options = thread.isolate().options();
  const std::pair<std::string_view, bool> flags[] = {{"UseCompiler", options.use_jit && !options.interpret_only},
                                                     {"TieredCompilation", false},
                                                     {"ProfileInterpreter", true},
                                                     {"VerifyOops", options.HasDebugSwitch("verify-heap")}};
  const auto* flag = std::ranges::find(flags, ToUtf8(name), &std::pair<std::string_view, bool>::first);
  return flag == std::end(flags) ? nullptr : Box(thread, BasicType::kBoolean, ToRaw(flag->second));
}

Object* NumberFlag(Thread& thread, Object* /*self*/, String* name) {
  if (ToUtf8(name) == "TieredStopAtLevel") return Box(thread, BasicType::kLong, kJitLevel);
  // Zero tells a test not to count on a side exit discarding the code.
  return ToUtf8(name) == "PerMethodTrapLimit" ? Box(thread, BasicType::kLong, 0) : nullptr;
}

constexpr NativeMethod kMethods[] = {
    Bind<&RequireOption>("registerNatives"),
    Bind<&IsCompiled>("isMethodCompiled0"),
    Bind<&LevelOf>("getMethodCompilationLevel0"),
    Bind<&IsCompilable>("isMethodCompilable0"),
    Bind<&Compile>("enqueueMethodForCompilation0"),
    Bind<&Always<false>>("isMethodQueuedForCompilation0"),  // A request is served at once.
    Bind<&Deoptimize>("deoptimizeMethod0"),
    Bind<&Exclude>("makeMethodNotCompilable0"),
    Bind<&SetInlining<false>>("testSetDontInlineMethod0"),
    Bind<&SetInlining<true>>("testSetForceInlineMethod0"),
    Bind<&CollectFully>("fullGC"),
    Bind<&BooleanFlag>("getBooleanVMFlag"),
    Bind<&NumberFlag>("getIntxVMFlag"),
    Bind<&Always<kNull>>("getIntVMFlag"),
    Bind<&Always<kNull>>("getUintVMFlag"),
    Bind<&Always<kNull>>("getUintxVMFlag"),
    Bind<&Always<kNull>>("getUint64VMFlag"),
    Bind<&Always<kNull>>("getSizeTVMFlag"),
    Bind<&Always<kNull>>("getStringVMFlag"),
    Bind<&Always<kNull>>("getDoubleVMFlag"),
};

}  // namespace

extern const NativeClass kWhiteBoxNatives{"jdk/test/whitebox/WhiteBox", kMethods};

}  // namespace coldbrew
