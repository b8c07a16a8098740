/* Gives code that seldom runs more windows than its share of the ticks. A glance is a cheap look at
 * the program counter between ticks, and opens a shortest window by a chance that is high where few
 * glances land. Every window's weight is then thinned to match. Signal-safe. */
#ifndef MT_SAMPLING_SOFTWARE_GLANCES_H
#define MT_SAMPLING_SOFTWARE_GLANCES_H

#include "base/compiler.h"

enum { MT_GLANCE_BLOCK_BITS = 8 };

/* Recent counts. Zeroed, it gives no chances and thins nothing. */
struct mt_glances {
    float by_block[1 << MT_GLANCE_BLOCK_BITS]; /* of code, hashed */
    double placed, wanted;         /* the sum of those, and of the chances that they asked for */
    double glances, ticks, unpaid; /* the last are ticks that the budget gave no window */
};

/* That a glance at `pc` opens a window. */
double mt_glance_chance(const struct mt_glances *glances, uintptr_t pc);

/* The share of a tick's time for which a window stands, where glances open one by that chance. */
double mt_glance_thinning(const struct mt_glances *glances, double chance);

/* How many ticks there are to each that the budget gives a window. */
double mt_glances_ticks_per_window(const struct mt_glances *glances);

/* After its chance has been taken. `pc` is 0 where no window could open. */
void mt_glances_add(struct mt_glances *glances, uintptr_t pc);

#endif
