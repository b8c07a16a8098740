/* Where a job's time went: the division for the job, its ranks and its regions, the lines that lost
 * time, and the timeline. docs/user/time.md explains the figures. */
#ifndef MT_TOOLS_TIME_SUMMARY_H
#define MT_TOOLS_TIME_SUMMARY_H

#include "tools/summary/list.h"
#include "tools/time/division.h"
#include "tools/view/spot.h"

struct mt_time_rank {
    struct mt_division time;
    double idle_threads_s;              /* thread-seconds; NAN if unknown */
    double mpi_preempted_s;             /* the part of its MPI time in which it had no CPU */
    const struct mt_time_rank_row *row; /* these are NULL if the rank has none */
    const struct mt_placement_row *placement;
};

struct mt_time_slice {
    double start_s, end_s;
    struct mt_division time;       /* the mean over ranks */
    const char *function, *region; /* those with the most time; NULL if there is none */
    double rss_bytes;              /* the mean over ranks; NAN if unknown */
    double max_rss_bytes;          /* of the largest rank */
    size_t sampled_in; /* the slice whose samples gave the names: this one, or one just after it */
};

/* The time that the threads of all ranks spent at the user's lines of one function in one slice. */
struct mt_slice_function {
    uint64_t slice; /* its index in the timeline */
    const char *function;
    double seconds;
};

/* The same for a region. There is none for a region that no sample of the slice fell in. */
struct mt_slice_region {
    uint64_t slice;
    const struct mt_entry *region;
    double seconds;
};

enum mt_loss_kind {
    MT_LOSS_SYSTEM_CALL,
    MT_LOSS_PAGE_FAULT,
    MT_LOSS_BLOCKED,
    MT_LOSS_IDLE_THREADS, /* other threads were idle while this line ran */
    MT_LOSS_KINDS
};

/* Time of one kind that was lost at one of the user's lines. Seconds are totals over ranks. */
struct mt_loss {
    struct mt_spot spot; /* nowhere, for the time that no sample placed */
    uint64_t kind;       /* enum mt_loss_kind */
    const char *call;    /* the system call's name, or NULL */
    double seconds;
    double main_s;      /* the part of it on main threads */
    double avoidable_s; /* the part of it that is not needed, as first touches are */
    double removable_s; /* the part of the ranks' elapsed time that a repair could remove */
    double bytes_s;     /* a read or write: the sum of bytes per call times `seconds` */
    uint64_t samples;
    const struct mt_frame_row *frame; /* the innermost of its weightiest call path, or NULL */
    double frame_s;
};

/* mt_summary's `time` is NULL if the data file has no division of time. */
struct mt_time_summary {
    struct mt_division job;        /* the mean over ranks */
    double idle_threads_s;         /* the mean over ranks; NAN if unknown */
    double wait_from_preemption_s; /* the part of the job's MPI waiting that preemption explains */
    struct mt_time_rank *ranks;    /* in the order of the summary's ranks */
    struct mt_division *regions; /* by the `index` of the view's regions; means over their ranks */
    MT_LIST(struct mt_time_slice) timeline;
    MT_LIST(struct mt_slice_function) slice_functions; /* by slice, then the most time first */
    MT_LIST(struct mt_slice_region) slice_regions;     /* by slice */
    MT_LIST(struct mt_loss) losses;                    /* the most seconds first */
    size_t rank_count;                                 /* of those that have a division */
    double team;                   /* the mean number of threads that share a rank's work */
    double own_share;              /* of the CPU time, that is our cost */
    bool kernel_sampled, observed; /* on every rank; see the time_rank table */
    bool is_stretch;    /* only a stretch of the run is shown, so ranks and regions are unknown */
    const char *missed; /* a sentence for the top of the report, if CPU time escaped the samples */
};

struct mt_summary;

/* Sets summary->time, and charges the view's lines. The summary's ranks must be open. */
void mt_sum_time(struct mt_summary *summary);
void mt_time_summary_free(struct mt_time_summary *time);

/* The parts of mt_sum_time. */
void mt_sum_losses(const struct mt_summary *summary);
void mt_sum_timeline(const struct mt_summary *summary);

/* The value of `option` in seconds, from text such as "2.5", "300ms", "5 min" or "1h". Anything
 * else is a usage error. */
double mt_option_seconds(const char *option, const char *value);

/* mt_summary_load for the time from `from_s` to `to_s` after the start, widened to the timeline's
 * slices. It has only the time profile. Fails if the run has no timeline there. */
struct mt_summary *mt_summary_load_stretch(const char *path, const char *search_path, double from_s,
                                           double to_s);

#endif
