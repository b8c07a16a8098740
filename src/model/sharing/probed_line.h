/* Which two words of a cache line a probe watches, and what it may conclude about the others. Pure.
 */
#ifndef MT_MODEL_SHARING_PROBED_LINE_H
#define MT_MODEL_SHARING_PROBED_LINE_H

#include "model/sharing/stretch.h"

enum { MT_LINE_WORDS = 8 };

struct mt_probed_line {
    unsigned own, other; /* the words that are watched, by their index in the line */
    uint8_t untouched;   /* a bit for each word that the visit left alone */
};

/* `own` is the word that the visit began with. `other` is a random one that it left alone; if it
 * used them all, the one half a line away. */
struct mt_probed_line mt_probed_line_choose(const struct mt_visit *visit, uint64_t *random);

/* Another thread stored to `other` and not to `own`. Returns how many such false invalidations that
 * stands for: if it stored to k of the m untouched words, the probe had a chance of k/m to see it.
 * The line's contents before and after the probe give k. A store that left `other` as it was tells
 * nothing about k, and stands for itself alone. */
double mt_probed_line_weight(const struct mt_probed_line *line,
                             const uint64_t before[MT_LINE_WORDS],
                             const uint64_t after[MT_LINE_WORDS]);

#endif
