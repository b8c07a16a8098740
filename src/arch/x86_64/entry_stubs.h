/* The macros of arch/entry_stubs.h for x86-64. The number travels in r11. */
/* clang-format off */

.macro mark_entry name
.endm

.macro jump_through targets, number, otherwise
    movq \targets + 8 * \number(%rip), %r10
    movl $\number, %r11d
    testq %r10, %r10
    .byte 0x0f, 0x84 /* jz in its long form, so that the assembler need not try 5,000 short ones */
    .long \otherwise - . - 4
    jmp *%r10
.endm

.macro jump_noting variable, targets
    movq \variable@gottpoff(%rip), %r10
    movl %r11d, %fs:(%r10)
    leaq \targets(%rip), %r10
    jmp *(%r10, %r11, 8)
.endm

/* Moves the registers that may hold arguments to the stack, or back. rax is one of them: it counts
 * the vector arguments of a variadic call. */
.macro move_arguments saving
    .set .Lat, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax, r11, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    .if \saving
    movq %\register, .Lat(%rsp)
    .else
    movq .Lat(%rsp), %\register
    .endif
    .set .Lat, .Lat + 8
    .endr
.endm

.macro jump_asking function
    subq $136, %rsp /* 16 registers, and a word that aligns the stack */
    .cfi_adjust_cfa_offset 136
    move_arguments 1
    movl %r11d, %edi
    movq 136(%rsp), %rsi
    movq %rsp, %rdx
    call \function
    movq %rax, %r10
    move_arguments 0
    addq $136, %rsp
    .cfi_adjust_cfa_offset -136
    jmp *%r10
.endm
