/* What this rank sends to each other rank: the rank-to-rank matrix, and mpitrace's send pattern. */
#ifndef MT_MPI_TALLY_PEERS_H
#define MT_MPI_TALLY_PEERS_H

#include "mpi/tally/tally.h"

enum mt_mpi_peer_kind {
    MT_PEER_MATRIX,  /* sends, puts and accumulates */
    MT_PEER_PATTERN, /* every call that has a destination, with all of its bytes */
};

struct mt_mpi_peer {
    uint32_t kind, rank;
    uint64_t messages, bytes;
};

/* Counts a transfer that has a destination. */
void mt_mpi_peers_add(struct mt_mpi_thread *thread, const struct mt_mpi_transfer *transfer);

/* A new table of struct mt_mpi_peer, summed over threads. False without memory. Signal-safe. */
bool mt_mpi_peers_sum(enum mt_mpi_peer_kind kind, struct mt_table *sums);

#endif
