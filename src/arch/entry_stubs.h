/* Assembler macros for exported functions that choose, as the program runs, where a call goes. They
 * jump there with the caller's arguments and return address untouched, so they suit a function of
 * any signature, and the function that they reach sees the real caller.
 *
 * Each CPU's header defines these, none of which defines a label:
 *
 *   jump_through TARGETS NUMBER  jumps to TARGETS[NUMBER], and leaves NUMBER in a scratch register
 *                                for the two macros below. It takes at most MT_STUB_BYTES.
 *   jump_noting VARIABLE TARGETS stores that number in the thread-local unsigned VARIABLE, and
 * jumps to TARGETS[NUMBER]. jump_asking FUNCTION         jumps to the address that this C function
 * returns: void *FUNCTION(unsigned number, const void *return_address, void *const
 * first_arguments[2]) */
#ifndef MT_ARCH_ENTRY_STUBS_H
#define MT_ARCH_ENTRY_STUBS_H

#include "arch/entry.h"

#if defined(__x86_64__)
#include "arch/x86_64/entry_stubs.h"
#elif defined(__aarch64__)
#include "arch/aarch64/entry_stubs.h"
#else
#error "memtrace has no entry stubs for this CPU"
#endif

#endif
