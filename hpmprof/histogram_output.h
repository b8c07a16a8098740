/* From a rank's samples to its hpm_histogram or vmon.out. */
#ifndef MT_HPMPROF_HISTOGRAM_OUTPUT_H
#define MT_HPMPROF_HISTOGRAM_OUTPUT_H

#include "hpmprof/histogram_file.h"
#include "runtime/session/loadmap.h"

struct mt_hits {
    struct mt_table places; /* of struct mt_histogram_bin, keyed by mt_place */
    uint64_t unplaced;      /* those that found the table full */
    const char *event;
    uint64_t threshold;
};

/* A place in the executable. Signal-safe. */
mt_place mt_program_place(void);

void mt_write_histogram(const struct mt_hits *hits, enum mt_histogram_format format);

#endif
