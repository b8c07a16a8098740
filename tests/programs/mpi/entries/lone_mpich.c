/* Stands in for MPICH where there is none, as under an emulator: one rank, with MPICH's handles,
 * and just the routines that a profiled job needs with MEMTRACE_GATHER=no. With -DUSER it is a
 * program that calls them from C and as Fortran would, and prints what came back. */
#include <stdio.h>

enum { WORLD = 0x44000000, DOUBLE = 0x4c00080b };

int MPI_Init(void *argc, void *argv);
int MPI_Finalize(void);
double MPI_Wtime(void);
void mpi_bcast_(double *data, int *count, int *type, int *root, int *comm, int *error);
/* It has more arguments than fit in registers. */
int MPI_Alltoallv(void *out, int *counts, int *offsets, int type, void *in, int *in_counts,
                  int *in_offsets, int in_type, int comm);

#ifdef USER

int main(void)
{
    double data[3] = {0};
    int count = 3, type = DOUBLE, root = 0, comm = WORLD, error = -1, two = 2, zero = 0;
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 2; i++) {
        mpi_bcast_(data, &count, &type, &root, &comm, &error);
        error |= MPI_Alltoallv(data, &two, &zero, DOUBLE, data, &two, &zero, DOUBLE, WORLD);
    }
    printf("%.1f %.1f %d\n", data[0], MPI_Wtime(), error);
    return MPI_Finalize();
}

#else

typedef int callback(int comm, int key, void *value, void *state);
static callback *at_finalize;

int PMPI_Get_library_version(char *text, int *length)
{
    *length = sprintf(text, "MPICH Version: 0");
    return 0;
}

int PMPI_Initialized(int *flag)
{
    *flag = 1;
    return 0;
}

int PMPI_Query_thread(int *level)
{
    return *level = 0;
}

int PMPI_Comm_rank(int comm, int *rank)
{
    *rank = 0;
    return comm != WORLD;
}

int PMPI_Comm_size(int comm, int *size)
{
    *size = 1;
    return comm != WORLD;
}

int PMPI_Type_size_x(int type, long *size)
{
    *size = type >> 8 & 0xff;
    return 0;
}

/* The last key that memtrace makes in MPI_Init is the one by which it ends. */
int PMPI_Comm_create_keyval(void *copy, callback *delete, int *key, void *state)
{
    (void)copy, (void)state;
    at_finalize = delete;
    return *key = 0;
}

int MPI_Init(void *argc, void *argv)
{
    return argc || argv;
}

int MPI_Finalize(void)
{
    return at_finalize ? at_finalize(0, 0, NULL, NULL) : 0;
}

double MPI_Wtime(void)
{
    return 1.5;
}

void mpi_bcast_(double *data, int *count, int *type, int *root, int *comm, int *error)
{
    *data += *count;
    *error = *type != DOUBLE || *root || *comm != WORLD;
}

int MPI_Alltoallv(void *out, int *counts, int *offsets, int type, void *in, int *in_counts,
                  int *in_offsets, int in_type, int comm)
{
    return out != in || counts != in_counts || offsets != in_offsets || type != in_type ||
           comm != WORLD;
}

#endif
