/* The macros of arch/entry_stubs.h for AArch64. The number travels in w17. Jumps go through x16,
 * which branch target identification accepts at the start of a function. */
/* clang-format off */

.macro mark_entry name
.endm

.macro jump_through targets, number, otherwise
    mov w17, #\number
    adrp x16, \targets + 8 * \number
    ldr x16, [x16, #:lo12:\targets + 8 * \number]
    cbz x16, \otherwise
    br x16
.endm

.macro jump_noting variable, targets
    mrs x9, tpidr_el0
    adrp x16, :gottprel:\variable
    ldr x16, [x16, #:gottprel_lo12:\variable]
    str w17, [x9, x16]
    adrp x16, \targets
    add x16, x16, #:lo12:\targets
    ldr x16, [x16, w17, uxtw #3]
    br x16
.endm

/* Moves the registers that may hold arguments to the stack with stp, or back with ldp. */
.macro move_arguments move
    \move x0, x1, [sp, #16]
    \move x2, x3, [sp, #32]
    \move x4, x5, [sp, #48]
    \move x6, x7, [sp, #64]
    \move x8, x17, [sp, #80]
    \move d0, d1, [sp, #96]
    \move d2, d3, [sp, #112]
    \move d4, d5, [sp, #128]
    \move d6, d7, [sp, #144]
.endm

.macro jump_asking function
    stp x29, x30, [sp, #-160]!
    .cfi_def_cfa_offset 160
    .cfi_offset x29, -160
    .cfi_offset x30, -152
    mov x29, sp
    move_arguments stp
    mov w0, w17
    mov x1, x30
    add x2, sp, #16
    bl \function
    mov x16, x0
    move_arguments ldp
    ldp x29, x30, [sp], #160
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
    br x16
.endm
