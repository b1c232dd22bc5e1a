// NativeEntryPoint, and closing shared arenas.
#include <sched.h>

#include <cerrno>

#include "jdk/foreign.h"
#include "jdk/native_support.h"
#include "runtime/boxing.h"
#include "runtime/frames.h"
#include "runtime/thread_list.h"

namespace coldbrew {
namespace {

using Kind = ForeignPlace::Kind;

constinit KnownField<int8_t> storage_type("jdk/internal/foreign/abi/VMStorage", "type");
constinit KnownField<int32_t> storage_index("jdk/internal/foreign/abi/VMStorage", "indexOrOffset");
constinit KnownField<int64_t> entry_point_stub("jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress");
constinit KnownField<Mirror*> type_result("java/lang/invoke/MethodType", "rtype");
constinit KnownField<ArrayOf<Mirror*>*> type_parameters("java/lang/invoke/MethodType", "ptypes");

// A null storage stands for an offset from the heap object before it.
ForeignPlace PlaceOf(Thread& thread, Object* storage, BasicType type) {
  if (storage == nullptr) return {Kind::kHeapOffset, type, 0};
  return {static_cast<Kind>(storage_type.Of(thread, storage)), type, storage_index.Of(thread, storage)};
}

struct Downcall : ForeignSignature {
  using ForeignSignature::ForeignSignature;

