// UpcallLinker and UpcallStubs: C function pointers that call method handles.
#include <pthread.h>

#include <mutex>

#include "base/check.h"
#include "base/virtual_memory.h"
#include "jdk/foreign.h"
#include "jdk/native_support.h"
#include "jni/environment.h"
#include "runtime/boxing.h"
#include "runtime/exceptions.h"
#include "runtime/resolve.h"

// Gathers the argument registers and calls coldbrew_run_upcall for the StubData in r10.
extern "C" void coldbrew_upcall_entry();

namespace coldbrew {
namespace {

constinit KnownField<Object*> handle_type("java/lang/invoke/MethodHandle", "type");
constinit KnownMethod type_descriptor("java/lang/invoke/MethodType", "toMethodDescriptorString");
constinit KnownField<ObjectArray*> argument_places("jdk/internal/foreign/abi/UpcallLinker$CallRegs", "argRegs");
constinit KnownField<ObjectArray*> result_places("jdk/internal/foreign/abi/UpcallLinker$CallRegs", "retRegs");

struct Upcall : ForeignSignature {
  using ForeignSignature::ForeignSignature;

  jobject handle = nullptr;
  Method* invoke_basic = nullptr;
};

// Every stub is the same code, which finds its data a fixed distance on. So no page is both writable and executable.
struct StubData {
  void (*entry)();
  Upcall* upcall;
};
constexpr size_t kDataDistance = 64 * kKiB;
// lea r10, [rip + kDataDistance - 7]; jmp [r10]
constexpr uint8_t kStubCode[sizeof(StubData)] = {0x4C, 0x8D, 0x15, 0xF9, 0xFF, 0x00, 0x00, 0x41, 0xFF, 0x22};

StubData& DataOf(uint8_t* stub) { return *reinterpret_cast<StubData*>(stub + kDataDistance); }

struct Stubs final : IsolateExtension {
  explicit Stubs(Isolate& /*isolate*/) {}

  uint8_t* Take() {
    std::scoped_lock lock(mutex);
    if (free.empty()) {
      auto memory = Reserve(2 * kDataDistance);
      if (!memory) return nullptr;
      for (uint8_t* stub = *memory; stub < *memory + kDataDistance; stub += sizeof kStubCode) {
        std::ranges::copy(kStubCode, stub);
        free.push_back(stub);
      }
      Protect(*memory, kDataDistance, Access::kReadExecute);
    }
    uint8_t* stub = free.back();
    free.pop_back();
    return stub;
  }

  std::mutex mutex;
  std::vector<uint8_t*> free;
};

int64_t MakeUpcall(Thread& thread, Object* handle, Object* /*abi*/, Object* places) {
  Object* type = handle_type.Of(thread, handle);
  auto* descriptor = type_descriptor.Call<String*>(thread, type);
  uint8_t* stub = descriptor == nullptr ? nullptr : thread.isolate().Extension<Stubs>().Take();
  if (stub == nullptr) return 0;
  auto* upcall = new Upcall(thread, type, argument_places.Of(thread, places), result_places.Of(thread, places));
  upcall->handle = NewGlobalRef(thread, handle, false);
  upcall->invoke_basic = HandlePrimitiveFor(thread, HandlePrimitive::kInvokeBasic, ToUtf8(descriptor));
  DataOf(stub) = {&coldbrew_upcall_entry, upcall};
  EnvironmentOf(thread);  // Lets other threads attach to this isolate.
  return reinterpret_cast<int64_t>(stub);
}

bool FreeUpcall(Thread& thread, int64_t address) {
  auto* stub = reinterpret_cast<uint8_t*>(address);
  Upcall* upcall = std::exchange(DataOf(stub), {}).upcall;
  if (upcall == nullptr) return false;
  DeleteGlobalRef(thread, upcall->handle);
  delete upcall;
  auto& stubs = thread.isolate().Extension<Stubs>();
  std::scoped_lock lock(stubs.mutex);
  stubs.free.push_back(stub);
  return true;
}

// A thread that C made stays attached until it ends.
Thread& AttachedThread() {
  if (Thread::Current() == nullptr) {
    static const pthread_key_t kDetachAtExit = [] {
      pthread_key_t key;
      pthread_key_create(&key, [](void* /*env*/) { TheJavaVm()->DetachCurrentThread(); });
      return key;
    }();
    void* env = nullptr;
    if (TheJavaVm()->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK)
      Abort("cannot attach a thread for an upcall");
    pthread_setspecific(kDetachAtExit, env);
  }
  return *Thread::Current();
}

constexpr NativeMethod kLinkerMethods[] = {kRegisterNatives, Bind<&MakeUpcall>("makeUpcallStub")};
constexpr NativeMethod kStubsMethods[] = {kRegisterNatives, Bind<&FreeUpcall>("freeUpcallStub0")};

}  // namespace

// The results go where the first two arguments of each kind were.
extern "C" void coldbrew_run_upcall(const void* data, MachineArguments* machine) {
  const Upcall& upcall = *static_cast<const StubData*>(data)->upcall;
  Thread& thread = AttachedThread();
  uint8_t return_buffer[32];
  RawValue result = 0;
  thread.RunManaged([&] {
    auto* slots = static_cast<Slot*>(__builtin_alloca((upcall.invoke_basic->argument_slots + 1) * sizeof(Slot)));
    Slot* next = slots;
    *next++ = Compress(FromJni(thread, upcall.handle));
    for (const ForeignPlace& place : upcall.arguments) {
      bool is_buffer = place.kind == ForeignPlace::Kind::kPlaceholder;
      StoreUnaligned(next,
                     is_buffer ? reinterpret_cast<RawValue>(return_buffer) : LoadValue(place.In(*machine), place.type));
      next += SlotCount(place.type);
    }
    result = Invoke(thread, upcall.invoke_basic, slots);
    if (thread.has_exception()) Fatal("an upcall threw {}", DescribeThrowable(thread, thread.TakeException()));
  });
  machine->integers[0] = machine->floats[0] = result;
  if (upcall.results.size() < 2) return;
  ArgumentCursor registers(*machine);
  upcall.ForEachBufferedResult(return_buffer, [&](uint8_t* place, bool is_vector) {
    registers.Next(is_vector) = LoadUnaligned<uint64_t>(place);
  });
}

extern const NativeClass kUpcallLinkerNatives{"jdk/internal/foreign/abi/UpcallLinker", kLinkerMethods};
extern const NativeClass kUpcallStubsNatives{"jdk/internal/foreign/abi/UpcallStubs", kStubsMethods};

}  // namespace coldbrew
