/* See arch/cpu.h. */
#ifndef MT_ARCH_X86_64_CPU_H
#define MT_ARCH_X86_64_CPU_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define MT_IS_X86_64 1
#define MT_FIRST_GLIBC_VERSION "GLIBC_2.2.5"
#define MT_COUNTER_NAME "tsc"

static inline uint64_t mt_counter_read(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uintptr_t mt_context_pc(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline uintptr_t mt_context_sp(const ucontext_t *context)
{
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

static inline bool mt_context_cut_short(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX] == -EINTR;
}

#endif
