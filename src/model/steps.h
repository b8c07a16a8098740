/* Classes the accesses of one memory operand as constant, strided or indirect, by the steps between
 * its consecutive addresses. The sampler, the exact mode and the analysis of saved traces all use
 * this. Signal-safe. */
#ifndef MT_MODEL_STEPS_H
#define MT_MODEL_STEPS_H

#include "profile/locality.h"

/* The two latest distinct steps of an operand. Remembering two lets a loop over short rows count as
 * strided: it alternates between the step within a row and the step to the next row. */
struct mt_recent_steps {
    int64_t steps[2];
};

/* Boyer and Moore's majority vote: if one value has most of the votes, `value` ends up as that. */
struct mt_majority {
    int64_t value;
    uint64_t lead;
};

static inline void mt_majority_vote(struct mt_majority *majority, int64_t value)
{
    if (!majority->lead)
        majority->value = value;
    majority->lead += value == majority->value ? 1 : UINT64_MAX;
}

struct mt_step_counts {
    uint64_t still, moves; /* steps of zero bytes, and all others */
    uint64_t foreseen;     /* moves that repeated one of the recent steps */
    union {
        struct mt_majority vote; /* among the foreseen moves */
        int64_t stride;          /* its result */
    };
};

/* Remembers a step without counting it, as for the first one, which nothing could have foreseen. */
static inline void mt_steps_remember(struct mt_recent_steps *recent, int64_t step)
{
    if (step && step != recent->steps[0]) {
        recent->steps[1] = recent->steps[0];
        recent->steps[0] = step;
    }
}

/* Counts a step and remembers it. */
static inline void mt_steps_count(struct mt_step_counts *counts, struct mt_recent_steps *recent,
                                  int64_t step)
{
    counts->still += !step;
    counts->moves += step != 0;
    if (step && (step == recent->steps[0] || step == recent->steps[1])) {
        counts->foreseen++;
        mt_majority_vote(&counts->vote, step);
    }
    mt_steps_remember(recent, step);
}

/* How the operand moves when it does: strided or indirect. MT_PATTERNS if it never moved. */
static inline enum mt_pattern mt_steps_motion(const struct mt_step_counts *counts)
{
    /* Reading pairs of neighbours at random places makes half of all moves alike, so a stride needs
     * clearly more than half: three in five. */
    if (!counts->moves)
        return MT_PATTERNS;
    return 5 * counts->foreseen > 3 * counts->moves ? MT_PATTERN_STRIDED : MT_PATTERN_INDIRECT;
}

/* The same, but constant if the operand moves in less than about a fifth of its steps, as a pointer
 * does that an inner loop leaves alone. The bound, 3 in 14, lies between a quarter and a fifth, so
 * that no inner loop of a fixed length sits on it and changes its class from run to run. */
static inline enum mt_pattern mt_steps_pattern(const struct mt_step_counts *counts)
{
    return 3 * counts->still > 11 * counts->moves ? MT_PATTERN_CONSTANT : mt_steps_motion(counts);
}

#endif
