/* Prints, for each size given, the nanoseconds of one malloc and free: the median of many rounds.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 200, PAIRS = 20000 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t size = strtoul(argv[i], NULL, 10);
        double rounds[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            double start = now_ns();
            for (int pair = 0; pair < PAIRS; pair++) {
                void *volatile block = malloc(size);
                free(block);
            }
            rounds[round] = (now_ns() - start) / PAIRS;
        }
        qsort(rounds, ROUNDS, sizeof *rounds, ascending);
        printf("%zu bytes: %.1f ns\n", size, rounds[ROUNDS / 2]);
    }
    return 0;
}
