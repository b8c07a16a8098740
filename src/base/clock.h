/* Clocks. Signal-safe, apart from mt_clock_init. */
#ifndef MT_BASE_CLOCK_H
#define MT_BASE_CLOCK_H

#include "arch/cpu.h"
#include "base/compiler.h"

#include <time.h>

extern bool mt_clock_counter_reliable;

uint64_t mt_clock_read_ns(clockid_t clock);

/* CLOCK_MONOTONIC. */
uint64_t mt_clock_ns(void);

/* Chooses what mt_clock_now reads. Call it once, before the first reading. */
void mt_clock_init(void);

/* The cheapest steady clock: the CPU's counter where the kernel trusts it, else mt_clock_ns. Its
 * readings are in "clock units", which mt_clock_seconds_per_unit converts. */
static inline uint64_t mt_clock_now(void)
{
    if (MT_LIKELY(mt_clock_counter_reliable))
        return mt_counter_read();
    return mt_clock_ns();
}

/* Measured over all the time since mt_clock_init, so convert as late as possible. */
double mt_clock_seconds_per_unit(void);

#endif
