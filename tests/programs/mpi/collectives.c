/* Collectives, with junk wherever the standard ignores an argument. 3 ranks. */
#include "expect.h"

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#else
#define PERSISTENT(name) MPI_##name##_init
#endif
#define CALL_EXPANDED(...) CALL(__VA_ARGS__)

#define D MPI_DOUBLE
#define NONE MPI_DATATYPE_NULL
enum { JUNK = 123456789 };

static const int counts[] = {1, 2, 3}, places[] = {0, 10, 20, 30}, twos[] = {2, 2, 2};

static void rooted(void)
{
    int own = counts[rank];
    CALL(40, MPI_Bcast, in, 5, D, 1, WORLD);
    CALL(32, MPI_Reduce, rank == 1 ? MPI_IN_PLACE : out, rank == 1 ? in : NULL, 4, D, MPI_SUM, 1,
         WORLD);
    if (rank == 1) {
        CALL(16, MPI_Gather, MPI_IN_PLACE, JUNK, NONE, in, 2, D, 1, WORLD);
        CALL(16, MPI_Gatherv, MPI_IN_PLACE, JUNK, NONE, in, counts, places, D, 1, WORLD);
        CALL(24, MPI_Scatter, out, 3, D, MPI_IN_PLACE, JUNK, NONE, 1, WORLD);
        CALL(16, MPI_Scatterv, out, counts, places, D, MPI_IN_PLACE, JUNK, NONE, 1, WORLD);
    } else {
        CALL(16, MPI_Gather, out, 2, D, NULL, JUNK, NONE, 1, WORLD);
        CALL(8 * own, MPI_Gatherv, out, own, D, NULL, NULL, NULL, NONE, 1, WORLD);
        CALL(24, MPI_Scatter, NULL, JUNK, NONE, in, 3, D, 1, WORLD);
        CALL(8 * own, MPI_Scatterv, NULL, NULL, NULL, NONE, in, own, D, 1, WORLD);
    }
}

static void all_to_all(void)
{
    int own = counts[rank], owns[] = {own, own, own}, bytes[] = {0, 80, 160};
    MPI_Datatype types[] = {D, MPI_INT, MPI_CHAR}, type = types[rank], mine[] = {type, type, type};
    MPI_Datatype doubles[] = {D, D, D};
    MPI_Request request;
    CALL(24, MPI_Allreduce, MPI_IN_PLACE, in, 3, D, MPI_SUM, WORLD);
    CALL(8, MPI_Scan, out, in, 1, D, MPI_SUM, WORLD);
    CALL(16, MPI_Exscan, out, in, 2, D, MPI_SUM, WORLD);
    CALL(48, MPI_Reduce_scatter, out, in, counts, D, MPI_SUM, WORLD);
    CALL(16, MPI_Reduce_scatter_block, out, in, 2, D, MPI_SUM, WORLD);
    CALL(16, MPI_Allgather, MPI_IN_PLACE, JUNK, NONE, in, 2, D, WORLD);
    CALL(8 * own, MPI_Allgatherv, MPI_IN_PLACE, JUNK, NONE, in, counts, places, D, WORLD);
    CALL(8 * own, MPI_Allgatherv, out, own, D, in, counts, places, D, WORLD);
    CALL(32, MPI_Alltoall, MPI_IN_PLACE, JUNK, NONE, in, 4, D, WORLD);
    CALL(48 / 3, MPI_Alltoallv, out, counts, places, D, in, owns, places, D, WORLD);
    CALL(16, MPI_Alltoallv, MPI_IN_PLACE, NULL, NULL, NONE, in, twos, places, D, WORLD);
    CALL((8 + 8 + 3) / 3, MPI_Alltoallw, out, counts, bytes, types, in, owns, bytes, mine, WORLD);
    CALL(16, MPI_Alltoallw, MPI_IN_PLACE, NULL, NULL, NULL, in, twos, bytes, doubles, WORLD);
    CALL(8 * own, MPI_Iallgatherv, out, own, D, in, counts, places, D, WORLD, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    CALL(48, MPI_Ireduce_scatter, out, in, counts, D, MPI_SUM, WORLD, &request);
    CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);

    CALL_EXPANDED(0, PERSISTENT(Allreduce), out, in, 6, D, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 2; i++) {
        CALL(48, MPI_Start, &request);
        CALL(0, MPI_Wait, &request, MPI_STATUS_IGNORE);
    }
    CALL(0, MPI_Request_free, &request);
#if MPI_VERSION >= 4
    MPI_Count large[] = {1, 2, 3};
    MPI_Aint far[] = {0, 10, 20};
    CALL(8 * own, MPI_Allgatherv_c, MPI_IN_PLACE, JUNK, NONE, in, large, far, D, WORLD);
#endif
}

