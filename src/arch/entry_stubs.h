/* Assembler macros for exported functions that choose, as the program runs, where a call goes. They
 * jump there with the caller's arguments and return address untouched, so they suit a function of
 * any signature, and the function that they reach sees the real caller. Each CPU defines these:
 *
 * mark_entry NAME
 *     Follows the label of a function that is made of the macros below.
 * jump_through TARGETS, NUMBER, OTHERWISE
 *     Jumps to TARGETS[NUMBER] or, while that is null, to OTHERWISE. It leaves NUMBER in a scratch
 *     register for the next two macros, and takes at most MT_STUB_BYTES.
 * jump_noting VARIABLE, TARGETS
 *     Stores that number in VARIABLE, a thread-local unsigned, and jumps to TARGETS[number].
 * jump_asking FUNCTION
 *     Jumps to the address that this C function returns:
 *     void *FUNCTION(unsigned number, const void *return_address, void *const arguments[2]) */
#ifndef MT_ARCH_ENTRY_STUBS_H
#define MT_ARCH_ENTRY_STUBS_H

#include "arch/entry.h"

#if defined(__x86_64__)
#include "arch/x86_64/entry_stubs.h"
#elif defined(__aarch64__)
#include "arch/aarch64/entry_stubs.h"
#elif defined(__powerpc64__)
#include "arch/other/power_stubs.h"
#else
#error "memtrace has no entry stubs for this CPU"
#endif

/* clang-format off */
.macro begin_function name
    .text
    .balign 16
    .type \name, %function
\name:
    mark_entry \name
    .cfi_startproc
.endm

.macro end_function name
    .cfi_endproc
    .size \name, . - \name
.endm

    .section .note.GNU-stack, "", %progbits

#endif
