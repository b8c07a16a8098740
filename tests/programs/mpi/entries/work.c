/* Five barriers, and one broadcast of 12 bytes. With -DPLUGIN it is a library for host.c. */
#include <mpi.h>
#include <stddef.h>

#ifdef START
int START(int *argc, char ***argv);
#else
#define START MPI_Init
#endif

int work(void)
{
    int values[3] = {0}, rank;
    START(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Bcast(values, 3, MPI_INT, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}

#ifndef PLUGIN
int main(void)
{
    return work();
}
#endif
