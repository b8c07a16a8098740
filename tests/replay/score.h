/* How close the estimates of replays come to the exact answer. */
#ifndef MT_TESTS_REPLAY_SCORE_H
#define MT_TESTS_REPLAY_SCORE_H

#include "simulation.h"

/* The likeness of two histograms is 1 less half the distance between them, each normalised. */
enum measure {
    MEASURE_ALL,      /* the likeness of the histograms of all accesses */
    MEASURE_FAR,      /* the same for the accesses that miss in 32 KiB */
    MEASURE_SITES,    /* the same for those, told apart by their instruction as well */
    MEASURE_MISSES,   /* the share of miss ratios that are right to within a fifth, or 0.1 point */
    MEASURE_L1,       /* the share of runs with the real first cache's misses that close */
    MEASURE_TLB,      /* the same for TLB misses, with 0.01 point */
    MEASURE_HELD,     /* the share of the miss ratios' 95% intervals that hold the exact value */
    MEASURE_ACCESSES, /* the estimated number of accesses, over the true one */
    MEASURE_OVERHEAD, /* the percentage that sampling really added */
    MEASURES
};

extern const char *const measure_names[MEASURES];

struct score {
    double mean[MEASURES], variance[MEASURES]; /* over the runs; the variance is that of the mean */
};

/* Scores `runs` replays, with consecutive seeds from the one in `options` on. */
struct score score_replays(const struct trace *trace, struct simulation_options options,
                           unsigned runs);

/* The likeness of the histograms from bin `first_bin` on. */
double likeness(const struct mt_locality *left, const struct mt_locality *right, size_t first_bin);

#endif
