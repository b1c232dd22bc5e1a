// The two crossings between C++ and the register convention; see call_stubs.h.
  .intel_syntax noprefix

// MachineArguments
#define FLOATS 48
#define STACK 112
#define STACK_COUNT 120
#define ARGUMENTS_SIZE 128

#include "runtime/assembly_x86_64.inc"

// (code, arguments, thread, cage)
FUNCTION coldbrew_call_machine_code
  push r14
  push r15
  .cfi_offset r14, -24
  .cfi_offset r15, -32
  mov r11, rdi
  mov rax, rsi
  mov r15, rdx
  mov r14, rcx
  mov rcx, [rax + STACK_COUNT]
  test rcx, rcx
  jz 3f
  mov rdx, [rax + STACK]
  test cl, 1
  jz 2f
  push 0
2:
  push qword ptr [rdx + 8 * rcx - 8]
  dec rcx
  jnz 2b
3:
  mov rdi, [rax]
  mov rsi, [rax + 8]
  mov rdx, [rax + 16]
  mov rcx, [rax + 24]
  mov r8, [rax + 32]
  mov r9, [rax + 40]
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq xmm\n, qword ptr [rax + FLOATS + 8 * \n]
  .endr
  mov eax, 8  // A variadic C function wants an upper bound on the vector registers used.
  call r11
  mov r14, [rbp - 8]
  mov r15, [rbp - 16]
END coldbrew_call_machine_code

// Entered as the method in r10 would be.
FUNCTION coldbrew_bridge
  sub rsp, ARGUMENTS_SIZE
  mov [rsp], rdi
  mov [rsp + 8], rsi
  mov [rsp + 16], rdx
  mov [rsp + 24], rcx
  mov [rsp + 32], r8
  mov [rsp + 40], r9
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
  movq qword ptr [rsp + FLOATS + 8 * \n], xmm\n
  .endr
  lea rax, [rbp + 16]
  mov [rsp + STACK], rax
  mov rdi, r15
  mov esi, r10d
  mov rdx, rsp
  mov rcx, rbp
  call coldbrew_run_from_bridge
  movq xmm0, rax
END coldbrew_bridge

  .section .note.GNU-stack, "", @progbits
