/* Usage: turns ROUNDS
 * Two threads take turns at two arrays, so that the result does not depend on the scheduler. Each
 * turn overwrites what the other thread wrote in one array, and a word of its own in each line of
 * the other. So every tagged store but the first round's finds its line invalidated. */
#include <stdlib.h>

enum { LINES = 24576, WORDS = 8 };

static volatile _Alignas(64) long handed[LINES][WORDS], striped[LINES][WORDS];

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    /* The exact mode takes a moment to resume in a thread that has started another. */
#pragma omp parallel num_threads(2)
    for (long i = 0; i < 50000000; i++)
        __asm__ volatile("");
#pragma omp parallel for ordered schedule(static, 1) num_threads(2)
    for (long turn = 0; turn < 2 * rounds; turn++) {
#pragma omp ordered
        {
            for (int i = 0; i < LINES; i++)
                handed[i][0] = turn; /* tag:true */
            for (int i = 0; i < LINES; i++)
                striped[i][turn % 2] = turn; /* tag:false */
        }
    }
}
