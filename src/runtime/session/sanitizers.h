/* Programs that were built with a sanitizer. */
#ifndef MT_RUNTIME_SESSION_SANITIZERS_H
#define MT_RUNTIME_SESSION_SANITIZERS_H

#include <stdbool.h>

/* Whether code that an allocation has reached must call nothing in the C library. A sanitizer
 * allocates while it starts, before its own versions of those functions work; and some never bear
 * our records of blocks. */
bool mt_sanitizer_forbids_calls(void);

/* Turns off, in mt_settings, what the program's sanitizer could not bear. Returns the name of the
 * sanitizer if it must have the signals to itself, and otherwise NULL. */
const char *mt_sanitizer_restrict(void);

#endif
