/* The small loops that `memtrace calibrate` times. Each keeps one part of the CPU as busy as it can
 * be, or waits for one kind of result at a time. */
#ifndef MT_ARCH_X86_64_CALIBRATE_KERNELS_H
#define MT_ARCH_X86_64_CALIBRATE_KERNELS_H

#include "base/compiler.h"

enum mt_kernel {
    /* These do independent operations, and so measure throughput. */
    MT_KERNEL_FUSED,  /* fused multiply-adds */
    MT_KERNEL_PLAIN,  /* as many additions as multiplications */
    MT_KERNEL_DIVIDE, /* divisions */
    MT_KERNEL_ISSUE,  /* a mix of the cheapest instructions */
    /* In these, each operation needs the result of the one before, so they measure latency. */
    MT_KERNEL_INTEGER_CHAIN, /* additions, which take one cycle on every x86-64 CPU */
    MT_KERNEL_ADD_CHAIN,
    MT_KERNEL_MULTIPLY_CHAIN,
    MT_KERNEL_DIVIDE_CHAIN,
};

/* Runs `rounds` trips of a kernel on doubles, in registers of `bits` bits; 64 means scalar. The CPU
 * must have such registers. Returns the number of instructions of the kind in question. */
double mt_run_kernel(enum mt_kernel kernel, unsigned bits, uint64_t rounds);

enum { MT_SWEEP_UNIT = 1024 };

/* Loads every byte of `data`, `rounds` times over, into registers of `bits` bits. With `update` it
 * also stores each back. `data` is aligned to 64 bytes, and `bytes` is a multiple of MT_SWEEP_UNIT.
 */
void mt_sweep(void *data, size_t bytes, bool update, unsigned bits, uint64_t rounds);

/* Follows `steps` pointers, each of which points to the next. Returns where it stopped. */
void **mt_chase(void **at, uint64_t steps);

/* Loads a word from `steps` cache lines of `data`, picked at random, without waiting for any. */
void mt_pick_at_random(const void *data, size_t bytes, uint64_t steps, uint64_t seed);

#endif
