/* Usage: heap SCENE
 * Heaps whose contents are known. A tag names the line that a block must be known by. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fenv.h>
#include <glob.h>
#include <mpi.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline, noclone))
enum { MIB = 1 << 20, COUNT = 4096, BYTES = COUNT * sizeof(long), NODE_BYTES = 96 };
enum { READ_WRITE = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static void *volatile kept;
static int rank;

static OWN_FRAME void sweep(volatile long *items, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (int i = 0; i < COUNT; i++)
            items[i] = i;
}

/* Rank 1 peaks at 16 + 24 + 8 + 4 + 2 MiB. Rank 0 has more at one line, but less in all. */
static void peak(void)
{
    for (int i = 0; i < 20; i++)
        free(kept = malloc(12 * MIB));                  /* passing */
    void *array = kept = malloc((20 - 4 * rank) * MIB); /* array */
    for (long i = 0; rank == 1 && i < 24 * MIB / NODE_BYTES; i++)
        kept = malloc(NODE_BYTES); /* nodes */
    feclearexcept(FE_ALL_EXCEPT);
    for (long i = 0; i < 3000000; i++)
        free(kept = malloc(40)); /* churn */
    if (fetestexcept(FE_ALL_EXCEPT))
        abort();
    void *mapped = mmap(NULL, 8 * MIB, READ_WRITE, ANONYMOUS, -1, 0), *from_mpi; /* mapped */
    kept = mmap(NULL, 1024L * MIB, PROT_NONE, ANONYMOUS, -1, 0);                 /* reserved */
    MPI_Alloc_mem(4 * MIB, MPI_INFO_NULL, &from_mpi);                            /* from_mpi */
    free(kept = malloc(2 * MIB));                                                /* scratch */
    MPI_Free_mem(from_mpi);
    munmap(mapped, 8 * MIB);
    free(array);
}

/* Each call that should give memory up fails, and leaves it as it was. */
static void failures(void)
{
    volatile size_t too_much = SIZE_MAX / 4;
    long *block = malloc(BYTES);                                   /* not_reallocated */
    long *pages = mmap(NULL, BYTES, READ_WRITE, ANONYMOUS, -1, 0); /* not_remapped */
    if (realloc(kept = block, too_much) || mremap(pages, BYTES, too_much, 0) != MAP_FAILED ||
        munmap(pages + 1, BYTES) == 0 ||
        mmap(pages, BYTES, READ_WRITE, MAP_FIXED | MAP_PRIVATE, -1, 0) != MAP_FAILED)
        abort();
    sweep(kept, 2);
    sweep(pages, 3);
}

static void shared_memory(void)
{
    MPI_Win window;
    long *part;
    int segment = shmget(IPC_PRIVATE, BYTES, 0600);
    long *attached = shmat(segment, NULL, 0); /* segment */
    shmctl(segment, IPC_RMID, NULL);
    sweep(attached, 2);
    shmdt(attached);
    MPI_Win_allocate_shared(MIB, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &part, &window); /* window */
    sweep(part, 3);
    MPI_Win_free(&window);
}

static OWN_FRAME void set_up(long **vector)
{
    *vector = malloc(BYTES); /* vector */
}

static OWN_FRAME void use_temporary(void)
{
    long *temporary = malloc(BYTES); /* temporary */
    sweep(temporary, 2);
    free(temporary);
}

static void callers(void)
{
    long *x, *y;
    set_up(&x); /* x */
    set_up(&y); /* y */
    sweep(x, 1);
    sweep(y, 2);
    use_temporary();
    use_temporary();
    use_temporary();
}

/* Rows of a sparse matrix: three small blocks each, side by side, of which two are read. */
static void rows(void)
{
    enum { ROWS = 20000, LENGTH = 27 };
    static volatile long *values[ROWS], *unused[ROWS];
    static volatile int *columns[ROWS];
    for (int row = 0; row < ROWS; row++) {
        values[row] = malloc(LENGTH * sizeof(long)); /* values */
        columns[row] = malloc(LENGTH * sizeof(int)); /* columns */
        unused[row] = malloc(LENGTH * sizeof(long)); /* unused */
    }
    kept = (void *)unused;
    for (int pass = 0; pass < 4; pass++)
        for (int row = 0; row < ROWS; row++)
            for (int i = 0; i < LENGTH; i++)
                values[row][i] = columns[row][i] = i;
}

/* Grows, and is killed as by the kernel once a part has been saved. */
static void killed(void)
{
    kept = malloc(200 * MIB); /* growth */
    glob_t found;
    for (int tries = 0; tries < 3000 && glob("memtrace.*.part", 0, NULL, &found) != 0; tries++)
        usleep(10000);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"peak", peak},       {"failures", failures}, {"shared_memory", shared_memory},
                  {"callers", callers}, {"rows", rows},         {"killed", killed}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int a = 1; a < argc; a++)
        for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
            if (strcmp(argv[a], scenes[i].name) == 0)
                scenes[i].play();
    return MPI_Finalize();
}
