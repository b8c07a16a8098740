#include "mpi/abi/types.h"

struct mt_mpi_abi mt_mpi_abi;

#define CONSTANT(type, name, open_mpi, mpich, standard) type name;
#include "mpi/abi/constants.def"

int mt_mpi_copy_no_attribute(MPI_Comm comm, int key, void *state, void *value, void *copy,
                             int *copied)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    *copied = 0;
    return MPI_SUCCESS;
}
