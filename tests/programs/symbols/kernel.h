/* Code that is inlined from a header. */
#include <time.h>

static volatile double sink;

static inline __attribute__((always_inline)) void inlined(void)
{
    for (int i = 0; i < 1000000; i++)
        sink = sink * 0.5 + 1; /* tag:inlined */
}

/* Repeats a statement for 0.2 s of CPU time, which is 10 to 20 samples. */
#define FOR_A_WHILE for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
