/* For each function, the choice that most of its samples made, such as the line that called it. */
#ifndef MT_TOOLS_VIEW_VOTES_H
#define MT_TOOLS_VIEW_VOTES_H

#include "tools/view/view.h"

/* `votes` may start zeroed, and is released with mt_table_free. `voter` stands for its function. */
void mt_vote(struct mt_table *votes, const struct mt_place *voter, void *choice, uint64_t samples);

/* The choice with the most samples, if it has this share of them at least; otherwise NULL. */
void *mt_votes_winner(const struct mt_table *votes, const struct mt_place *voter,
                      double least_share);

#endif
