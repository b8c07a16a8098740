/* One fault of each kind that the findings know, and its repair. A tag names the line to blame.
 *
 * Usage: faults KIND faulty|repaired L2_BYTES [ROUNDS] */
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static bool faulty;
static long rounds, cached; /* the doubles that the L2 cache holds, rounded up to a power of two */
static volatile double sink;

static double *new_array(long count)
{
    double *array = calloc((size_t)count, sizeof *array); /* tag:array */
    if (!array)
        abort();
    return array;
}

APART static void walk(volatile double *matrix, long outer, long outer_step, long inner, long step)
{
    for (long i = 0; i < outer; i++)
        for (long j = 0; j < inner; j++)
            matrix[i * outer_step + j * step] += 1; /* tag:stride */
}

static void stride(void)
{
    long columns = 256, rows = 8 * cached / columns;
    double *matrix = new_array(rows * columns);
    for (long round = 0; round < rounds; round++)
        if (faulty)
            walk(matrix, columns, 1, rows, columns);
        else
            walk(matrix, rows, columns, columns, 1);
    free(matrix);
}

APART static void sweep(volatile double *block, long count)
{
    for (long i = 0; i < count; i++)
        block[i] += 1; /* tag:tile */
}

static void tile(void)
{
    long count = 3 * cached / 2, block = faulty ? count : 1024;
    double *array = new_array(count);
    for (long start = 0; start < count; start += block)
        for (long round = 0; round < 8 * rounds; round++)
            sweep(array + start, block);
    free(array);
}

APART static void two_passes(volatile double *array, long count)
{
    for (long i = 0; i < count; i++)
        array[i] += 1; /* tag:fuse */
    for (long i = 0; i < count; i++)
        array[i] *= 0.5; /* tag:fuse */
}

APART static void one_pass(volatile double *array, long count)
{
    for (long i = 0; i < count; i++) {
        array[i] += 1;
        array[i] *= 0.5;
    }
}

static void fuse(void)
{
    long count = 6 * cached;
    double *array = new_array(count);
    for (long round = 0; round < rounds; round++)
        (faulty ? two_passes : one_pass)(array, count);
    free(array);
}

APART static void look_up(const volatile double *table, const int *index, long count)
{
    double sum = 0;
    for (long i = 0; i < count; i++)
        sum += table[index[i]]; /* tag:gather */
    sink = sum;
}

static void gather(void)
{
    long count = 8 * cached;
    double *table = new_array(count);
    int *index = (int *)new_array(count / 2);
    unsigned long random = 1;
    for (long i = 0; i < count; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        index[i] = (int)(faulty ? (long)(random >> 33) % count : i / 2);
    }
    for (long round = 0; round < rounds; round++)
        look_up(table, index, count);
    free(index);
    free(table);
}

static void *count_up(void *counter)
{
    for (long i = 0; i < 150000000 * rounds; i++)
        ++*(volatile long *)counter; /* tag:false-sharing */
    return NULL;
}

static void false_sharing(void)
{
    static _Alignas(128) long counters[32];
    pthread_t other;
    if (pthread_create(&other, NULL, count_up, &counters[faulty ? 1 : 16]) != 0)
        abort();
    count_up(&counters[0]);
    pthread_join(other, NULL);
}

/* The work is measured in CPU time, so that it is the same on any machine. */
static void imbalance(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20 *
                                     (!faulty     ? 6
                                      : rank == 1 ? 11
                                                  : 1);
         clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            ;
    MPI_Barrier(MPI_COMM_WORLD); /* tag:imbalance */
}

/* The rank sends to itself, so that it never waits for a peer to be scheduled. */
static void tiny_messages(void)
{
    enum { VALUES = 200000 };
    static double values[VALUES];
    int each = faulty ? 1 : VALUES;
    for (long round = 0; round < rounds; round++)
        for (double *v = values; v < values + VALUES; v += each)
            MPI_Sendrecv_replace(v, each, MPI_DOUBLE, 0, 0, 0, 0, /* tag:tiny-messages */
                                 MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"stride", stride},
                 {"tile", tile},
                 {"fuse", fuse},
                 {"gather", gather},
                 {"false-sharing", false_sharing},
                 {"imbalance", imbalance},
                 {"tiny-messages", tiny_messages}};
    if (argc < 4)
        return 2;
    faulty = strcmp(argv[2], "faulty") == 0;
    for (cached = 1024; cached * (long)sizeof(double) < strtol(argv[3], NULL, 10);)
        cached *= 2;
    rounds = argc > 4 ? strtol(argv[4], NULL, 10) : 4;
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            kinds[i].run();
    return MPI_Finalize();
}
