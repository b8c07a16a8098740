/* Reads 2 MiB of doubles 4 times: 1,048,576 accesses, of which one in 8 starts a cache line. */
#include <time.h>

static volatile double array[1 << 18];

int main(void)
{
    double sum = 0;
    while (clock() < CLOCKS_PER_SEC / 20) /* tracing begins at a tick of the timer */
        for (volatile int i = 0; i < 10000; i++)
            ;
    for (int i = 0; i < 1 << 20; i++)
        sum += array[i % (1 << 18)]; /* tag:sweep */
    return sum != 0;
}
