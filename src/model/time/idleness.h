/* How many of a rank's waiting threads are idle, and what putting them to work would save.
 *
 * Not every waiting thread is lost capacity: a main thread that only joins its workers is not. So
 * the idle threads are those that are missing from the rank's team, which is the largest number of
 * threads that have worked at one time, or the size of its OpenMP team if that is larger. */
#ifndef MT_MODEL_TIME_IDLENESS_H
#define MT_MODEL_TIME_IDLENESS_H

#include "base/compiler.h"

enum { MT_LARGEST_TEAM = 1024 };

/* One look at all threads. */
struct mt_census {
    unsigned busy, waiting;
    unsigned openmp; /* how many of both have been seen in an OpenMP runtime */
    unsigned cpus;   /* that they may use; 0 if it is not known */
};

/* Zeroed, it is ready. */
struct mt_team_history {
    uint64_t looks, with_busy[MT_LARGEST_TEAM + 1];
    unsigned size; /* of the team, at the latest look */
};

struct mt_idleness {
    unsigned idle;
    double saving; /* the share of this moment that sharing the busy threads' work would save */
};

struct mt_idleness mt_idleness_of(struct mt_team_history *history, struct mt_census census);

#endif
