/* What is known of one MPI call. Nothing here needs mpi.h. */
#ifndef MT_MPI_TALLY_RECORD_H
#define MT_MPI_TALLY_RECORD_H

#include "base/compiler.h"

/* Size bins: 0 for routines that move no data, 1 for 0 bytes, 2 for up to 4, and k up to 2^k. */
enum { MT_MPI_BINS = 65 };

static inline unsigned mt_mpi_bin(uint64_t bytes)
{
    return bytes > 4 ? 64 - (unsigned)__builtin_clzll(bytes - 1) : 1 + (bytes > 0);
}

/* All that any report groups calls by. */
struct mt_mpi_key {
    uint64_t caller; /* the return address */
    uint16_t routine, bin;
    uint16_t regions;          /* the context of runtime/session/regions.h */
    uint16_t label;            /* the context of ctx/ */
    uint32_t comm_size, stack; /* 0 unless the settings ask for them */
};

/* How a call was counted, so that bytes which arrive later can be credited to it. */
struct mt_mpi_receipt {
    struct mt_mpi_key key;
    uint64_t units, bytes;
    uint64_t event;      /* its ticket in the event trace, or 0 */
    unsigned generation; /* of the session */
    bool counted;
    bool shared; /* several receives are credited to it, so it stays in its bin */
};

enum { MT_MPI_NOBODY = -1 };

/* The data that a call moves. Ranks are those of its communicator or RMA window, or MT_MPI_NOBODY.
 */
struct mt_mpi_transfer {
    uint64_t bytes;    /* so far */
    uint64_t capacity; /* of the receive that is still to complete, if any */
    uint64_t sent;     /* to the destination, if `one_way` */
    int source, destination;
    int world_destination; /* in MPI_COMM_WORLD */
    bool one_way;          /* a send, put or accumulate: it belongs in the rank-to-rank matrix */
    bool sized;            /* the routine moves data, even if `bytes` is 0 */
};

#define MT_MPI_NO_TRANSFER                                                                         \
    ((struct mt_mpi_transfer){.source = MT_MPI_NOBODY, .destination = MT_MPI_NOBODY})

#endif
