/* The bytes of collective calls: one rank's block. No argument is looked at unless
 * the standard makes it significant on the calling rank. */
#ifndef MT_MPI_TALLY_COLLECTIVES_H
#define MT_MPI_TALLY_COLLECTIVES_H

#include "mpi/tally/arguments.h"

/* What a rank sends, or receives, in a collective: one count or one for each peer, and one type or
 * one for each peer. */
struct mt_mpi_side {
    int64_t count;
    struct mt_mpi_integers counts;
    MPI_Datatype type;
    const void *types;
};
#define MT_MPI_EQUAL(count_, type_) (&(struct mt_mpi_side){.count = (count_), .type = (type_)})
#define MT_MPI_VARIED(counts_, type_) (&(struct mt_mpi_side){.counts = (counts_), .type = (type_)})
#define MT_MPI_MIXED(counts_, types_)                                                              \
    (&(struct mt_mpi_side){.counts = (counts_), .types = (types_)})

enum mt_mpi_direction { MT_MPI_TO_ROOT, MT_MPI_FROM_ROOT };

/* A collective with a root. `own` is every rank's block, and `all` the root's view of them. */
void mt_mpi_rooted(struct mt_mpi_call *call, enum mt_mpi_direction direction, bool in_place,
                   const struct mt_mpi_side *own, const struct mt_mpi_side *all, int root,
                   MPI_Comm comm);

/* The calling rank's entry. */
uint64_t mt_mpi_own_block(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                          MPI_Comm comm);

/* The sum over the local group. */
uint64_t mt_mpi_all_blocks(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                           MPI_Comm comm);

/* The mean over the ranks that a call sends to; and over the real neighbours that it sends to. */
uint64_t mt_mpi_mean_block(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                           MPI_Comm comm);
uint64_t mt_mpi_mean_neighbor_block(const struct mt_mpi_call *call, const struct mt_mpi_side *side,
                                    MPI_Comm comm);

#endif
