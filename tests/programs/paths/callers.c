/* One kernel, reached in several ways that each take a known share of the CPU time; and a wait in
 * MPI. Every caller does something after its call, so that none becomes a jump. */
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#define SEPARATE __attribute__((noinline))

static volatile long sink;

SEPARATE void kernel(double seconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (int i = 0; i < 200000; i++)
            sink++;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec) <
             seconds);
}

SEPARATE void heavy(void)
{
    kernel(0.6);
    sink++;
}

SEPARATE void light(void)
{
    kernel(0.2);
    sink++;
}

SEPARATE void *worker(void *result)
{
    kernel(0.2);
    return result;
}

SEPARATE void coroutine(void)
{
    kernel(0.2);
    sink++;
}

SEPARATE void deep(int levels)
{
    if (levels)
        deep(levels - 1);
    else
        kernel(0.2);
    sink++;
}

SEPARATE void poll_mpi(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;)
        for (int i = 0, flag; i < 2000; i++)
            MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
}

static void run_coroutine(void)
{
    static char stack[1 << 16];
    ucontext_t outside, inside;
    getcontext(&inside);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, coroutine, 0);
    swapcontext(&outside, &inside);
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t thread;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        abort();
    heavy();
    light();
    run_coroutine();
    deep(300);
    poll_mpi();
    return MPI_Finalize();
}
