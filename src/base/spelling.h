/* Suggestions for mistyped names. */
#ifndef MT_BASE_SPELLING_H
#define MT_BASE_SPELLING_H

#include "base/compiler.h"

/* The name closest to `typed`, ignoring case, or NULL if none is close. */
const char *mt_spelling_closest(const char *typed, const char *const *names, size_t count);

#endif
