/* See arch/cpu.h. */
#ifndef MT_ARCH_AARCH64_CPU_H
#define MT_ARCH_AARCH64_CPU_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define MT_IS_X86_64 0
#define MT_FIRST_GLIBC_VERSION "GLIBC_2.17"

/* The generic timer's rate differs between machines, and can be so low that a short MPI call takes
 * no step of it. So we read the kernel's clock, whose unit is always a nanosecond. */
#define MT_COUNTER_NAME ""

static inline uint64_t mt_counter_read(void)
{
    return 0;
}

static inline uintptr_t mt_context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static inline uintptr_t mt_context_sp(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

static inline bool mt_context_cut_short(const ucontext_t *context)
{
    return (int64_t)context->uc_mcontext.regs[0] == -EINTR;
}

#endif
