/* Times a "detour": one of the simple instructions that counting code adds to the application's. */
#ifndef MT_ARCH_X86_64_MODEL_DETOUR_H
#define MT_ARCH_X86_64_MODEL_DETOUR_H

#include "base/clock.h"

/* What a detour takes just now, which depends on the CPU and on whatever shares its core. The loop
 * is bound by how many instructions the core can start, as counting code is. Signal-safe. */
static inline double mt_detour_ns(double ns_per_unit)
{
    /* A round has 17 instructions. Taking it as 11 detours, since some of a real detour's time
     * overlaps with the application's, gave the counts closest to the exact mode's. */
    enum { ROUNDS = 256, DETOURS_PER_ROUND = 11 };
    const double slowest_ns = 0.3; /* about a cycle; any more means that the loop was interrupted */
    uint64_t left = ROUNDS, start = mt_clock_now();
    __asm__ volatile(".p2align 6\n"
                     "1: .irp sum, r8, r9, r10, r11, rax, rcx, rdx, rsi\n"
                     "add %0, %%\\sum\n"
                     "xor %0, %%\\sum\n"
                     ".endr\n"
                     "dec %0\n"
                     "jnz 1b"
                     : "+r"(left)
                     :
                     : "r8", "r9", "r10", "r11", "rax", "rcx", "rdx", "rsi", "cc");
    double ns = (double)(mt_clock_now() - start) * ns_per_unit / (ROUNDS * DETOURS_PER_ROUND);
    return MT_MIN(ns, slowest_ns);
}

#endif
