/* The share of the run that a group of instructions costs. A timer sample often lands a few
 * instructions after the one that stalled, which may be on another source line, so a group is
 * charged for its own lines and for the code just after each of its instructions. */
#ifndef MT_TOOLS_FINDINGS_BLAME_H
#define MT_TOOLS_FINDINGS_BLAME_H

#include "tools/view/spot.h"

struct mt_blame {
    struct mt_view *view;
    struct mt_table marks;
};

struct mt_blame mt_blame_open(struct mt_view *view);
void mt_blame_close(struct mt_blame *blame);

/* Puts an instruction into a group, which is a small number. Where two groups are charged for the
 * same code, the one whose instruction has more `weight` keeps it. */
void mt_blame_mark(struct mt_blame *blame, const struct mt_place *place, size_t group,
                   double weight);

/* The share of each of `count` groups. In the exact mode, which distorts time, and without timer
 * samples, it is the share of the accesses. Free the result. */
double *mt_blame_shares(const struct mt_blame *blame, size_t count);

#endif
