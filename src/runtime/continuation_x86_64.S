// Switching between stacks; see continuation.cc.
  .intel_syntax noprefix
  .section .text.coldbrew_switch_stack, "ax", @progbits

  .globl coldbrew_switch_stack
  .hidden coldbrew_switch_stack
  .type coldbrew_switch_stack, @function
coldbrew_switch_stack:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push \register
  .endr
  mov [rdi], rsp
  mov rsp, rsi
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop \register
  .endr
  ret
  .size coldbrew_switch_stack, . - coldbrew_switch_stack

  .globl coldbrew_stack_start
  .hidden coldbrew_stack_start
  .type coldbrew_stack_start, @function
coldbrew_stack_start:
  .cfi_startproc
  .cfi_undefined rip
  mov rdi, rbx
  call r12
  .cfi_endproc
  .size coldbrew_stack_start, . - coldbrew_stack_start

  .section .note.GNU-stack, "", @progbits
