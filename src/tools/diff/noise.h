/* How much two times may differ by chance (docs/user/diff.md). */
#ifndef MT_TOOLS_DIFF_NOISE_H
#define MT_TOOLS_DIFF_NOISE_H

#include "tools/summary/summary.h"

/* A difference must exceed this many standard errors. Two would be usual, but a diff makes many
 * comparisons. */
#define MT_NOISE_ERRORS 3.0

/* A change of less than this share of the run is not worth a verdict, however certain it is. */
#define MT_LEAST_CHANGE 0.01

/* The standard error of a time per rank that the run's ticks measured. */
double mt_sampled_time_error(const struct mt_summary *run, double per_rank_s);

/* The largest change of `seconds` that is taken for noise, in a run of `run_s`. `threshold` is the
 * fraction by which runs differ, and `error_s` the standard error of the change. */
double mt_time_noise(double threshold, double seconds, double run_s, double error_s);

#endif