  size_t stack_words = 0;
  bool is_critical = false;
};

int64_t MakeDowncall(Thread& thread, Object* type, Object* /*abi*/, ObjectArray* arguments, ObjectArray* results,
                     bool /*needs_return_buffer*/, int32_t /*captured_state*/, bool needs_transition) {
  auto* call = new Downcall(thread, type, arguments, results);
  call->is_critical = !needs_transition;
  for (const ForeignPlace& place : call->arguments) {
    if (place.kind == Kind::kStack) call->stack_words = std::max<size_t>(call->stack_words, place.index / 8 + 1);
  }
  return reinterpret_cast<int64_t>(call);
}

bool FreeDowncall(Thread& /*thread*/, int64_t call) {
  delete reinterpret_cast<Downcall*>(call);
  return true;
}

constexpr NativeMethod kEntryPointMethods[] = {
    kRegisterNatives,
    Bind<&MakeDowncall>("makeDowncallStub"),
    Bind<&FreeDowncall>("freeDowncallStub0"),
};

// The call stub leaves all four result registers as the callee did, so its declared type picks which two are read.
template <typename First, typename Second>
void CallForPair(Thread& thread, uint64_t function, const MachineArguments& arguments, uint64_t (&results)[2]) {
  struct Pair {
    First first;
    Second second;
  };
  using Stub = Pair (*)(uint64_t, const MachineArguments*, Thread*, uint8_t*);
  Pair pair = reinterpret_cast<Stub>(reinterpret_cast<void*>(&coldbrew_call_machine_code))(function, &arguments,
                                                                                           &thread, thread.cage);
  std::memcpy(results, &pair, sizeof pair);
}

bool IsInScopedAccess(Thread& stopped) {
  constexpr int kDeepestAccess = 10;
  int depth = 0;
  bool is_scoped = false;
  WalkStack(stopped, [&](const JavaFrame& frame) {
    is_scoped = frame.method->is_scoped;
    return !is_scoped && ++depth < kDeepestAccess;
  });
  return is_scoped;
}

// The arena is closed already, so an access that begins from now on fails. Those under way are waited for.
void CloseScope(Thread& thread) {
  ThreadList& threads = thread.isolate().threads();
  std::vector<Thread*> busy;
  threads.StopTheWorld(thread, [&] {
    for (Thread* each : threads.all()) {
      if (IsInScopedAccess(*each)) busy.push_back(each);
    }
  });
  while (!busy.empty()) {
    thread.RunUnmanaged([] { sched_yield(); });
    threads.StopTheWorld(thread, [&] {
      std::erase_if(
          busy, [&](Thread* each) { return std::ranges::count(threads.all(), each) == 0 || !IsInScopedAccess(*each); });
    });
  }
}

constexpr NativeMethod kScopedAccessMethods[] = {kRegisterNatives, Bind<&CloseScope>("closeScope0")};

}  // namespace

uint64_t* ForeignPlace::In(MachineArguments& arguments) const {
  constexpr int8_t kPositionOfRegister[] = {-1, 3, 2, -1, -1, -1, 1, 0, 4, 5};
  if (kind == Kind::kStack) return &arguments.stack[index / 8];
  if (kind == Kind::kVector) return &arguments.floats[index];
  return kPositionOfRegister[index] < 0 ? nullptr : &arguments.integers[kPositionOfRegister[index]];
}

ForeignSignature::ForeignSignature(Thread& thread, Object* method_type, ObjectArray* argument_places,
                                   ObjectArray* result_places)
    : result_type(type_result.Of(thread, method_type)->reflected->primitive_type) {
  for (Mirror* parameter : *type_parameters.Of(thread, method_type).get()) {
    arguments.push_back(PlaceOf(thread, (*argument_places)[arguments.size()], parameter->reflected->primitive_type));
  }
  for (Object* storage : *result_places) results.push_back(PlaceOf(thread, storage, result_type));
}

void ForeignSignature::ForEachBufferedResult(uint8_t* buffer, FunctionRef<void(uint8_t*, bool)> visit) const {
  for (const ForeignPlace& result : results) {
    visit(buffer, result.kind == Kind::kVector);
    buffer += result.kind == Kind::kVector ? 16 : 8;
  }
}

RawValue CallForeign(Thread& thread, Method* primitive, const Slot* arguments) {
  Object* entry_point = thread.Decode(arguments[primitive->argument_slots - 1]);
  const Downcall& call = *reinterpret_cast<Downcall*>(entry_point_stub.Of(thread, entry_point));
  MachineArguments machine;
  machine.stack = static_cast<uint64_t*>(__builtin_alloca(call.stack_words * sizeof(uint64_t)));
  machine.stack_count = call.stack_words;
  uint64_t placeholders[ForeignPlace::kCapturedState + 1] = {};
  uint64_t* last = nullptr;
  for (const ForeignPlace& place : call.arguments) {
    uint64_t value = SlotCount(place.type) == 2 ? LoadUnaligned<uint64_t>(arguments) : *arguments;
    if (place.type == BasicType::kReference) value = reinterpret_cast<uint64_t>(thread.Decode(*arguments));
    arguments += SlotCount(place.type);
    if (place.kind == Kind::kHeapOffset) {
      *last += value;
      continue;
    }
    last = place.kind == Kind::kPlaceholder ? &placeholders[place.index] : place.In(machine);
    if (last != nullptr) *last = value;
  }

  auto is_vector = [&](size_t i) { return i < call.results.size() && call.results[i].kind == Kind::kVector; };
  auto* invoke = is_vector(0) ? (is_vector(1) ? &CallForPair<double, double> : &CallForPair<double, uint64_t>)
                              : (is_vector(1) ? &CallForPair<uint64_t, double> : &CallForPair<uint64_t, uint64_t>);
  uint64_t results[2];
  auto run = [&] {
    invoke(thread, placeholders[ForeignPlace::kTarget], machine, results);
    if (auto* state = reinterpret_cast<void*>(placeholders[ForeignPlace::kCapturedState])) StoreUnaligned(state, errno);
  };
  ++thread.native_frames;
  call.is_critical ? run() : thread.RunUnmanaged(run);
  --thread.native_frames;

  const uint64_t* next = results;
  if (call.results.size() > 1) {
    call.ForEachBufferedResult(reinterpret_cast<uint8_t*>(placeholders[ForeignPlace::kReturnBuffer]),
                               [&](uint8_t* place, bool /*is_vector*/) { StoreUnaligned(place, *next++); });
  }
  asm volatile("" : : "r"(entry_point));  // Its cleaner frees `call`.
  return call.result_type == BasicType::kVoid ? 0 : LoadValue(results, call.result_type);
}

extern const NativeClass kNativeEntryPointNatives{"jdk/internal/foreign/abi/NativeEntryPoint", kEntryPointMethods};
extern const NativeClass kScopedMemoryAccessNatives{"jdk/internal/misc/ScopedMemoryAccess", kScopedAccessMethods};

}  // namespace coldbrew
