/* Ways to spend time. Usage: scenes SCENE [SECONDS]. Scenes that compute stop by their own CPU
 * clock, so they do the same work on a busy machine. `tag:` marks the lines that the tests name. */
#define _GNU_SOURCE 1
#include <memtrace.h>
#include <mpi.h>

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define SPIN(steps) for (volatile long left = (steps); left > 0; left = left - 1)
#define FOR_CPU_SECONDS(s) for (double until = cpu_seconds() + (s); cpu_seconds() < until;)

static double seconds = 0.6;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

APART static void before(void)
{
    FOR_CPU_SECONDS(seconds) SPIN(100000); /* tag:before */
}

APART static void after(void)
{
    FOR_CPU_SECONDS(seconds) SPIN(100001);
}

APART static void nap(void)
{
    for (int i = 0; i < seconds / 0.02; i++)
        if (usleep(20000) != 0) /* tag:nap */
            exit(3);
}

APART static void small_writes(void)
{
    FILE *log = tmpfile();
    FOR_CPU_SECONDS(seconds)
    for (long i = 0; i < 1000; i++)
        if (fwrite(&i, sizeof i, 1, log) != 1 || fflush(log) != 0) /* tag:flush */
            exit(3);
    fclose(log);
}

APART static void fresh_pages(void)
{
    enum { BYTES = 40 << 20 };
    FOR_CPU_SECONDS(2 * seconds)
    {
        char *volatile scratch = malloc(BYTES); /* tag:allocate */
        memset(scratch, 1, BYTES);              /* tag:touch */
        free(scratch);
    }
}

/* Its faults are all first touches, which no change of the allocator avoids. */
APART static void growth(void)
{
    enum { BYTES = 8 << 20, BLOCKS = 48 };
    for (int i = 0; i < BLOCKS; i++) {
        char *volatile block = malloc(BYTES);
        memset(block, 1, BYTES);
    }
}

static void phases(void)
{
    HPM_Start("all");
    HPM_Start("before");
    before();
    HPM_Stop("before");
    HPM_Start("nap");
    nap();
    HPM_Stop("nap");
    after();
    HPM_Stop("all");
}

static void serial_section(void)
{
#pragma omp parallel num_threads(2)
    after();
    before();
}

static pthread_barrier_t barrier;

static void *work_then_wait(void *unused)
{
    after();
    pthread_barrier_wait(&barrier);
    return unused;
}

static void uneven_threads(void)
{
    pthread_t other;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&other, NULL, work_then_wait, NULL);
    after();
    before();
    pthread_barrier_wait(&barrier);
    pthread_join(other, NULL);
}

static void on_a_thread(void (*scene)(void))
{
    pthread_t other;
    pthread_create(&other, NULL, (void *(*)(void *))(void *)scene, NULL);
    pthread_join(other, NULL);
}

static void joined_worker(void)
{
    on_a_thread(before);
}

static void joined_sleeper(void)
{
    on_a_thread(nap);
}

static void one_cpu(void)
{
    cpu_set_t one;
    pthread_t other;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    pthread_create(&other, NULL, (void *(*)(void *))(void *)after, NULL);
    before();
    pthread_join(other, NULL);
}

APART static void short_task(void)
{
    SPIN(50000);
}

static void short_threads(void)
{
    for (clock_t until = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < until;)
        on_a_thread(short_task);
}

static void closed_descriptors(void)
{
    for (int fd = 3; fd < 8192; fd++)
        close(fd);
    before();
    for (int fd = 3; fd < 8192; fd++)
        close(fd);
    after();
    nap();
}

/* It blocks every signal behind the C library's back. */
static void deaf(void)
{
    unsigned long all = ~0UL;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
    before();
}

static void deaf_thread(void)
{
    on_a_thread(deaf);
}

static void terminated(void)
{
    before();
    nap();
    raise(SIGTERM);
}

#define SCENE(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }
static const struct {
    const char *name;
    void (*run)(void);
} scenes[] = {SCENE(nap),
              SCENE(small_writes),
              SCENE(fresh_pages),
              SCENE(growth),
              SCENE(phases),
              SCENE(serial_section),
              SCENE(uneven_threads),
              SCENE(joined_worker),
              SCENE(joined_sleeper),
              SCENE(one_cpu),
              SCENE(short_threads),
              SCENE(closed_descriptors),
              SCENE(deaf_thread),
              SCENE(terminated)};

int main(int argc, char **argv)
{
    bool uses_mpi = !getenv("WITHOUT_MPI");
    int provided;
    seconds = argc > 2 ? strtod(argv[2], NULL) : seconds;
    if (uses_mpi)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    return uses_mpi ? MPI_Finalize() : 0;
}
