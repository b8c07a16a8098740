/* Two threads sweep an array each, for as many seconds of their own CPU time as the argument says.
 */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { COUNT = 1 << 16 };

static double seconds;

static void *sweep(void *unused)
{
    volatile long *items = calloc(COUNT, sizeof(long));
    struct timespec used;
    do {
        for (int i = 0; i < COUNT; i++)
            items[i] = i;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while ((double)used.tv_sec + 1e-9 * (double)used.tv_nsec < seconds);
    free((void *)items);
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t other;
    seconds = argc > 1 ? atof(argv[1]) : 0;
    if (pthread_create(&other, NULL, sweep, NULL) != 0)
        return 1;
    sweep(NULL);
    return pthread_join(other, NULL);
}
