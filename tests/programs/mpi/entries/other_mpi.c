/* A stand-in for an MPI whose ABI is none that memtrace knows: no other MPI takes these handles.
 * With -DSTUBS it has no profiling interface, like the stubs of a serial build. With -DUSER this is
 * a program that calls it and then computes, and with -DPLUGIN too, a library for host.c. */
#include <stdio.h>
#include <time.h>

enum { WORLD = 91, INTEGER = 13 };

int MPI_Init(int *argc, char ***argv);
int MPI_Bcast(int *values, int count, int type, int root, int comm);
int MPI_Finalize(void);
/* This is no MPI routine, though Fortran's MPI_Abort may be spelled the same. */
double mpi_abort(double half, int whole);

#if !defined(USER)

int MPI_Init(int *argc, char ***argv)
{
    return argc || argv;
}

int MPI_Bcast(int *values, int count, int type, int root, int comm)
{
    *values = count + type + root + comm;
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}

double mpi_abort(double half, int whole)
{
    return half + whole;
}

#ifndef STUBS
int PMPI_Init(int *argc, char ***argv) __attribute__((alias("MPI_Init")));

int PMPI_Get_library_version(char *text, int *length)
{
    *length = sprintf(text, "Translator 1.0, over MPICH Version: 4.0");
    return 0;
}
#endif

#else

int work(void)
{
    int value = 0;
    MPI_Init(NULL, NULL);
    MPI_Bcast(&value, 1, INTEGER, 0, WORLD);
    printf("got %d and %.1f\n", value, mpi_abort(0.5, 2));
    return MPI_Finalize();
}

#ifndef PLUGIN
static __attribute__((noinline)) void compute(void)
{
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
        for (volatile int i = 0; i < 1000000; i++)
            ;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    compute();
    return work();
}
#endif

#endif
