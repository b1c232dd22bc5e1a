// Where every upcall stub jumps; see foreign_upcalls.cc. It builds a MachineArguments on the stack.
  .intel_syntax noprefix

#include "runtime/assembly_x86_64.inc"

FUNCTION coldbrew_upcall_entry
  push 0  // stack_count
  lea rax, [rbp + 16]
  push rax  // stack
  .irp n, 7, 6, 5, 4, 3, 2, 1, 0
  movq rax, xmm\n
  push rax
  .endr
  .irp register, r9, r8, rcx, rdx, rsi, rdi
  push \register
  .endr
  mov rdi, r10
  mov rsi, rsp
  call coldbrew_run_upcall
  mov rax, [rsp]
  mov rdx, [rsp + 8]
  movq xmm0, qword ptr [rsp + 48]
  movq xmm1, qword ptr [rsp + 56]
END coldbrew_upcall_entry

  .section .note.GNU-stack, "", @progbits
