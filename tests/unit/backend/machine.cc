#include "machine.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/bits.h"
#include "base/check.h"

namespace coldbrew::backend::test {

// The arguments or the result of a call, as the stubs below see them.
struct Registers {
  uint64_t integers[6];
  uint64_t floats[8];
  uint64_t hidden;
  uint64_t* stack;
};

extern "C" {
// Passes 32 stack slots, and traps unless the callee-saved registers survive.
void TestEnter(Registers* registers, const uint8_t* code, uint8_t* cage, uint8_t* thread);
// Calls TestCalled, and then ruins every register that a callee may.
void TestCallee();
uint64_t TestCalled(const Registers* registers);
}

asm(R"(
  .pushsection .text
  .intel_syntax noprefix
TestEnter:
  .irp r, rbp, rbx, r12, r13, r14, r15, rdi
  push \r
  .endr
  mov rbp, rsp
  mov rax, rdi
  mov r11, rsi
  mov r14, rdx
  mov r15, rcx
  mov rsi, [rax + 120]
  sub rsp, 256
  mov rdi, rsp
  mov ecx, 32
  rep movsq
  .set at, 0
  .irp r, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
  .if at < 48
  mov \r, [rax + at]
  .else
  movq \r, qword ptr [rax + at]
  .endif
  .set at, at + 8
  .endr
  .irp r, rbx, r12, r13
  mov \r, rbp
  .endr
  call r11
  add rsp, 256
  .irp r, rsp, rbx, r12, r13
  cmp \r, rbp
  jne 2f
  .endr
  pop rdi
  mov [rdi], rax
  movq qword ptr [rdi + 48], xmm0
  .irp r, r15, r14, r13, r12, rbx, rbp
  pop \r
  .endr
  ret
2:
  ud2

TestCallee:
  push rbp
  mov rbp, rsp
  push rbp
  push r10
  .irp r, xmm7, xmm6, xmm5, xmm4, xmm3, xmm2, xmm1, xmm0
  movq rax, \r
  push rax
  .endr
  .irp r, r9, r8, rcx, rdx, rsi, rdi
  push \r
  .endr
  mov rdi, rsp
  call TestCalled
  movq xmm0, rax
  .irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11
  mov \r, -77
  .endr
  .irp n, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  movq xmm\n, rcx
  .endr
  leave
  ret
  .att_syntax
  .popsection
)");

namespace {

constexpr size_t kCageSize = 2 * kMiB;
constexpr uint32_t kHotOffset = kMiB;
constexpr uint32_t kColdOffset = 2 * kCalleeOffset + 1;
constexpr size_t kStackSlots = 32;
constexpr uint64_t kJunk = 0xdeadbeef00000000;

struct Running {
  const Program& program;
  const CompiledUnit& unit;
  const Placement& placement;
  uint8_t* cage;
};
const Running* running;

// Where each of a call's arguments travels.
std::vector<uint64_t*> PlacesOf(std::span<const Type> types, Registers& registers) {
  std::vector<uint64_t*> places;
  uint32_t integers = 0, floats = 0, slots = 0;
  for (Type type : types) {
    const bool fits = IsFloat(type) ? floats < std::size(registers.floats) : integers < std::size(registers.integers);
    places.push_back(!fits           ? &registers.stack[slots++]
                     : IsFloat(type) ? &registers.floats[floats++]
                                     : &registers.integers[integers++]);
  }
  return places;
}

uint64_t Send(uint64_t bits, Type type) { return type == Type::kI32 || type == Type::kF32 ? bits | kJunk : bits; }
uint64_t Receive(uint64_t bits, Type type) { return type == Type::kRef ? bits : Cut(bits, type); }

}  // namespace

[[gnu::used]] uint64_t TestCalled(const Registers* saved) {
  Registers registers = *saved;
  const uint64_t* frame = registers.stack;
  CB_CHECK(reinterpret_cast<uintptr_t>(frame) % x86_64::kStackAlignment == 0);
  // The unit's own frame must lead back into TestEnter.
  const uint64_t outer_return = reinterpret_cast<const uint64_t*>(frame[0])[1];
  CB_CHECK(outer_return > reinterpret_cast<uint64_t>(&TestEnter) &&
           outer_return < reinterpret_cast<uint64_t>(&TestCallee));
  const auto& sites = running->unit.call_sites;
  const auto site = std::find_if(sites.begin(), sites.end(), [&](const CallSite& each) {
    return running->cage + running->placement.CageOffset(running->unit, each.return_offset) ==
           reinterpret_cast<uint8_t*>(frame[1]);
  });
  CB_CHECK(site != sites.end());

  const Signature& signature = running->program.sites[site->site];
  registers.stack += 2;
  const std::vector<uint64_t*> places = PlacesOf(signature.arguments, registers);
  std::vector<uint64_t> arguments = {signature.has_hidden ? registers.hidden : 0};
  for (size_t i = 0; i < places.size(); ++i) arguments.push_back(Receive(*places[i], signature.arguments[i]));
  return Send(SimulateCall(signature, arguments, running->cage), signature.result);
}

Outcome Execute(const Program& program, const CompiledUnit& unit, const Input& input) {
  static uint8_t* const cage = static_cast<uint8_t*>(
      mmap(nullptr, kCageSize, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  constexpr uint8_t kJumpThroughThread[] = {0x41, 0xff, 0xa7};
  StoreUnaligned(std::copy_n(kJumpThroughThread, sizeof kJumpThroughThread, cage + kCalleeOffset), kCalleeSlot);
  std::copy(input.cage.begin(), input.cage.end(), cage);
  std::vector<uint8_t> thread = input.thread;
  thread.resize(kCalleeSlot + sizeof(void*));
  StoreUnaligned(&thread[kCalleeSlot], &TestCallee);

  CB_CHECK(std::is_sorted(unit.call_sites.begin(), unit.call_sites.end(),
                          [](const CallSite& a, const CallSite& b) { return a.return_offset < b.return_offset; }));
  const Placement placement = {kHotOffset, cage + kHotOffset, kColdOffset, cage + kColdOffset};
  Place(unit, placement, [&](Symbol symbol) { return program.symbols[Index(symbol)]; });

  uint64_t stack[kStackSlots];
  Registers registers{.stack = stack};
  const std::vector<uint64_t*> places =
      PlacesOf(std::span(program.variables).first(program.parameter_count), registers);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = Send(input.arguments[i], program.variables[i]);
  const Running now = {program, unit, placement, cage};
  running = &now;
  TestEnter(&registers, placement.hot_bytes, cage, thread.data());
  thread.resize(kDataSize);
  const uint64_t result = IsFloat(program.result_type) ? registers.floats[0] : registers.integers[0];
  return {Receive(result, program.result_type), {cage, cage + kDataSize}, thread};
}

}  // namespace coldbrew::backend::test
