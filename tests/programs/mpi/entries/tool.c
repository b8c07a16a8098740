/* Another PMPI tool, which counts barriers and prints their number in MPI_Finalize. With
 * -DBY_LOOKUP it finds the next definitions with dlsym. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef BY_LOOKUP
#define NEXT(name) ((__typeof__(MPI_##name) *)dlsym(RTLD_NEXT, "MPI_" #name))
#else
#define NEXT(name) PMPI_##name
#endif

static int barriers;

int MPI_Init(int *argc, char ***argv)
{
    return NEXT(Init)(argc, argv);
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
#ifndef BY_LOOKUP
    int size;
    PMPI_Comm_size(comm, &size); /* the tool's own call, and not the program's */
#endif
    return NEXT(Barrier)(comm);
}

int MPI_Finalize(void)
{
    printf("the tool saw %d\n", barriers);
    return NEXT(Finalize)();
}
