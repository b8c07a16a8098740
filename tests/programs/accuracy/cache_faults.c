/* Loops with conflict misses or TLB misses, and their repairs.
 * Usage: cache_faults rows|arrays|pages faulty|repaired SECONDS */
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#define APART __attribute__((noinline))

enum { PAGE = 4096, LINE = 64, ROWS = 40, COLUMNS = 32, NODES = 12000 };

static volatile long sink;
static long first[8 * PAGE], second[8 * PAGE];

APART static void add_columns(const volatile long *table, long row_length)
{
    long sum = 0;
    for (long column = 0; column < COLUMNS; column++)
        for (long row = 0; row < ROWS; row++)
            sum += table[row * row_length + column];
    sink = sum;
}

/* Neither array has more rows than a set has ways, but the two together do. */
APART static void add_arrays(const volatile long *left, const volatile long *right)
{
    long sum = 0;
    for (long column = 0; column < COLUMNS; column++)
        for (long row = 0; row < 7; row++)
            sum += left[row * PAGE + column] + right[row * PAGE + column];
    sink = sum;
}

APART static void follow(void **node)
{
    for (long step = 0; step < NODES; step++)
        node = *node;
    sink = node != NULL;
}

static void *make_list(long node_bytes)
{
    char *pool = calloc(NODES, (size_t)node_bytes);
    static long order[NODES];
    uint64_t random = 1;
    for (long i = 0; i < NODES; i++) {
        random = random * 6364136223846793005U + 1;
        long other = (long)(random >> 33) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (long i = 0; pool && i < NODES; i++)
        *(void **)(pool + order[i] * node_bytes) = pool + order[(i + 1) % NODES] * node_bytes;
    return pool;
}

static long *page_start(long *array)
{
    return array + -(size_t)array % PAGE / sizeof *array;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (argc != 4)
        return 2;
    long padding = strcmp(argv[2], "faulty") == 0 ? 0 : LINE / sizeof(long);
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    long *table = calloc(ROWS, PAGE + LINE);
    void *list = argv[1][0] == 'p' ? make_list(padding ? 16 : PAGE + LINE) : NULL;
    for (double end = (double)clock() + strtod(argv[3], NULL) * CLOCKS_PER_SEC;
         (double)clock() < end;)
        for (int round = 0; round < 50; round++)
            if (list)
                follow(list);
            else if (argv[1][0] == 'r')
                add_columns(table, PAGE / (long)sizeof(long) + padding);
            else
                add_arrays(page_start(first), page_start(second) + 2 * padding);
    free(table);
    free(list);
    return MPI_Finalize();
}
