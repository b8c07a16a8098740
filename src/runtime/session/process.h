/* Facts about this process and its machine. */
#ifndef MT_RUNTIME_SESSION_PROCESS_H
#define MT_RUNTIME_SESSION_PROCESS_H

#include "profile/profile.h"

struct mt_usage {
    double user_s, system_s;
    double children_s; /* the CPU time of the child processes that it has waited for */
    uint64_t max_rss_kib, switches;
};

/* Signal-safe. */
struct mt_usage mt_process_usage(void);

/* Reads the command line, the host's name and its caches, for mt_process_collect. */
void mt_process_describe(void);

/* Fills them into the two rows, and adds the program and the caches. Signal-safe. */
void mt_process_collect(struct mt_profile *profile, struct mt_job_row *job,
                        struct mt_rank_row *rank);

#endif
