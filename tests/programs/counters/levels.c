/* Spends 0.3 s of CPU time between MPI_Pcontrol(11) and (10), and as much outside. */
#include <mpi.h>
#include <time.h>

#define SPIN(step)                                                                                 \
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC * 3 / 20;)                      \
        for (int i = 0; i < 1000000; i++)                                                          \
    sink += (step)

static volatile double sink;

__attribute__((noinline)) static void sampled(void)
{
    SPIN(1);
}

__attribute__((noinline)) static void skipped(void)
{
    SPIN(2);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 2; round++) {
        MPI_Pcontrol(11);
        MPI_Barrier(MPI_COMM_WORLD);
        sampled();
        MPI_Pcontrol(10);
        MPI_Barrier(MPI_COMM_WORLD);
        skipped();
    }
    return MPI_Finalize();
}
