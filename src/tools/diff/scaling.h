/* Which functions and MPI call sites stop scaling, from runs on different numbers of ranks
 * (docs/user/diff.md). */
#ifndef MT_TOOLS_DIFF_SCALING_H
#define MT_TOOLS_DIFF_SCALING_H

#include "tools/summary/summary.h"

enum { MT_MOST_SCALING_RUNS = 16 }; /* what a table of text has room for */

enum mt_scaling_kind {
    MT_SCALING_GUESS,
    MT_SCALING_STRONG, /* one problem for all runs: a rank's time should fall as ranks are added */
    MT_SCALING_WEAK,   /* the problem grows with the ranks: a rank's time should stay the same */
};

/* The job, a function or an MPI call site. */
struct mt_scaling_row {
    const char *name;
    const char *routine;                  /* of a call site; otherwise NULL */
    double seconds[MT_MOST_SCALING_RUNS]; /* per rank, in each run */
    double lost;       /* in the largest run, beyond perfect scaling, as a share of its time */
    uint64_t stops_at; /* the ranks from which on it loses more than the noise; 0 if it scales */
};

struct mt_scaling {
    const struct mt_summary *runs[MT_MOST_SCALING_RUNS]; /* the fewest ranks first */
    size_t run_count;
    enum mt_scaling_kind kind;
    bool guessed; /* the kind comes from the work that the runs did, and not from the user */
    struct mt_scaling_row job;
    MT_LIST(struct mt_scaling_row) rows; /* the most lost first */
};

/* `threshold` is the fraction by which two runs of one program may differ. Exits if two runs have
 * the same number of ranks. Free rows.items afterwards. */
struct mt_scaling mt_compare_scaling(struct mt_summary *const *runs, size_t count,
                                     enum mt_scaling_kind kind, double threshold);

/* The job's speed in one run, as a share of what perfect scaling from the smallest would give. */
double mt_scaling_efficiency(const struct mt_scaling *scaling, size_t run);

#endif
