/* Heat spreading through a plate, of which each rank holds a band of rows. It has one fault for
 * memtrace to find; -DREPAIRED mends it. docs/user/tutorial.md tells the story.
 *
 * Usage: heat [STEPS] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1000, COLUMNS = 1024 };
typedef double row[COLUMNS];

__attribute__((noinline)) static void relax(row *restrict next, row *restrict now)
{
#ifndef REPAIRED
    for (int j = 1; j < COLUMNS - 1; j++)
        for (int i = 1; i <= ROWS; i++)
            next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
#else
    for (int i = 1; i <= ROWS; i++)
        for (int j = 1; j < COLUMNS - 1; j++)
            next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
#endif
}

static void exchange_edges(row *plate, int above, int below)
{
    MPI_Sendrecv(plate[1], COLUMNS, MPI_DOUBLE, above, 0, plate[ROWS + 1], COLUMNS, MPI_DOUBLE,
                 below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(plate[ROWS], COLUMNS, MPI_DOUBLE, below, 0, plate[0], COLUMNS, MPI_DOUBLE, above,
                 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 500;

    /* Two copies of the band, each with a row above and below for the neighbours' edges. */
    row *plate = malloc(2 * (ROWS + 2) * sizeof *plate);
    if (!plate)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    for (int i = 0; i < 2 * (ROWS + 2); i++)
        for (int j = 0; j < COLUMNS; j++)
            plate[i][j] = j == 0 ? 100 : 20;

    double start = MPI_Wtime();
    row *now = plate, *next = plate + ROWS + 2;
    for (long step = 0; step < steps; step++) {
        exchange_edges(now, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank < size - 1 ? rank + 1 : MPI_PROC_NULL);
        relax(next, now);
        row *old = now;
        now = next;
        next = old;
    }

    double warmth = now[ROWS / 2][10], mean;
    MPI_Reduce(&warmth, &mean, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld steps in %.1f s; %.6f degrees near the hot edge\n", steps, MPI_Wtime() - start,
               mean / size);
    free(plate);
    return MPI_Finalize();
}
