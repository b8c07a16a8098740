/* Which address an instruction faulted on, judging by its operands. Signal-safe. */
#ifndef MT_ARCH_X86_64_TRACER_FAULT_ADDRESS_H
#define MT_ARCH_X86_64_TRACER_FAULT_ADDRESS_H

#include "arch/context.h"

enum { MT_FAULT_CODE_BYTES = 15 }; /* the longest instruction */

/* For a context that resumes an instruction, of which MT_FAULT_CODE_BYTES can be read at `code`.
 * Returns false if it was only interrupted, and did not fault. *address is 0 if it is not known. */
#ifdef HAVE_ZYDIS
bool mt_fault_address(const ucontext_t *context, const uint8_t *code, uintptr_t *address);
#else
#define mt_fault_address(context, code, address)                                                   \
    ((void)(context), (void)(code), *(address) = 0, true)
#endif

#endif
