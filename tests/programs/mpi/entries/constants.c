/* Compares each row of src/mpi/abi/constants.def with this MPI's own mpi.h. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

#define IS(number) (intptr_t)(number)
#define AT(symbol) (intptr_t) dlsym(RTLD_DEFAULT, #symbol)
#define IN(symbol) (*(intptr_t *)dlsym(RTLD_DEFAULT, #symbol))

#if defined(MPI_ABI_VERSION) && defined(MPI_H_ABI)
#define OURS(open_mpi, mpich, standard) standard
#elif defined(OPEN_MPI)
#define OURS(open_mpi, mpich, standard) open_mpi
#else
#define OURS(open_mpi, mpich, standard) mpich
#endif

int main(void)
{
#define CONSTANT(type, name, open_mpi, mpich, standard)                                            \
    printf("%s %s\n", (intptr_t)(name) == OURS(open_mpi, mpich, standard) ? "same" : "WRONG",      \
           #name);
#include "../../../../src/mpi/abi/constants.def"
    int initialized;
    return MPI_Initialized(&initialized); /* so that the linker keeps the library */
}
