/* Sweeps one array before MPI_Pcontrol(1) and another after it, and then ends by SIGTERM. */
#include <mpi.h>
#include <signal.h>

enum { COUNT = 50000 };

static volatile long discarded[COUNT], kept[COUNT];

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < COUNT; i++)
        discarded[i] = i;
    MPI_Pcontrol(1);
    for (int i = 0; i < COUNT; i++)
        kept[i] = i;
    MPI_Barrier(MPI_COMM_WORLD);
    return raise(SIGTERM);
}
