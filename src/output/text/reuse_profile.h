/* The text of reuse_profile.J. */
#ifndef MT_OUTPUT_TEXT_REUSE_PROFILE_H
#define MT_OUTPUT_TEXT_REUSE_PROFILE_H

#include "profile/profile.h"

#include <stdio.h>

/* Names the function at a place. The name need only last until the next call. Calls come module by
 * module, so one symbol table at a time is enough. */
struct mt_namer {
    const char *(*name)(void *state, mt_text module, uint64_t offset);
    void *state;
};

void mt_print_reuse_profile(FILE *stream, const struct mt_profile *profile,
                            const struct mt_namer *namer);

#endif
