/* Two threads and the main one each sweep an array of their own in a function of their own, while
 * collection is on; another function runs only while it is off. Usage: switches SECONDS */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { WORDS = 49152 };
static double seconds;

static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#define SWEEPER(name)                                                                              \
    __attribute__((noinline)) static void *name(void *unused)                                      \
    {                                                                                              \
        static volatile long words[WORDS];                                                         \
        for (double end = thread_seconds() + seconds; thread_seconds() < end;)                     \
            for (int i = 0; i < 4 * WORDS; i++)                                                    \
                words[i % WORDS] = i;                                                              \
        return unused;                                                                             \
    }
SWEEPER(discarded)
SWEEPER(while_off)
SWEEPER(main_thread)
SWEEPER(early_thread)
SWEEPER(late_thread)

static pthread_barrier_t go;

static void *wait_then_sweep(void *unused)
{
    pthread_barrier_wait(&go);
    return early_thread(unused);
}

int main(int argc, char **argv)
{
    pthread_t early, late;
    int provided;
    seconds = strtod(argv[1], NULL);
    pthread_barrier_init(&go, NULL, 2);
    pthread_create(&early, NULL, wait_then_sweep, NULL);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    discarded(NULL);
    MPI_Pcontrol(1);
    pthread_barrier_wait(&go);
    pthread_create(&late, NULL, late_thread, NULL);
    pthread_join(early, NULL);
    pthread_join(late, NULL);
    MPI_Pcontrol(0);
    while_off(NULL);
    MPI_Pcontrol(1);
    main_thread(NULL);
    return MPI_Finalize();
}
