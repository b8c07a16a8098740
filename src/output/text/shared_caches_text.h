/* The section on shared caches that reuse_profile.J and `memtrace report` share. */
#ifndef MT_OUTPUT_TEXT_SHARED_CACHES_TEXT_H
#define MT_OUTPUT_TEXT_SHARED_CACHES_TEXT_H

#include "profile/profile.h"

#include <stdio.h>

/* Whether there is anything to print. */
bool mt_has_shared_caches(const struct mt_profile *profile);
void mt_print_shared_caches(FILE *stream, const struct mt_profile *profile);

#endif
