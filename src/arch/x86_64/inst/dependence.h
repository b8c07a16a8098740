/* What one trip of a loop needs from the trips before it. */
#ifndef MT_ARCH_X86_64_INST_DEPENDENCE_H
#define MT_ARCH_X86_64_INST_DEPENDENCE_H

#include "arch/x86_64/inst/instruction.h"

/* An instruction on a loop's usual path, and how long it takes. */
struct mt_path_instruction {
    const struct mt_instruction *code;
    double load_s, work_s; /* from its address to the loaded value, and from there to its result */
    int64_t stride;        /* of its access, in bytes for each trip; 0 if it has none */
};

/* The least time that a trip of this path takes because it waits for results of earlier trips. It
 * follows values through registers, flags, and places in the stack frame. */
double mt_carried_chain_s(const struct mt_path_instruction *path, size_t count);

enum mt_independence {
    MT_TRIPS_INDEPENDENT, /* as far as the code shows: two pointers may still overlap */
    MT_TRIPS_REDUCE,      /* the same, but that they add to a sum */
    MT_TRIPS_DEPEND,      /* a trip computes with what an earlier one computed */
};

enum mt_independence mt_independence_of(const struct mt_path_instruction *path, size_t count);

#endif