static void neighbors(void)
{
    /* A line of three: the ends have one neighbour, and the missing one's entry is not read. */
    MPI_Comm line, star;
    MPI_Aint bytes[] = {0, 80};
    MPI_Datatype doubles[] = {D, D};
    int sent[] = {rank == 0 ? 9 : 1, rank == 2 ? 9 : 3}, received[] = {3, 1};
    int mean = rank == 0 ? 24 : rank == 1 ? 16 : 8;
    CALL(0, MPI_Cart_create, WORLD, 1, &size, (int[]){0}, 0, &line);
    CALL(16, MPI_Neighbor_allgather, out, 2, D, in, 2, D, line);
    CALL(16, MPI_Neighbor_allgatherv, out, 2, D, in, twos, places, D, line);
    CALL(24, MPI_Neighbor_alltoall, out, 3, D, in, 3, D, line);
    CALL(mean, MPI_Neighbor_alltoallv, out, sent, places, D, in, received, places, D, line);
    CALL(mean, MPI_Neighbor_alltoallw, out, sent, bytes, doubles, in, received, bytes, doubles,
         line);

    /* Rank 0 sends to both others, which send to nobody. */
    int weights[] = {1, 1};
    CALL(0, MPI_Dist_graph_create_adjacent, WORLD, rank ? 1 : 0, (int[]){0}, weights, rank ? 0 : 2,
         (int[]){1, 2}, weights, MPI_INFO_NULL, 0, &star);
    CALL(rank ? 0 : (16 + 24) / 2, MPI_Neighbor_alltoallv, out, counts + 1, places, D, in,
         counts + rank, places, D, star);
}

/* Ranks 0 and 1 face rank 2. */
static void intercommunicator(void)
{
    MPI_Comm side, inter;
    int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0, block = rank == 1 ? 0 : 1;
    CALL(0, MPI_Comm_split, WORLD, rank == 2, 0, &side);
    CALL(0, MPI_Intercomm_create, side, 0, WORLD, rank == 2 ? 0 : 2, 1, &inter);
    CALL(block * 40, MPI_Bcast, in, 5, D, root, inter);
    CALL(block * 32, MPI_Reduce, out, in, 4, D, MPI_SUM, root, inter);
    if (rank == 2) {
        CALL((8 + 16) / 2, MPI_Gatherv, NULL, JUNK, NONE, in, counts, places, D, MPI_ROOT, inter);
        CALL(24, MPI_Scatter, out, 3, D, NULL, JUNK, NONE, MPI_ROOT, inter);
        CALL((8 + 16) / 2, MPI_Alltoallv, out, counts, places, D, in, twos, places, D, inter);
        CALL(8, MPI_Send, out, 1, D, 1, 0, inter);
    } else {
        CALL(8 * counts[rank], MPI_Gatherv, out, counts[rank], D, NULL, NULL, NULL, NONE, 0, inter);
        CALL(24, MPI_Scatter, NULL, JUNK, NONE, in, 3, D, 0, inter);
        CALL(16, MPI_Alltoallv, out, twos, places, D, in, counts + rank, places, D, inter);
    }
    if (rank == 1)
        CALL(8, MPI_Recv, in, 1, D, 0, 0, inter, MPI_STATUS_IGNORE);
}

int main(void)
{
    begin(MPI_THREAD_SINGLE);
    rooted();
    all_to_all();
    neighbors();
    intercommunicator();
    return end();
}
