/* bfdprof's sections: functions, source files, and each file's lines. */
#ifndef MT_ANNOTATE_LISTING_H
#define MT_ANNOTATE_LISTING_H

#include "bfdprof/annotate/input.h"

struct mt_listing_options {
    size_t unwind; /* how many inlined calls to step out of; MT_MOST_FRAMES for all */
    bool addresses, sources;
    uint64_t cutoff; /* the lines of a file with no more hits than this are left out */
};

void mt_put_listing(FILE *out, const struct mt_input *input,
                    const struct mt_listing_options *options);

#endif
