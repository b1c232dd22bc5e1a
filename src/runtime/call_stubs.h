// Crossing between C++ and the register convention of compiled code and C functions.
#pragma once
#include <cstdint>
#include <string_view>

#include "runtime/thread.h"

namespace coldbrew {

struct Method;

// The layout is known to call_stubs_x86_64.S.
struct MachineArguments {
  static constexpr int kIntegerRegisters = 6;
  static constexpr int kFloatRegisters = 8;

  uint64_t integers[kIntegerRegisters];
  uint64_t floats[kFloatRegisters];
  uint64_t* stack;
  uint64_t stack_count;
};

// Walks the places of successive arguments.
class ArgumentCursor {
 public:
  explicit ArgumentCursor(MachineArguments& arguments) : arguments_(arguments) {}
  uint64_t& Next(bool is_float) {
    if (is_float && floats_ < MachineArguments::kFloatRegisters) return arguments_.floats[floats_++];
    if (!is_float && integers_ < MachineArguments::kIntegerRegisters) return arguments_.integers[integers_++];
    return arguments_.stack[stack_++];
  }
  uint64_t stack_count() const { return stack_; }

 private:
  MachineArguments& arguments_;
  int integers_ = 0;
  int floats_ = 0;
  uint64_t stack_ = 0;
};

// Both result registers.
struct MachineResult {
  uint64_t integer;
  double floating;
};

// Calls compiled code or a C function, with the cage and thread registers set.
extern "C" MachineResult coldbrew_call_machine_code(const void* code, const MachineArguments* arguments, Thread* thread,
                                                    uint8_t* cage);
// Where the stub at kBridgeEntry jumps.
extern "C" void coldbrew_bridge();

// Calls compiled code whose arguments have this shape (see Method::shape).
RawValue CallCompiled(Thread& thread, uint32_t entry, std::string_view shape, bool returns_float,
                      const Slot* arguments);

// The bytes of [kImageCodeStart, kStubsEnd), with which every image's code begins.
void WriteStubs(uint8_t* code);

}  // namespace coldbrew
