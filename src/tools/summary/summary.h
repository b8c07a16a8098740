/* Everything that the reports show of one job: the view, and the profile's other tables summed over
 * ranks and instructions. Each list has its weightiest item first. */
#ifndef MT_TOOLS_SUMMARY_SUMMARY_H
#define MT_TOOLS_SUMMARY_SUMMARY_H

#include "model/cache/caches.h"
#include "tools/summary/ranks.h"
#include "tools/view/spot.h"

/* The calls of an MPI routine: all of them, or those from one spot. */
struct mt_calls {
    const char *routine;
    struct mt_spot spot;
    uint64_t calls, bytes;
    double time_s; /* summed over ranks and threads */
    double
        elapsed_s;  /* the part of the ranks' elapsed time that they stand for: use it for shares */
    double wait_s;  /* the part of time_s in which another rank was late; NAN if unknown */
    uint64_t ranks; /* that made any, less those that are only in a sum (MT_OTHER_RANKS) */
    double min_s, mean_s, max_s; /* of those */
    uint64_t max_rank;
    double pending_s; /* while summing: the time of the rank in hand, */
    size_t pending;   /* and its position + 1 */
};

/* Cache lines that one spot used last and another came back to, far later. */
struct mt_reuse_pair {
    struct mt_spot use, reuse;
    const struct mt_entry *object;       /* or NULL */
    double reuses, log2_distance;        /* as in the pair table */
    const struct mt_pair_row *commonest; /* for its call paths */
};

struct mt_sharing {
    struct mt_spot spot;
    const struct mt_entry *object; /* or NULL */
    uint64_t is_false, observed, samples;
    double invalidations;
    struct mt_spot writer; /* the other thread's store that was seen most; or nowhere */
    uint64_t writer_observed;
};

/* Hardware samples of the accesses that one level of the memory served. */
struct mt_level {
    const char *name;
    uint64_t node; /* + 1, or 0 if unknown */
    uint64_t loads, cycles, stores;
};

/* A function on one call path. */
struct mt_branch {
    const char *function;
    size_t depth;                  /* 0 if it is outermost */
    uint64_t samples, own_samples; /* with and without its callees */
};

/* A PAPI event in a region, over the ranks that counted it. */
struct mt_counter {
    const char *region, *event;
    uint64_t ranks, min, max;
    double total;
    double predicted; /* for a cache miss event, our misses per rank; otherwise NAN */
};

struct mt_summary {
    struct mt_view *view;
    const struct mt_profile *profile;
    struct mt_caches caches;
    struct mt_ranks ranks;
    bool has_balance;
    struct mt_balance balance;
    MT_LIST(struct mt_calls) routines, sites;
    MT_LIST(struct mt_branch) call_tree; /* each branch is followed by its callees */
    MT_LIST(struct mt_reuse_pair) pairs;
    MT_LIST(struct mt_sharing) sharing;
    MT_LIST(struct mt_level) levels;
    MT_LIST(struct mt_counter) counters; /* by region, then event */
    struct mt_time_summary *time;
    struct mt_wait_summary *waits;
    struct mt_heap_summary *heap;
    struct mt_loop_summary *loops;
    MT_LIST(char *) gaps;            /* why the job's record is incomplete, as sentences */
    MT_LIST(char *) binary_problems; /* binaries that matter but give no source lines */
};

/* `view` must outlive the summary. */
struct mt_summary *mt_summary_open(struct mt_view *view);
void mt_summary_close(struct mt_summary *summary);

/* mt_view_load and mt_summary_open in one, and the reverse. Warns on standard error of binaries
 * that are missing or were rebuilt. */
struct mt_summary *mt_summary_load(const char *path, const char *search_path);
void mt_summary_unload(struct mt_summary *summary);

/* The geometric mean of the pair's reuse distances. */
double mt_pair_distance_bytes(const struct mt_reuse_pair *pair);

/* The first `most` callers of a pair's path, as "a.c:3 in f < b.c:9 in main"; "" if unknown. */
const char *mt_call_path_text(struct mt_view *view, mt_text path, int most);

const char *mt_frame_function(struct mt_view *view, const struct mt_frame_row *frame);

/* On the busiest path to `function`, the nearest call from another binary; or nowhere. */
struct mt_spot mt_outside_caller(struct mt_view *view, const char *function);

/* Whether it is the C library's code that calls main. */
bool mt_is_start_up(const char *function);

/* The parts of mt_summary_open. */
void mt_sum_call_tree(struct mt_summary *summary);
void mt_sum_calls(struct mt_summary *summary);
void mt_sum_memory(struct mt_summary *summary);
void mt_sum_counters(struct mt_summary *summary);

#endif
