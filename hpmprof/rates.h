/* What follows from a region's counts: IPC, miss ratios, bandwidth and the like. */
#ifndef MT_HPMPROF_RATES_H
#define MT_HPMPROF_RATES_H

#include "hpmprof/catalogue.h"
#include "profile/profile.h"

#include <stdio.h>

/* One region's counts over some ranks. A zeroed struct has none. */
struct mt_counts {
    struct {
        const char *event; /* the first that was added; NULL if none was */
        double value;      /* the mean of the ranks that counted it */
        double seconds;    /* their mean time in the region */
    } of[MT_QUANTITIES];
};

void mt_counts_add(struct mt_counts *counts, const char *event, double value, double seconds);

/* Prints a line for each rate whose inputs were counted. Beside the miss ratios go those that
 * `profile` predicts for the region from its sampled accesses, if it has any. Returns whether
 * anything was printed. */
bool mt_print_rates(FILE *out, const struct mt_counts *counts, const struct mt_profile *profile,
                    mt_text region);

#endif
