/* The entries of a list that a user typed, between commas or white space. Signal-safe. */
#ifndef MT_BASE_WORDS_H
#define MT_BASE_WORDS_H

#include "base/compiler.h"

#include <string.h>

/* Copies the next entry to `word`, cut to fit, and moves `list` past it. False at the end of the
 * list, which may be NULL. */
static inline bool mt_next_word(const char **list, char *word, size_t size)
{
    static const char separators[] = ", \t\r\n";
    const char *start = *list ? *list + strspn(*list, separators) : "";
    size_t length = strcspn(start, separators), kept = MT_MIN(length, size - 1);
    memcpy(word, start, kept);
    word[kept] = '\0';
    *list = start + length;
    return length > 0;
}

#endif
