#include "base/spelling.h"

#include <string.h>

enum { LONGEST = 63 };

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Levenshtein distance, over the first LONGEST characters. */
static size_t edits(const char *a, const char *b)
{
    size_t row[LONGEST + 1], width = strnlen(b, LONGEST);
    for (size_t j = 0; j <= LONGEST; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (lower(a[i]) != lower(b[j - 1]));
            diagonal = row[j];
            row[j] = MT_MIN(replaced, MT_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

const char *mt_spelling_closest(const char *typed, const char *const *names, size_t count)
{
    const char *closest = NULL;
    size_t fewest = MT_MAX(strlen(typed) / 3, (size_t)2) + 1;
    for (size_t i = 0; i < count; i++) {
        size_t needed = edits(typed, names[i]);
        if (needed < fewest) {
            fewest = needed;
            closest = names[i];
        }
    }
    return closest;
}
