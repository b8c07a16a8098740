/* See arch/registers.h. The numbers are from the System V x86-64 ABI. */
#ifndef MT_ARCH_X86_64_REGISTERS_H
#define MT_ARCH_X86_64_REGISTERS_H

#include "base/compiler.h"

#include <ucontext.h>

enum {
    DW_X86_rbx = 3,
    DW_X86_rbp = 6,
    DW_X86_rsp = 7,
    DW_X86_r12 = 12,
    DW_X86_r13,
    DW_X86_r14,
    DW_X86_r15,
    DW_X86_rip,
};

#define MT_CAN_UNWIND true
#define MT_RETURN_IN_REGISTER false
enum {
    MT_DWARF_SP = DW_X86_rsp,
    MT_DWARF_PC = DW_X86_rip,
    MT_DWARF_RETURN = DW_X86_rip,
    MT_DWARF_REGISTERS,
};
#define MT_KEPT_REGISTERS                                                                          \
    DW_X86_rsp, DW_X86_rip, DW_X86_rbp, DW_X86_rbx, DW_X86_r12, DW_X86_r13, DW_X86_r14, DW_X86_r15

static inline uint64_t mt_registers_of(const ucontext_t *context, uintptr_t *values)
{
    static const uint8_t in_dwarf_order[MT_DWARF_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (size_t i = 0; i < MT_DWARF_REGISTERS; i++)
        values[i] = (uintptr_t)context->uc_mcontext.gregs[in_dwarf_order[i]];
    return (UINT64_C(1) << MT_DWARF_REGISTERS) - 1;
}

static MT_ALWAYS_INLINE uint64_t mt_registers_here(uintptr_t *values)
{
    __asm__ volatile("mov %%rbx, %0\n"
                     "mov %%rbp, %1\n"
                     "mov %%rsp, %2\n"
                     "mov %%r12, %3\n"
                     "mov %%r13, %4\n"
                     "mov %%r14, %5\n"
                     "mov %%r15, %6\n"
                     "lea 0(%%rip), %7"
                     : "=m"(values[DW_X86_rbx]), "=m"(values[DW_X86_rbp]), "=m"(values[DW_X86_rsp]),
                       "=m"(values[DW_X86_r12]), "=m"(values[DW_X86_r13]), "=m"(values[DW_X86_r14]),
                       "=m"(values[DW_X86_r15]), "=r"(values[DW_X86_rip])
                     :
                     : "memory");
    return 1U << DW_X86_rbx | 1U << DW_X86_rbp | 1U << DW_X86_rsp | 0x1fU << DW_X86_r12;
}

static inline uintptr_t mt_return_address(uintptr_t saved)
{
    return saved;
}

enum { MT_SHORTEST_CALL = 2, MT_LONGEST_CALL = 7 };

/* It knows near calls, and does not count their prefixes. */
static inline size_t mt_call_length(const uint8_t *code)
{
    enum { DIRECT = 0xe8, GROUP_5 = 0xff, INDIRECT = 2, WITH_SIB = 4, NO_BASE = 5, REGISTER = 3 };
    unsigned mod = code[1] >> 6, reg = code[1] >> 3 & 7, rm = code[1] & 7;
    if (code[0] == DIRECT)
        return 5;
    if (code[0] != GROUP_5 || reg != INDIRECT)
        return 0;
    if (mod == REGISTER)
        return 2;
    bool sib = rm == WITH_SIB, absolute = (sib ? code[2] & 7U : rm) == NO_BASE;
    return 2 + sib + (mod == 1 ? 1 : mod == 2 || absolute ? 4 : 0);
}

/* mov $SYS_rt_sigreturn, %rax; syscall */
#define MT_SIGNAL_RETURN_CODE 0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05

#endif
