/* Entry points for Fortran callers that use no interface block: the name in lower case, with and
 * without a trailing underscore. */
#ifndef MT_BASE_FORTRAN_H
#define MT_BASE_FORTRAN_H

#include "base/pages.h"

#include <string.h>

/* Exports `name` and `name_`, which call function(). */
#define MT_FORTRAN(name, function)                                                                 \
    MT_EXPORT void name(void)                                                                      \
    {                                                                                              \
        function();                                                                                \
    }                                                                                              \
    MT_EXPORT void name##_(void) __attribute__((alias(#name)))

/* Calls function(label) with a Fortran string as a C one, without its padding. */
static inline void mt_call_with_label(void (*function)(const char *), const char *label,
                                      size_t length)
{
    char room[256];
    while (length && label[length - 1] == ' ')
        length--;
    char *pages = length < sizeof room ? NULL : mt_pages_get(length + 1);
    char *copy = pages ? pages : room;
    size_t kept = pages ? length : MT_MIN(length, sizeof room - 1);
    memcpy(copy, label, kept);
    copy[kept] = '\0';
    function(copy);
    mt_pages_put(pages, length + 1);
}

/* The same as MT_FORTRAN for function(const char *label). Older compilers pass the hidden length as
 * an int. */
#define MT_FORTRAN_LABELLED(name, function)                                                        \
    MT_EXPORT void name(const char *label, unsigned length)                                        \
    {                                                                                              \
        mt_call_with_label(function, label, length);                                               \
    }                                                                                              \
    MT_EXPORT void name##_(const char *label, unsigned length) __attribute__((alias(#name)))

#endif
