/* The macros of arch/entry_stubs.h for little-endian POWER. The number travels in r11. A function
 * expects its own address in r12, and finds its table of contents (r2) from that. */
/* clang-format off */

    .abiversion 2

/* Tells the linker that even a caller in the same file must restore r2 afterwards. */
.macro mark_entry name
    .localentry \name, 1
.endm

/* Sets a register to an address, and changes r0. */
.macro address_in register, symbol
    mflr 0
    bcl 20, 31, 1f
1:  mflr \register
    mtlr 0
    addis \register, \register, (\symbol - 1b)@ha
    addi \register, \register, (\symbol - 1b)@l
.endm

.macro jump_through targets, number, otherwise
    address_in 12, (\targets + 8 * \number)
    ld 12, 0(12)
    li 11, \number
    cmpdi 12, 0
    mtctr 12
    bnectr
    b \otherwise
.endm

.macro jump_noting variable, targets
    address_in 2, .TOC.
    addis 12, 2, \variable@got@tprel@ha
    ld 12, \variable@got@tprel@l(12)
    add 12, 12, \variable@tls
    stw 11, 0(12)
    address_in 12, \targets
    sldi 0, 11, 3
    ldx 12, 12, 0
    mtctr 12
    bctr
.endm

/* Moves the registers that may hold arguments to the stack, or back. They follow the 32 bytes with
 * which every frame starts. */
.macro move_arguments integer, real
    .irp register, 3, 4, 5, 6, 7, 8, 9, 10, 11
    \integer \register, (32 + 8 * (\register - 3))(1)
    .endr
    .irp register, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
    \real \register, (96 + 8 * \register)(1)
    .endr
.endm

.macro jump_asking function
    mflr 0
    std 0, 16(1)
    stdu 1, -208(1)
    .cfi_def_cfa_offset 208
    .cfi_offset lr, 16
    move_arguments std, stfd
    mr 3, 11
    mr 4, 0
    addi 5, 1, 32
    address_in 2, .TOC.
    bl \function
    nop
    mr 12, 3
    move_arguments ld, lfd
    addi 1, 1, 208
    .cfi_def_cfa_offset 0
    ld 0, 16(1)
    mtlr 0
    .cfi_restore lr
    mtctr 12
    bctr
.endm
