/* Where in the application a thread is that sleeps in a system call which it made from a code
 * cache. Its stack is the application's own, so only the program counter needs translating.
 * Signal-safe. */
#ifndef MT_ARCH_X86_64_TRACER_ORIGINAL_PC_H
#define MT_ARCH_X86_64_TRACER_ORIGINAL_PC_H

#include "base/compiler.h"

struct mt_cache;

/* Makes a cache known. It must never be closed. */
void mt_original_pc_add_cache(const struct mt_cache *cache);

/* The instruction that `pc` is a copy of, or `pc` itself if it lies in no cache. Any thread may
 * ask, but the answer holds only if the cache's thread slept throughout. */
#ifdef HAVE_ZYDIS
uintptr_t mt_original_pc(uintptr_t pc);
#else
#define mt_original_pc(pc) (pc)
#endif

#endif
