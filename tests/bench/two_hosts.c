/* A ring of messages; then a few barriers on MPI_COMM_SELF, each just after a reading of the
 * real-time clock, which the hosts of two_hosts.sh share. Prints "RANK MICROSECONDS" for each. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 200, MARKS = 20, CELLS = 1 << 16 };

int main(int argc, char **argv)
{
    static double cells[CELLS];
    struct timespec marks[MARKS];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 1; i < CELLS; i++)
            cells[i] = cells[i - 1] / 2 + round;
        MPI_Sendrecv_replace(cells, 1000, MPI_DOUBLE, (rank + 1) % size, 0,
                             (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < MARKS; i++) {
        clock_gettime(CLOCK_REALTIME, &marks[i]);
        MPI_Barrier(MPI_COMM_SELF);
    }
    for (int i = 0; i < MARKS; i++)
        printf("%d %ld\n", rank, marks[i].tv_sec * 1000000 + marks[i].tv_nsec / 1000);
    return MPI_Finalize();
}
