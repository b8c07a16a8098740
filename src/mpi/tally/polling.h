/* Decides which polls to time, and estimates the time of the rest (docs/user/mpi-profile.md). Two
 * clock reads can take as long as a fruitless MPI_Test, and a program may make millions of those a
 * second.
 *
 * After a streak of fruitless polls in quick succession, each poll is timed only by chance. The
 * untimed ones between two timed calls are a run. Times are in mt_clock_now. */
#ifndef MT_MPI_TALLY_POLLING_H
#define MT_MPI_TALLY_POLLING_H

#include "base/compiler.h"

enum { MT_POLLS_PER_SAMPLE = 128, MT_FEWEST_POLL_SAMPLES = 64 };

/* One tally's. */
struct mt_polls {
    int64_t untimed, samples;
    double units, squares; /* of the samples */
};

struct mt_stalls {
    uint64_t count, units;
};

/* One thread's. Zeroed, it times every poll. */
struct mt_polling {
    uint64_t since;         /* the end of the last timed call, if it was a fruitless poll; or 0 */
    uint32_t left, granted; /* untimed polls before the next sample, now and at `since` */
    uint32_t streak;
    bool drawing;    /* `granted` was drawn at random */
    bool traced;     /* a sampling window fell in the present run, and explains any pause in it */
    uint64_t period; /* of the latest polls */
    uint64_t room;   /* the time that runs have taken, less their stalls */
    /* A stall in a run may have been inside a poll or between two. Of one among timed polls that is
     * known. */
    struct mt_stalls hidden, seen;
    uint64_t seen_inside;
    struct mt_stalls
        brief; /* pauses in runs that are left to the sample, which may miss them all */
    /* The polls of the runs that found nothing; and the pauses that are due, at those runs' rate,
     * in the runs that found something. */
    uint64_t fruitless_polls;
    double pauses_due;
    uint64_t allowed; /* hidden stalls up to this long in all are not looked into */
    uint64_t random;
    uint64_t began, microsecond, clock_cost;
};

/* `clock_cost` is what reading the clock adds to a time that it measures. */
struct mt_polling mt_polling_start(uint64_t now, uint64_t microsecond, uint64_t clock_cost);

/* Whether a poll that starts now goes untimed. If so, it is counted. */
static MT_ALWAYS_INLINE bool mt_polling_skips(struct mt_polling *polling, struct mt_polls *polls)
{
    if (!polling->left || polls->samples < MT_FEWEST_POLL_SAMPLES)
        return false;
    polling->left--;
    polls->untimed++;
    return true;
}

void mt_polling_timed(struct mt_polling *polling, struct mt_polls *polls, uint64_t start,
                      uint64_t end, bool found);

/* Ends the run, at the start of another kind of call or at the end of an untimed poll that `found`
 * something. */
void mt_polling_interrupt(struct mt_polling *polling, uint64_t now, bool found);

/* Whether the thread has been polling rapidly, without a stall, up to `now`. */
bool mt_polling_is_rapid(const struct mt_polling *polling, uint64_t now);

/* The time of the present run, if its polls were like those of `polls`. It serves until the
 * estimate below can be made. */
uint64_t mt_polling_guess(const struct mt_polling *polling, const struct mt_polls *polls);

/* The untimed polls of a thread. */
struct mt_poll_estimate {
    int64_t untimed;
    double units, variance;
};

void mt_poll_estimate_add(struct mt_poll_estimate *estimate, const struct mt_polling *polling,
                          const struct mt_polls *polls);

/* One tally's share of the estimate, which is kept within the time that the runs took. */
double mt_polls_units(const struct mt_poll_estimate *estimate, const struct mt_polling *polling,
                      const struct mt_polls *polls);

/* How far the sum of those may be from the truth, at 95%. */
double mt_poll_estimate_error(const struct mt_poll_estimate *estimate,
                              const struct mt_polling *polling);

#endif
