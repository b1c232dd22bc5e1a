#include "runtime/call_stubs.h"

#include <alloca.h>

#include "runtime/frames.h"
#include "runtime/invoke.h"

namespace coldbrew {
namespace {

static_assert(sizeof(MachineArguments) == 128 && offsetof(MachineArguments, stack) == 112);

bool IsFloat(char kind) { return kind == 'F' || kind == 'D'; }
bool IsWide(char kind) { return kind == 'J' || kind == 'D'; }

}  // namespace

extern "C" RawValue coldbrew_run_from_bridge(Thread& thread, uint32_t method_bits, MachineArguments& arguments,
                                             const void* frame_address) {
  CompiledExit exit(thread, frame_address);
  auto* method = thread.Decode<Method>(method_bits);
  auto* slots = static_cast<Slot*>(alloca((method->argument_slots + 1) * sizeof(Slot)));
  ArgumentCursor cursor(arguments);
  Slot* next = slots;
  for (char kind : method->shape->view()) {
    StoreUnaligned(next, cursor.Next(IsFloat(kind)));
    next += IsWide(kind) ? 2 : 1;
  }
  // Registers that carried no argument would keep garbage alive for as long as the call lasts.
  std::ranges::fill(arguments.integers, 0);
  RawValue result = Invoke(thread, method, slots);
  return method->return_type == BasicType::kReference ? static_cast<uint32_t>(result) : result;
}

RawValue CallCompiled(Thread& thread, uint32_t entry, std::string_view shape, bool returns_float,
                      const Slot* arguments) {
  MachineArguments machine{};
  if (shape.size() > MachineArguments::kIntegerRegisters) {
    machine.stack = static_cast<uint64_t*>(alloca(shape.size() * sizeof(uint64_t)));
  }
  ArgumentCursor cursor(machine);
  for (char kind : shape) {
    cursor.Next(IsFloat(kind)) = IsWide(kind) ? LoadUnaligned<uint64_t>(arguments) : *arguments;
    arguments += IsWide(kind) ? 2 : 1;
  }
  machine.stack_count = cursor.stack_count();
  MachineResult result = coldbrew_call_machine_code(thread.cage + entry, &machine, &thread, thread.cage);
  return returns_float ? std::bit_cast<RawValue>(result.floating) : result.integer;
}

void WriteStubs(uint8_t* code) {
  constexpr uint8_t kTrap = 0xCC;
  static_assert(offsetof(Thread, bridge) < 128);
  constexpr uint8_t kJumpThroughThread[] = {0x41, 0xFF, 0x67, offsetof(Thread, bridge)};  // jmp [r15 + bridge]
  std::memset(code, kTrap, kStubsEnd - kImageCodeStart);
  std::ranges::copy(kJumpThroughThread, code + (kBridgeEntry - kImageCodeStart));
}

}  // namespace coldbrew
