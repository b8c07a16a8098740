/* The load waits for memory, and the instruction after it belongs to the `for`. */
#include "spin.h"

#include <stdlib.h>

enum { SIZE = 1 << 22 };

__attribute__((noinline)) static long chase(const long *table, long count)
{
    long at = 0;
    for (long i = 0; i < count; i++) /* tag:loop */
        at = table[at];              /* tag:load */
    return at;
}

int main(int argc, char **argv)
{
    (void)argv;
    long *table = malloc(SIZE * sizeof *table), end = 0;
    for (long i = 0; i < SIZE; i++)
        table[i] = (i + 1000003) % SIZE;
    for (int i = 0; i < 3; i++)
        FOR_A_WHILE end += chase(table, 100000L * argc + end % 2);
    free(table);
    return end < 0;
}
