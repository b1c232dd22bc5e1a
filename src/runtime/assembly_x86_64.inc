// Opens and closes a function with a frame pointer.

.macro FUNCTION name
  .section .text.\name, "ax", @progbits
  .globl \name
  .hidden \name
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
.endm

.macro END name
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size \name, . - \name
.endm
