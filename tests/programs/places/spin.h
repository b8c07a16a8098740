/* Work for the tests of places. The CPU time is fixed, so a busy machine changes nothing. */
#include <time.h>

/* Repeats the statement that follows for 0.1 s of the process's CPU time. */
#define FOR_A_WHILE for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;)

/* A chain of dependent divisions, all on the line that uses the macro. */
#define DIVIDE(x)                                                                                  \
    for (int i = 0; i < 100000; i++)                                                               \
    (x) = 1 / ((x) + 2)
