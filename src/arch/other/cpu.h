/* See arch/cpu.h. This is written from the C library's headers, and has never run. */
#ifndef MT_ARCH_OTHER_CPU_H
#define MT_ARCH_OTHER_CPU_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define MT_IS_X86_64 0
#define MT_COUNTER_NAME ""

#if defined(__powerpc64__)
#define MT_FIRST_GLIBC_VERSION "GLIBC_2.17"
#define MT_CONTEXT_PC gp_regs[32]
#define MT_CONTEXT_SP gp_regs[1]
#elif defined(__riscv)
#define MT_FIRST_GLIBC_VERSION "GLIBC_2.27"
#define MT_CONTEXT_PC __gregs[REG_PC]
#define MT_CONTEXT_SP __gregs[REG_SP]
#else
#error "memtrace does not know where this CPU's ucontext_t holds the program counter"
#endif

static inline uint64_t mt_counter_read(void)
{
    return 0;
}

static inline uintptr_t mt_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.MT_CONTEXT_PC;
}

static inline uintptr_t mt_context_sp(const ucontext_t *context)
{
    return context->uc_mcontext.MT_CONTEXT_SP;
}

static inline bool mt_context_cut_short(const ucontext_t *context)
{
    (void)context;
    return true;
}

#endif
