/* Matches a function across builds. A compiler's clones come and go with edits and options. */
#ifndef MT_TOOLS_DIFF_STEM_H
#define MT_TOOLS_DIFF_STEM_H

#include <stdbool.h>

/* The length of a function's name without the suffix of a clone. */
int mt_stem_length(const char *name);

/* Either name may be NULL, which equals only NULL. */
bool mt_same_stem(const char *a, const char *b);

#endif
