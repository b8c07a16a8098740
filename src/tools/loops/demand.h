/* The model of a loop's time: what each part of the machine needs at least for the loop's work. */
#ifndef MT_TOOLS_LOOPS_DEMAND_H
#define MT_TOOLS_LOOPS_DEMAND_H

#include "arch/x86_64/inst/dependence.h"
#include "tools/loops/loops.h"

/* Fills in the misses of the loop's accesses, and whether they are irregular. */
void mt_predict_accesses(const struct mt_loop_summary *loops, struct mt_loop *loop);

/* `accesses` are the loop's own, or a changed copy that says what they would be after a repair.
 * With `vector_bits` other than 0, it is for the loop as if it were vectorised to that width. */
struct mt_demand mt_loop_demand(const struct mt_loop_summary *loops, const struct mt_loop *loop,
                                const struct mt_loop_access *accesses, unsigned vector_bits);

/* The largest demand on the core and its first cache; and on the rest of the memory. */
double mt_demand_core_s(const struct mt_demand *demand);
double mt_demand_memory_s(const struct mt_demand *demand);

/* The two together. They overlap in part: it is more than the larger, and less than the sum. */
double mt_demand_s(const struct mt_demand *demand);

/* Sets `bound`, `limit` and `ceiling_share` from the loop's demand and its measured time. */
void mt_judge_loop(const struct mt_loop_summary *loops, struct mt_loop *loop);

/* The instructions that run in at least half of the trips, in order, with their strides. The
 * caller frees them. */
struct mt_path_instruction *mt_usual_path(const struct mt_loop *loop, size_t *count);

#endif
