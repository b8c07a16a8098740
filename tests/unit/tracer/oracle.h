/* What the program does natively: the CPU is stepped through it, and the generator's notes turn the
 * registers before each instruction into its addresses. */
#ifndef MT_TESTS_TRACER_ORACLE_H
#define MT_TESTS_TRACER_ORACLE_H

#include "machine.h"

struct access {
    uintptr_t pc, address;
    unsigned size;
    bool store;
};

extern struct oracle {
    struct step {
        struct state state;
        size_t accesses_before;
    } steps[1 << 18];
    struct access accesses[1 << 18];
    size_t step_count, access_count;
    /* What counting should find. It takes a gather's lanes as all active, and a repeat's operands
     * as starting on a line. */
    uint64_t counted;
    uint64_t executed[FAMILIES];
    struct outcome outcome;
} oracle;

/* For the program that is loaded. `executed` goes on from the programs before. */
void consult_oracle(void);

#endif
