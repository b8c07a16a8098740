/* How much of the difference between two runs the machine caused, and not the program. */
#ifndef MT_TOOLS_DIFF_MACHINE_H
#define MT_TOOLS_DIFF_MACHINE_H

#include "tools/diff/compare.h"

/* Both are fractions of the shorter run's time, to be added to the threshold. */
struct mt_machine_noise {
    double preemption; /* other processes took the CPUs for longer in one run */
    double speed;      /* the same program did the same work at another speed */
};

/* `plain` is the comparison of the two runs with no such allowance. */
struct mt_machine_noise mt_machine_noise(const struct mt_summary *before,
                                         const struct mt_summary *after,
                                         const struct mt_comparison *plain);

#endif
