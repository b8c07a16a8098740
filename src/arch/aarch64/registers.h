/* See arch/registers.h. The numbers are from "DWARF for the Arm 64-bit Architecture". */
#ifndef MT_ARCH_AARCH64_REGISTERS_H
#define MT_ARCH_AARCH64_REGISTERS_H

#include "base/compiler.h"

#include <string.h>
#include <ucontext.h>

#define MT_CAN_UNWIND true
#define MT_RETURN_IN_REGISTER true
enum {
    MT_DWARF_FP = 29,
    MT_DWARF_RETURN = 30,
    MT_DWARF_SP = 31,
    MT_DWARF_PC = 32,
    MT_DWARF_REGISTERS,
};
/* x19 to x28 outlive a call too, but compilers do not find a frame through them. */
#define MT_KEPT_REGISTERS MT_DWARF_SP, MT_DWARF_PC, MT_DWARF_FP

static inline uint64_t mt_registers_of(const ucontext_t *context, uintptr_t *values)
{
    for (size_t i = 0; i < MT_DWARF_SP; i++)
        values[i] = context->uc_mcontext.regs[i];
    values[MT_DWARF_SP] = context->uc_mcontext.sp;
    values[MT_DWARF_PC] = context->uc_mcontext.pc;
    return (UINT64_C(1) << MT_DWARF_REGISTERS) - 1;
}

static MT_ALWAYS_INLINE uint64_t mt_registers_here(uintptr_t *values)
{
    __asm__ volatile("stp x29, x30, [%0, 8 * 29]\n"
                     "mov x16, sp\n"
                     "adr x17, .\n"
                     "stp x16, x17, [%0, 8 * 31]"
                     :
                     : "r"(values)
                     : "x16", "x17", "memory");
    return UINT64_C(0xf) << MT_DWARF_FP;
}

static inline uintptr_t mt_return_address(uintptr_t saved)
{
    register uintptr_t link __asm__("x30") = saved;
    __asm__("hint 7" : "+r"(link)); /* xpaclri, which CPUs without authentication skip */
    return link;
}

enum { MT_SHORTEST_CALL = 4, MT_LONGEST_CALL = 4 };

static inline size_t mt_call_length(const uint8_t *code)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    bool direct = (word & 0xfc000000) == 0x94000000;        /* bl */
    bool indirect = (word & 0xfffffc1f) == 0xd63f0000;      /* blr */
    bool authenticated = (word & 0xfefff800) == 0xd63f0800; /* blraa, blrab and their z forms */
    return direct || indirect || authenticated ? sizeof word : 0;
}

/* mov x8, SYS_rt_sigreturn; svc 0 */
#define MT_SIGNAL_RETURN_CODE 0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4

#endif
