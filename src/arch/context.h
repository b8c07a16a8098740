/* The registers of an interrupted thread. */
#ifndef MT_ARCH_CONTEXT_H
#define MT_ARCH_CONTEXT_H

#include "base/compiler.h"

#include <ucontext.h>

static inline uintptr_t mt_context_pc(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#elif defined(__powerpc64__)
    return context->uc_mcontext.gp_regs[32];
#elif defined(__riscv)
    return context->uc_mcontext.__gregs[REG_PC];
#else
#error "memtrace does not know where this CPU's ucontext_t holds the program counter"
#endif
}

#endif
