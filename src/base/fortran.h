/* Entry points for Fortran callers that use no interface block: the name in lower case, with and
 * without a trailing underscore. */
#ifndef MT_BASE_FORTRAN_H
#define MT_BASE_FORTRAN_H

#include "base/compiler.h"

#include <string.h>

/* Exports `name` and `name_`, which call function(). */
#define MT_FORTRAN(name, function)                                                                 \
    MT_EXPORT void name(void)                                                                      \
    {                                                                                              \
        function();                                                                                \
    }                                                                                              \
    MT_EXPORT void name##_(void) __attribute__((alias(#name)))

/* The same for function(const char *label). The label keeps its padding, and is cut to 255 bytes.
 * Older compilers pass the hidden length as an int. */
#define MT_FORTRAN_LABELLED(name, function)                                                        \
    MT_EXPORT void name(const char *label, unsigned length)                                        \
    {                                                                                              \
        char copy[256] = {0};                                                                      \
        memcpy(copy, label, MT_MIN((size_t)length, sizeof copy - 1));                              \
        function(copy);                                                                            \
    }                                                                                              \
    MT_EXPORT void name##_(const char *label, unsigned length) __attribute__((alias(#name)))

#endif
