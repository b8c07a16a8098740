/* The ranks that reported, in order, and those that did not. */
#ifndef MT_TOOLS_SUMMARY_RANKS_H
#define MT_TOOLS_SUMMARY_RANKS_H

#include "profile/balance.h"
#include "tools/summary/list.h"

struct mt_rank {
    const struct mt_rank_row *row;
    struct mt_rank_time time;
};

struct mt_rank_range {
    uint64_t first, last;
};

struct mt_ranks {
    struct mt_rank *items; /* in rank order */
    size_t count;
    MT_LIST(struct mt_rank_range) missing;
    uint64_t missing_count, hosts;
    double elapsed_s;    /* of the slowest */
    double collecting_s; /* summed */
    size_t *positions;   /* in `items`, of each row of the rank table */
};

void mt_ranks_open(struct mt_ranks *ranks, const struct mt_profile *profile);
void mt_ranks_close(struct mt_ranks *ranks);

/* "rank 3", "ranks 0-2, 7", or "ranks 0-2, 7, ... (90 in all)" if there are many ranges; NULL if
 * there are none. Free the result. */
char *mt_missing_ranks_text(const struct mt_ranks *ranks);
char *mt_ranks_ending_text(const struct mt_ranks *ranks, enum mt_ending ending);

/* The rows of a table whose first column is a rank. Those of ranks->items[i] are rows[starts[i]] up
 * to rows[starts[i + 1]]. Rows of no listed rank come last, as if for i = ranks->count. */
struct mt_rows_by_rank {
    const void **rows;
    size_t *starts;
};

struct mt_rows_by_rank mt_rows_by_rank(const struct mt_ranks *ranks,
                                       const struct mt_profile *profile, enum mt_table_id table);
void mt_rows_by_rank_free(struct mt_rows_by_rank *index);

#endif
