/* Heat spreading through a plate, of which each rank holds a band of rows. It has three faults for
 * memtrace to find, and -DREPAIRS=N mends the first N of them. docs/user/tutorial.md tells the
 * story.
 *
 * Usage: heat [STEPS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef REPAIRS
#define REPAIRS 0
#endif

enum { PLATE_ROWS = 2000, COLUMNS = 1500, BLOCK = 512 };
typedef double row[COLUMNS];

__attribute__((noinline)) static void relax(row *restrict next, row *restrict now, int rows)
{
#if REPAIRS < 1
    for (int j = 1; j < COLUMNS - 1; j++)
        for (int i = 1; i <= rows; i++)
#else
    for (int i = 1; i <= rows; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
#endif
            next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
}

__attribute__((noinline)) static void record(FILE *history, const row probe)
{
    for (int j = 0; j < COLUMNS; j++) {
        fwrite(&probe[j], sizeof probe[j], 1, history);
#if REPAIRS < 2
        fflush(history);
#endif
    }
}

/* The last rank takes the rows that are left over. */
static int rows_of(int rank, int size)
{
#if REPAIRS < 3
    int share = PLATE_ROWS / size > BLOCK ? PLATE_ROWS / size / BLOCK * BLOCK : PLATE_ROWS / size;
#else
    int share = PLATE_ROWS / size;
#endif
    return rank < size - 1 ? share : PLATE_ROWS - rank * share;
}

static void exchange_edges(row *band, int rows, int above, int below)
{
    MPI_Sendrecv(band[1], COLUMNS, MPI_DOUBLE, above, 0, band[rows + 1], COLUMNS, MPI_DOUBLE, below,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band[rows], COLUMNS, MPI_DOUBLE, below, 0, band[0], COLUMNS, MPI_DOUBLE, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 500;
    int rows = rows_of(rank, size);

    /* Two copies of the band, each with a row above and below for the neighbours' edges. */
    FILE *history = tmpfile();
    row *band = history ? calloc(2 * (rows + 2), sizeof *band) : NULL;
    if (!band)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < 2 * (rows + 2); i++)
        for (int j = 0; j < COLUMNS; j++)
            band[i][j] = j == 0 ? 100 : 20;

    double start = MPI_Wtime();
    row *now = band, *next = band + rows + 2;
    for (long step = 0; step < steps; step++) {
        exchange_edges(now, rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank < size - 1 ? rank + 1 : MPI_PROC_NULL);
        relax(next, now, rows);
        record(history, next[rows / 2]);
        row *old = now;
        now = next;
        next = old;
    }

    double warmth = 0, total;
    for (int i = 1; i <= rows; i++)
        warmth += now[i][10];
    MPI_Reduce(&warmth, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld steps in %.1f s; %.6f degrees near the hot edge\n", steps, MPI_Wtime() - start,
               total / PLATE_ROWS);
    fclose(history);
    free(band);
    return MPI_Finalize();
}
