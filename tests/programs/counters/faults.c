/* Page faults are the one event that a program can cause an exact number of, on any machine. Each
 * scenario, named by the first argument, touches a known number of fresh pages in each region. */
#include <memtrace.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank;

__attribute__((noinline)) static void touch(size_t pages)
{
    size_t page = (size_t)getpagesize(), size = pages * page;
    volatile char *bytes = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)bytes, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        bytes[at] = 1; /* tag:touch */
    munmap((void *)bytes, size);
}

static void touch_in(const char *region, size_t pages)
{
    HPM_Start(region);
    touch(pages);
    HPM_Stop(region);
}

static void regions(void)
{
    if (rank == 1)
        touch_in("by rank", 2000);
    HPM_Start("outer");
    touch(1000);
    touch_in("inner", 1000);
    touch_in("inner", 1000);
    HPM_Stop("outer");
    if (rank == 0)
        touch_in("by rank", 1000);
    if (rank == 1)
        HPM_Start("left open");
    touch(1000);
}

static void switches(void)
{
    touch_in("reset", 2000);
    HPM_Reset(" reset  ");
    touch_in("reset", 1000);
    HPM_Disable();
    touch_in("disabled", 4000);
    HPM_Enable();
    touch_in("disabled", 1000);
}

static void pcontrol(void)
{
    touch_in("step", 4000);
    for (int i = 0; i < 2; i++) {
        MPI_Pcontrol(1);
        touch_in("step", 1000);
        MPI_Pcontrol(0);
        touch_in("step", 2000);
    }
}

static void levels(void)
{
    touch(4000);
    for (int i = 0; i < 2; i++) {
        MPI_Pcontrol(21);
        touch(1000);
        MPI_Pcontrol(20);
        touch(2000);
    }
    HPM_Prof_start();
    touch(1000);
    HPM_Prof_stop();
    touch(2000);
}

static pthread_barrier_t released;

static void *work(void *waits)
{
    if (waits)
        pthread_barrier_wait(&released);
    touch_in("team", 1000);
    touch_in("workers", 1000);
    return NULL;
}

/* `older` was created before MPI_Init. */
static void threads(pthread_t older)
{
    HPM_Start("team");
    pthread_barrier_wait(&released);
    for (int round = 0; round < 2; round++) {
        pthread_t newer[2];
        for (int i = 0; i < 2; i++)
            pthread_create(&newer[i], NULL, work, NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(newer[i], NULL);
    }
    pthread_join(older, NULL);
    if (fork() == 0) {
        touch_in("team", 4000);
        _exit(0);
    }
    wait(NULL);
    HPM_Stop("team");
}

int main(int argc, char **argv)
{
    const char *scenario = argv[1];
    if (strcmp(scenario, "serial") == 0) {
        HPM_Init();
        HPM_Prof_init();
        touch_in("first", 1000);
        HPM_Print();
        touch(2000);
        HPM_Prof_write();
        _exit(0); /* the files must be there already */
    }
    pthread_t older;
    int provided, threaded = strcmp(scenario, "threads") == 0;
    pthread_barrier_init(&released, NULL, 2);
    if (threaded)
        pthread_create(&older, NULL, work, &released);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (threaded)
        threads(older);
    else if (strcmp(scenario, "switches") == 0)
        switches();
    else if (strcmp(scenario, "pcontrol") == 0)
        pcontrol();
    else if (strcmp(scenario, "levels") == 0)
        levels();
    else if (strcmp(scenario, "many") == 0)
        touch(25000);
    else
        regions();
    if (strcmp(scenario, "killed") == 0)
        raise(SIGTERM);
    return MPI_Finalize();
}
