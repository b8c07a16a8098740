/* A region inside another, which ranks enter for different times, and one that is left open. */
#include <memtrace.h>
#include <mpi.h>
#include <unistd.h>

enum { COUNT = 1 << 19 };
static volatile double values[COUNT];

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    HPM_Start("outer");
    usleep(rank ? 300000 : 100000);
    for (int pass = 0; pass < 4; pass++) {
        HPM_Start("sweep");
        for (int i = 0; i < COUNT; i++)
            values[i] = 1;
        HPM_Stop("sweep");
    }
    HPM_Stop("outer");
    if (rank == 1)
        HPM_Start("left open");
    return MPI_Finalize();
}
