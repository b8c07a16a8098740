/* The counter reports, in mpitrace's layouts. */
#ifndef MT_HPMPROF_SUMMARY_H
#define MT_HPMPROF_SUMMARY_H

#include "profile/profile.h"

#include <stdio.h>

struct mt_hpm_summary {
    const struct mt_profile *profile;
    uint64_t group;
    bool all_ranks; /* with a row for each rank */
};

/* For mt_output_text, with a struct mt_hpm_summary. The second takes one rank's own profile. */
void mt_print_job_summary(FILE *out, const void *summary);
void mt_print_process_summary(FILE *out, const void *summary);

#endif
