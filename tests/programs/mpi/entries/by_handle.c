/* A program that is not linked with MPI, and finds every routine with dlsym. Its argument is the
 * library of work.c, which has MPI as a dependency. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_GLOBAL);
    int (*init)(void *, void *) = dlsym(library, "MPI_Init");
    int (*initialized)(int *) = dlsym(library, "MPI_Initialized");
    int (*finalize)(void) = dlsym(library, "MPI_Finalize");
    int flag = 0;
    init(NULL, NULL);
    for (int i = 0; i < 7; i++)
        initialized(&flag);
    return finalize() || !flag;
}
