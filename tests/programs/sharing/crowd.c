/* Usage: crowd KIB
 * Every rank sweeps an array of its own, of this size. */
#include <mpi.h>
#include <stdlib.h>

enum { SWEEPS = 4, LINE = 64 };

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    size_t bytes = argc > 1 ? strtoul(argv[1], NULL, 10) * 1024 : LINE;
    char *array = malloc(bytes);
    for (int sweep = 0; array && sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < bytes; i += LINE)
            ((volatile char *)array)[i] = 1;
    free(array);
    return MPI_Finalize();
}
