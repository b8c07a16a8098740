/* What the programs of this folder share. Each is valid, checks itself, and prints the same with
 * and without memtrace. */
#ifndef MT_TESTS_GUEST_CHECK_H
#define MT_TESTS_GUEST_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__func__, __LINE__, #condition))

__attribute__((noreturn)) static inline void fail(const char *function, int line, const char *what)
{
    fprintf(stderr, "check failed in %s, line %d: %s\n", function, line, what);
    _Exit(1);
}

static inline unsigned long relax(unsigned long *cells, int count, int sweeps)
{
    unsigned long carry = 1;
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (int i = 0; i < count; i++)
            carry = cells[i] = (cells[i] + carry + (carry >> 29)) * 2654435761U + 1;
    return carry;
}

#endif
