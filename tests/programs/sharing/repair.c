/* Usage: repair false|true ROUNDS [repaired]
 * Two threads count, and then compute for about as long. With `false` they count in neighbouring
 * words, and with `true` in one word. The repair gives each a cache line of its own. It prints its
 * elapsed seconds, to compare with the gain that the finding predicts. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UPDATES = 400000, TABLE = 512, PASSES = 16000 };

static _Alignas(128) long counts[32];

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    long rounds = strtol(argv[2], NULL, 10), apart = argc > 3 ? 16 : strcmp(argv[1], "false") == 0;
    double start = omp_get_wtime();
#pragma omp parallel num_threads(2)
    for (long round = 0; round < rounds; round++) {
        long *count = &counts[omp_get_thread_num() * apart];
        volatile long table[TABLE] = {0};
        for (int i = 0; i < UPDATES; i++)
            __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); /* tag:count */
        for (int pass = 0; pass < PASSES; pass++)
            for (int i = 0; i < TABLE; i++)
                table[i] += i;
#pragma omp barrier
    }
    printf("%.3f\n", omp_get_wtime() - start);
}
