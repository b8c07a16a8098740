/* Takes a known number of page faults on each of its tagged lines. With an argument, it goes on
 * faulting for a while. */
#include <memtrace.h>
#include <mpi.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static size_t page;

static volatile char *fresh_pages(size_t count)
{
    void *pages =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * page, MADV_NOHUGEPAGE);
    return pages;
}

static void *work(void *unused)
{
    volatile char *pages = fresh_pages(70);
    for (size_t i = 0; i < 70; i++)
        pages[i * page] = 1; /* tag:thread */
    return unused;
}

static void fault_again(volatile char *pages, size_t count)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;) {
        madvise((char *)pages, count * page, MADV_DONTNEED);
        for (size_t i = 0; i < 1000 * count; i++)
            pages[i % count * page] = 1;
    }
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    page = (size_t)getpagesize();
    volatile char *pages = fresh_pages(600);
    for (size_t i = 0; i < 100; i++)
        pages[i * page] = 1; /* tag:discarded */
    MPI_Pcontrol(1);
    HPM_Start("inside");
    for (size_t i = 100; i < 300; i++)
        pages[i * page] = 2; /* tag:inside */
    HPM_Stop("inside");
    MPI_Pcontrol(0);
    for (size_t i = 300; i < 350; i++)
        pages[i * page] = 3; /* tag:off */
    MPI_Pcontrol(1);
    for (size_t i = 350; i < 600; i++)
        pages[i * page] = 4; /* tag:outside */
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    if (argc > 1)
        fault_again(pages, 600);
    return MPI_Finalize();
}
