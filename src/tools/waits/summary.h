/* Who kept whom waiting in MPI. docs/user/waits.md explains the figures. */
#ifndef MT_TOOLS_WAITS_SUMMARY_H
#define MT_TOOLS_WAITS_SUMMARY_H

#include "model/time/parts.h"
#include "tools/summary/summary.h"

/* One kind of time on one of the user's lines. */
struct mt_wait_cause {
    struct mt_spot spot; /* nowhere, if the call path is unknown */
    uint64_t part;       /* enum mt_time_part */
    double caused_s;     /* that others waited meanwhile, summed over them */
    double critical_s;   /* that the job's critical path spent here */
    double excess_s;     /* that, less what the mean rank spent here; it may be negative */
};

/* mt_summary's `waits` is NULL unless the waits were studied, which needs a job that ended normally
 * and gathered its ranks. */
struct mt_wait_summary {
    double wait_s, error_s;         /* totals over ranks and threads; the error is at 95% */
    double mean_wait_s;             /* of a rank's main thread */
    double instant_s;               /* the mean time between the instants studied */
    double caused_s[MT_TIME_PARTS]; /* the causes, summed by part */
    double excess_s[MT_TIME_PARTS];
    MT_LIST(struct mt_wait_cause) causes;     /* the most caused time first */
    const struct mt_wait_rank_row *most_late; /* the rank that caused the most */
    /* POP's two factors of the communication efficiency; NAN without the summary's `balance`. */
    double serialisation, transfer;
};

/* Sets summary->waits and the `wait_s` of its routines and sites, and charges the view's lines. The
 * calls and the balance must have been summed. */
void mt_sum_waits(struct mt_summary *summary);
void mt_wait_summary_free(struct mt_wait_summary *waits);

/* What a rank is doing during this part of its time: "computing", "blocked" and so on. */
const char *mt_cause_activity(enum mt_time_part part);

#endif
