/* One array from each source of memory, each swept a different number of times. A tag names the
 * line that its object must be known by. */
#include <mpi.h>
#include <stdlib.h>
#include <sys/mman.h>

#define OWN_FRAME __attribute__((noinline, noclone))
enum { COUNT = 4096, BYTES = COUNT * sizeof(long) };

static long in_data[COUNT];

static OWN_FRAME void sweep(volatile long *items, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (int i = 0; i < COUNT; i++)
            items[i] = i;
}

static OWN_FRAME void *checked_malloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

int main(int argc, char **argv)
{
    long *early = malloc(BYTES); /* early */
    MPI_Init(&argc, &argv);
    long on_stack[COUNT], *from_mpi, *aligned = NULL, *small = malloc(sizeof(long));
    long *first = checked_malloc(BYTES);  /* wrapped_first */
    long *second = checked_malloc(BYTES); /* wrapped_second */
    long *grown = realloc(small, BYTES);  /* grown */
    int protection = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
    long *mapped = mmap(NULL, BYTES, protection, flags, -1, 0); /* mapped */
    MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &from_mpi);             /* from_mpi */
    if (posix_memalign((void **)&aligned, 256, BYTES) != 0)     /* aligned */
        abort();
    long *arrays[] = {early, first, second, grown, mapped, from_mpi, aligned, in_data, on_stack};
    for (int i = 0; i < 9; i++)
        sweep(arrays[i], i + 1);

    free(first);
    long *recycled = malloc(BYTES); /* recycled */
    sweep(recycled, 10);
    MPI_Free_mem(from_mpi);
    munmap(mapped, BYTES);
    free(recycled);
    free(aligned);
    free(grown);
    free(second);
    free(early);
    return MPI_Finalize();
}
