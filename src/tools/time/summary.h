/* Where a job's time went: the division for the job, its ranks and its regions, the lines that lost
 * time, and the timeline. docs/user/time.md explains the figures. */
#ifndef MT_TOOLS_TIME_SUMMARY_H
#define MT_TOOLS_TIME_SUMMARY_H

#include "tools/summary/list.h"
#include "tools/view/spot.h"

/* The seven parts that reports show, in their order. */
enum mt_shown_part {
    MT_SHOWN_COMPUTE,
    MT_SHOWN_SYSTEM,
    MT_SHOWN_BLOCKED,
    MT_SHOWN_PREEMPTED,
    MT_SHOWN_MPI_WAIT,
    MT_SHOWN_MPI_TRANSFER,
    MT_SHOWN_MEMTRACE,
    MT_SHOWN_PARTS
};

/* A stretch of the main thread's time, in seconds. A part that is unknown is NAN. The known parts,
 * `unsplit_mpi_s` and `unsplit_off_cpu_s` sum to `total_s`. */
struct mt_division {
    double total_s, part_s[MT_SHOWN_PARTS];
    double unsplit_mpi_s;     /* in MPI, if waiting and transfer are unknown; otherwise 0 */
    double unsplit_off_cpu_s; /* likewise for blocked and preempted */
};

struct mt_time_rank {
    struct mt_division time;
    double idle_threads_s;  /* thread-seconds; NAN if unknown */
    double mpi_preempted_s; /* the part of its MPI time in which it had no CPU */
};

struct mt_time_slice {
    double start_s, end_s;
    struct mt_division time;       /* the mean over ranks */
    const char *function, *region; /* those with the most time; NULL if there is none */
    double rss_bytes;              /* the mean over ranks; NAN if unknown */
    double max_rss_bytes;          /* of the largest rank */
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
    double elapsed_s;   /* the part of the main threads' time that it cost */
    double removable_s; /* the part of that which a repair could remove */
    double bytes_s;     /* a read or write: the sum of bytes per call times `seconds` */
    uint64_t samples;
    const struct mt_frame_row *frame; /* the innermost of its weightiest call path, or NULL */
    const struct mt_entry *object;    /* page faults: the one with the most time, or NULL */
    double frame_s, object_s;
};

/* mt_summary's `time` is NULL if the data file has no division of time. */
struct mt_time_summary {
    struct mt_division job;        /* the mean over ranks */
    double idle_threads_s;         /* the mean over ranks; NAN if unknown */
    double wait_from_preemption_s; /* the part of the job's MPI waiting that preemption explains */
    struct mt_time_rank *ranks;    /* in the order of the summary's ranks */
    struct mt_division *regions; /* by the `index` of the view's regions; means over their ranks */
    MT_LIST(struct mt_time_slice) timeline;
    MT_LIST(struct mt_loss) losses; /* the most elapsed time first */
    const char *missed; /* a sentence for the top of the report, if CPU time escaped the samples */
};

struct mt_summary;

/* Sets summary->time, and charges the view's lines. The summary's ranks must be open. */
void mt_sum_time(struct mt_summary *summary);
void mt_time_summary_free(struct mt_time_summary *time);

/* "mpi_wait_s"; and "waiting in MPI". */
const char *mt_shown_part_key(enum mt_shown_part part);
const char *mt_shown_part_name(enum mt_shown_part part);

#endif
