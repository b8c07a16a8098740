/* What the portable code needs to know of the CPU. Each of x86_64/, aarch64/ and other/ has a cpu.h
 * that defines the following; other/ serves the CPUs on which we only sample the program counter.
 *
 *   MT_IS_X86_64
 *   MT_FIRST_GLIBC_VERSION      the symbol version of the C library's oldest functions
 *   MT_COUNTER_NAME             the kernel's name for the CPU's own clock; "" if we do not read it
 *   mt_counter_read()           a reading of that clock
 *   mt_context_pc(context)      the instruction at which a signal interrupted the thread
 *   mt_context_sp(context)      its stack pointer there
 *   mt_context_cut_short(context)  whether a system call may just have failed there with EINTR
 *
 * All of it is signal-safe. */
#ifndef MT_ARCH_CPU_H
#define MT_ARCH_CPU_H

#if defined(__x86_64__)
#include "arch/x86_64/cpu.h"
#elif defined(__aarch64__)
#include "arch/aarch64/cpu.h"
#else
#include "arch/other/cpu.h"
#endif

#endif
