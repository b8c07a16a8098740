#include "mpi/tally/collectives.h"

#include "mpi/tally/bytes.h"

/* The bytes of `count` entries from `first` on. */
static uint64_t blocks(const struct mt_mpi_call *call, const struct mt_mpi_side *side, int first,
                       int count)
{
    if (!side->counts.width)
        return mt_mpi_size(side->count * count, side->type);
    if (!side->counts.items)
        return 0;
    int64_t items = 0;
    uint64_t bytes = 0;
    for (int i = first; i < first + count; i++) {
        int64_t entry = mt_mpi_integer(side->counts, i);
        if (!side->types)
            items += entry;
        else if (entry > 0)
            bytes += mt_mpi_size(entry, mt_mpi_type_at(call, side->types, i));
    }
    return bytes + mt_mpi_size(items, side->type);
}

uint64_t mt_mpi_own_block(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                          MPI_Comm comm)
{
    int rank = 0;
    if (!mt_mpi_is_communicator(comm))
        return 0;
    PMPI_Comm_rank(comm, &rank);
    return blocks(call, side, rank, 1);
}

uint64_t mt_mpi_all_blocks(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                           MPI_Comm comm)
{
    int size = 0;
    if (mt_mpi_is_communicator(comm))
        PMPI_Comm_size(comm, &size);
    return blocks(call, side, 0, size);
}

uint64_t mt_mpi_mean_block(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                           MPI_Comm comm)
{
    int inter = 0, size = 0;
    if (!mt_mpi_is_communicator(comm))
        return 0;
    PMPI_Comm_test_inter(comm, &inter);
    if (inter)
        PMPI_Comm_remote_size(comm, &size);
    else
        PMPI_Comm_size(comm, &size);
    return size > 0 ? blocks(call, side, 0, size) / (uint64_t)size : 0;
}

/* A grid has two entries for each dimension, even where its edge leaves no neighbour. */
static uint64_t mean_in_grid(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                             MPI_Comm comm)
{
    int dimensions = 0;
    uint64_t bytes = 0, count = 0;
    PMPI_Cartdim_get(comm, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int neighbors[2] = {MPI_PROC_NULL, MPI_PROC_NULL};
        PMPI_Cart_shift(comm, dimension, 1, &neighbors[0], &neighbors[1]);
        for (int i = 0; i < 2; i++) {
            if (neighbors[i] == MPI_PROC_NULL)
                continue;
            bytes += blocks(call, side, 2 * dimension + i, 1);
            count++;
        }
    }
    return count ? bytes / count : 0;
}

uint64_t mt_mpi_mean_neighbor_block(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                                    MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, rank = 0, sources, destinations = 0, weighted;
    if (!mt_mpi_is_communicator(comm))
        return 0;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return mean_in_grid(call, side, comm);
    PMPI_Comm_rank(comm, &rank);
    if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &destinations);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &sources, &destinations, &weighted);
    return destinations > 0 ? blocks(call, side, 0, destinations) / (uint64_t)destinations : 0;
}

void mt_mpi_rooted(struct mt_mpi_call *call, enum mt_mpi_direction direction, bool in_place,
                   const struct mt_mpi_side *own, const struct mt_mpi_side *all, int root,
                   MPI_Comm comm)
{
    mt_mpi_moved(call, root == MPI_PROC_NULL ? 0
                       : root == MPI_ROOT    ? mt_mpi_mean_block(call, all, comm)
                       : in_place            ? mt_mpi_own_block(call, all, comm)
                                             : blocks(call, own, 0, 1));
    if (direction == MT_MPI_TO_ROOT)
        mt_mpi_address(call, root, comm);
    else
        call->transfer.source = mt_mpi_rank_or_nobody(root);
}
