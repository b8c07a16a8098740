/* The sections on sampling and locality that reuse_profile.J and `memtrace report` share. */
#ifndef MT_OUTPUT_TEXT_LOCALITY_TEXT_H
#define MT_OUTPUT_TEXT_LOCALITY_TEXT_H

#include "model/cache/caches.h"
#include "output/text/grid.h"

/* What profiling is estimated to have added to the ranks' CPU time, as a fraction. */
struct mt_overhead {
    double mean, most;
    double running; /* the mean without the start and the end of the session */
};
struct mt_overhead mt_profile_overhead(const struct mt_profile *profile);

/* The sources that the ranks really used, with their windows and their overhead. */
void mt_print_sampling(FILE *stream, const struct mt_profile *profile);
void mt_print_notes(FILE *stream, const struct mt_profile *profile);

void mt_print_miss_ratios(FILE *stream, const struct mt_locality *locality,
                          const struct mt_caches *caches);
/* Stores, patterns, spatial and temporal reuse, and the used share of fetched lines. */
void mt_print_access_kinds(FILE *stream, const struct mt_locality *locality);
void mt_print_reuse_histogram(FILE *stream, const struct mt_locality *locality);
void mt_print_time_histogram(FILE *stream, const struct mt_locality *locality);

/* The columns that give a locality in a table: accesses, miss ratios and the used share. They are
 * empty, and so not printed, if `sampled` is false. */
void mt_locality_titles(struct mt_grid *grid, const struct mt_caches *caches);
void mt_locality_cells(struct mt_grid *grid, const struct mt_locality *locality,
                       const struct mt_caches *caches, bool sampled);
extern const char MT_LOCALITY_LEGEND[];

#endif
