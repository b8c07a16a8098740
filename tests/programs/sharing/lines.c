/* Usage: lines THREADS SECONDS
 * Threads update their own words of one line, one common word, and padded words, and read a table
 * that the main thread wrote. The tags name the lines. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 8, UPDATES = 500000, TABLE = 512 };

static volatile _Alignas(128) long packed[16], common[16], padded[MOST_THREADS][16], table[TABLE];
static pthread_barrier_t barrier;
static double seconds;
static bool done;

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static void *work(void *argument)
{
    size_t me = (size_t)argument;
    while (!done) {
        for (int i = 0; i < UPDATES; i++)
            packed[me]++; /* tag:false */
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < UPDATES / 4; i++)
            __atomic_fetch_add(&common[0], 1, __ATOMIC_RELAXED); /* tag:true */
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < UPDATES; i++)
            padded[me][0] += table[i % TABLE]; /* tag:private */
        if (me == 0)
            done = cpu_seconds() > seconds;
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_THREADS];
    size_t count = argc == 3 ? strtoul(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    seconds = strtod(argv[2], NULL);
    for (int i = 0; i < TABLE; i++)
        table[i] = 1;
    pthread_barrier_init(&barrier, NULL, count);
    for (size_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    puts(packed[count - 1] == padded[0][0] && 4 * common[0] == packed[0] * (long)count ? "right"
                                                                                       : "wrong");
}
