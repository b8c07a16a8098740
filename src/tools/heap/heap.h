/* The heap of a job: its highest peak and the lines that held it, what was never freed, and the
 * lines that allocate most often (docs/user/heap.md). */
#ifndef MT_TOOLS_HEAP_HEAP_H
#define MT_TOOLS_HEAP_HEAP_H

#include "tools/summary/list.h"
#include "tools/view/spot.h"

/* Some blocks that one of the user's lines allocated. */
struct mt_heap_site {
    struct mt_spot spot;
    const char *name; /* as a data object has it */
    double bytes, blocks;
    bool estimated; /* from a sample of the blocks */
    /* How they divide among the first callers in which their paths differ, if they do. */
    struct mt_heap_site *callers;
    size_t caller_count;
};

/* A set of blocks. `bytes` is the sum of the sites' bytes, `mpi_bytes` and `other_bytes`. */
struct mt_heap_picture {
    double bytes;
    double mpi_bytes;   /* that the MPI library allocated for itself */
    double other_bytes; /* from the language runtimes alone, and from paths that held very little */
    MT_LIST(struct mt_heap_site) sites;
};

struct mt_heap_summary {
    const struct mt_profile *profile;
    const struct mt_heap_rank_row *top; /* the rank with the highest peak */
    double peak_s;                      /* into that rank's elapsed time */
    double peak_error_bytes;            /* half the width of that peak's 95% interval, at most */
    double least_peak_bytes, mean_peak_bytes; /* over the ranks */
    struct mt_heap_picture peak;              /* on that rank; the most bytes first */
    struct mt_heap_picture never_freed;       /* summed over the ranks; the most bytes first */
    struct mt_heap_picture allocated; /* in the whole run, by all ranks; the most blocks first */
    double allocations;               /* in the whole run, by all ranks */
};

/* NULL if the run did not follow the heap. `view` must outlive the result. */
struct mt_heap_summary *mt_heap_summary_open(struct mt_view *view);

/* Accepts NULL. */
void mt_heap_summary_close(struct mt_heap_summary *heap);

#endif
