/* From how often each instruction ran to a loop's trips, operations and bytes. */
#ifndef MT_TOOLS_LOOPS_COUNTS_H
#define MT_TOOLS_LOOPS_COUNTS_H

#include "arch/x86_64/inst/nest.h"
#include "tools/loops/loops.h"

/* A count, kept apart by the group of windows that saw it. */
struct mt_passes {
    double groups[MT_REPLICATES];
};

void mt_passes_add(struct mt_passes *sum, const double groups[MT_REPLICATES], double factor);

double mt_passes_total(const struct mt_passes *passes);

/* The sum of the groups, with an interval from the differences between them. `time_error` is a
 * further standard error, as a share of the sum. */
struct mt_estimate mt_passes_estimate(const struct mt_passes *passes, bool exact,
                                      double time_error);

/* How often the instructions that lead into the loop ran. `passes` has an item for each of the
 * nest's. Some may lead elsewhere too, so this is an upper limit. */
double mt_entries_of(const struct mt_code_loop *code, const struct mt_passes *passes);

struct mt_loop_totals {
    bool exact;
    double seconds; /* of all ticks */
    struct mt_passes flops, instructions;
};

/* Fills in the loop's counts, and adds them to `totals`. `passes` has an item for each instruction
 * of the nest. `code` is NULL for the part of a function that is in no loop. */
void mt_count_loop(struct mt_loop *loop, const struct mt_nest *nest,
                   const struct mt_code_loop *code, const struct mt_passes *passes,
                   struct mt_loop_totals *totals);

#endif
