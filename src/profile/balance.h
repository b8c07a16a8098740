/* How evenly the ranks share the work. A rank's work is the time, with collection on, that it spent
 * outside communication; MPI-IO is work. If several of its threads communicate, the one that does
 * so longest stands for the rank. The efficiencies are those of the POP project's model. */
#ifndef MT_PROFILE_BALANCE_H
#define MT_PROFILE_BALANCE_H

#include "profile/profile.h"

#include <string.h>

static inline bool mt_routine_is_io(const char *routine)
{
    return strncmp(routine, "MPI_File_", 9) == 0;
}

struct mt_rank_time {
    uint64_t rank;
    double communication_s, io_s; /* summed over threads */
    double error_s;               /* of communication_s, where polls were not all timed */
    double work_s;
};

/* Appends a struct mt_rank_time for each row of the rank table, in that table's order. Returns the
 * first; NULL if there is none, or no memory. */
struct mt_rank_time *mt_rank_times(const struct mt_profile *profile, struct mt_buffer *storage);

/* The ranks with the least, the median and the most communication time. */
struct mt_standing {
    struct mt_rank_time least, median, most;
};

/* False if the profile has no rank, or memory ran out. */
bool mt_standing_of(const struct mt_profile *profile, struct mt_standing *standing);

enum { MT_MOST_AWAITED = 8 };

struct mt_balance {
    double mean_work_s, most_work_s, elapsed_s;
    double load_balance;             /* mean work / most work */
    double communication_efficiency; /* most work / elapsed time */
    double parallel_efficiency;      /* their product */
    /* The ranks that the others wait for: those whose work exceeds the mean by over 5% of the
     * elapsed time. The first MT_MOST_AWAITED are listed, the busiest first. */
    size_t awaited_count, listed_count;
    struct mt_rank_time awaited[MT_MOST_AWAITED];
};

/* False if the profile is not of an MPI job, covers no time, or memory ran out. */
bool mt_balance_of(const struct mt_profile *profile, struct mt_balance *balance);

#endif
