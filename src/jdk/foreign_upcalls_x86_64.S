// Where every upcall stub jumps; see foreign_upcalls.cc. It builds a MachineArguments on the stack.
  .intel_syntax noprefix
  .section .text.coldbrew_upcall_entry, "ax", @progbits

  .globl coldbrew_upcall_entry
  .hidden coldbrew_upcall_entry
  .type coldbrew_upcall_entry, @function
coldbrew_upcall_entry:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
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
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size coldbrew_upcall_entry, . - coldbrew_upcall_entry

  .section .note.GNU-stack, "", @progbits
