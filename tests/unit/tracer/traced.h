/* Runs the program under the tracer, and compares all that can be seen of it with the oracle. */
#ifndef MT_TESTS_TRACER_TRACED_H
#define MT_TESTS_TRACER_TRACED_H

#include "oracle.h"

enum watching { COUNTING, RECORDING, ALTERNATING, WATCHINGS };

enum disturbance {
    UNDISTURBED,
    FAULTS,  /* pages of its data and its stack are taken away, and given back by a handler */
    SIGNALS, /* translated code is stepped, and a handler runs after a random number of steps */
};

extern struct totals {
    uint64_t runs, accesses, flushes, faults, signals;
} totals;

/* Returns 0 or an errno value. */
int open_tracers(void);

/* Returns the first difference, or NULL. */
const char *compare_traced(uint64_t seed, enum watching watching, enum disturbance disturbance);

#endif
