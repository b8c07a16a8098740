/* Programs that were built with a sanitizer. */
#ifndef MT_RUNTIME_SESSION_SANITIZERS_H
#define MT_RUNTIME_SESSION_SANITIZERS_H

/* Turns off, in mt_settings, what the program's sanitizer could not bear. Returns the name of the
 * sanitizer if it must have the signals to itself, and otherwise NULL. */
const char *mt_sanitizer_restrict(void);

#endif
