/* What is known of a value within one loop: how it moves from one iteration to the next, and how it
 * relates to what a variable held when the iteration began. */
#ifndef MT_ARCH_X86_64_INST_MOTION_H
#define MT_ARCH_X86_64_INST_MOTION_H

#include "base/compiler.h"

struct mt_motion {
    enum mt_pace { MT_STILL, MT_STEADY, MT_ERRATIC } pace;
    uint64_t step; /* if steady; 0 if it is known only at run time */

    /* The value is what variable `origin - 1` held, or 0 if there is no origin, plus `offset`.
     * Unless it is `exact`, it also has a term that is unknown: with an origin, a still one. */
    uint16_t origin;
    bool exact;
    uint64_t offset;
};

static inline struct mt_motion mt_motion_unknown(enum mt_pace pace)
{
    return (struct mt_motion){.pace = pace};
}

static inline struct mt_motion mt_motion_number(int64_t number)
{
    return (struct mt_motion){.pace = MT_STILL, .exact = true, .offset = (uint64_t)number};
}

struct mt_motion mt_motion_add(struct mt_motion a, struct mt_motion b);
struct mt_motion mt_motion_multiply(struct mt_motion a, struct mt_motion b);

/* A value that is one or the other, where two paths meet. */
struct mt_motion mt_motion_join(struct mt_motion a, struct mt_motion b);

bool mt_motion_equal(struct mt_motion a, struct mt_motion b);

#endif
