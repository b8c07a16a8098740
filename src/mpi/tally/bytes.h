/* The bytes of point-to-point, one-sided and file calls. */
#ifndef MT_MPI_TALLY_BYTES_H
#define MT_MPI_TALLY_BYTES_H

#include "base/settings.h"
#include "mpi/abi/sizes.h"
#include "mpi/tally/arguments.h"
#include "mpi/tally/tally.h"
#include "mpi/tally/world.h"

/* The rules' `measure` statements read a call's datatypes and communicator. They normally run after
 * the call has succeeded, so that it is the application's own call that reports a wrong handle. But
 * another thread may free a handle while a call is using it, so where threads may call MPI at the
 * same time they run ahead of the call. mt_mpi_measured then takes back the bytes of a failure. */
static inline bool mt_mpi_measures_early(const struct mt_mpi_call *call)
{
    return MT_UNLIKELY(mt_mpi_concurrent) && call->followed;
}

static inline void mt_mpi_measured(struct mt_mpi_call *call, int error)
{
    if (MT_UNLIKELY(error != MPI_SUCCESS))
        call->transfer = MT_MPI_NO_TRANSFER;
}

/* Notes the size of an observed call's communicator. */
void mt_mpi_note_communicator(struct mt_mpi_call *call, MPI_Comm comm);

/* Open MPI turns a wrong handle from Fortran into 0. */
static inline bool mt_mpi_is_communicator(MPI_Comm comm)
{
    return comm && comm != MPI_COMM_NULL;
}

/* Handles that were seen lately, shifted left by 8 bits. The low bits hold the size of a predefined
 * type, or 0 for one whose size MPI must be asked each time. */
enum { MT_MPI_KNOWN_SIZE_BITS = 6 };
extern _Atomic uint64_t mt_mpi_known_sizes[1 << MT_MPI_KNOWN_SIZE_BITS];

static MT_ALWAYS_INLINE _Atomic uint64_t *mt_mpi_known_size(MPI_Datatype type)
{
    return &mt_mpi_known_sizes[type * MT_GOLDEN_RATIO_64 >> (64 - MT_MPI_KNOWN_SIZE_BITS)];
}

uint64_t mt_mpi_ask_size(MPI_Datatype type);

/* The size of `count` items. With none, the type is not looked at. */
static MT_ALWAYS_INLINE uint64_t mt_mpi_size(int64_t count, MPI_Datatype type)
{
    if (count <= 0)
        return 0;
    uint64_t size = atomic_load_explicit(mt_mpi_known_size(type), memory_order_relaxed) ^ type << 8;
    return (uint64_t)count * (MT_LIKELY(size - 1 < 255) ? size : mt_mpi_ask_size(type));
}

/* MPI_PROC_NULL, MPI_ANY_SOURCE and MPI_ROOT, which are all negative, become MT_MPI_NOBODY. */
static inline int mt_mpi_rank_or_nobody(int rank)
{
    return rank >= 0 ? rank : MT_MPI_NOBODY;
}

static inline void mt_mpi_moved(struct mt_mpi_call *call, uint64_t bytes)
{
    call->transfer.sized = true;
    call->transfer.bytes += bytes;
}

/* Whether peers.h will count the call. */
static inline bool mt_mpi_has_peer(const struct mt_mpi_call *call)
{
    return call->transfer.one_way || mt_settings.send_pattern;
}

/* Names the call's destination, if `rank` is a real one. */
static MT_ALWAYS_INLINE void mt_mpi_address(struct mt_mpi_call *call, int rank, MPI_Comm comm)
{
    if (rank < 0)
        return;
    call->transfer.destination = rank;
    if (mt_mpi_has_peer(call))
        call->transfer.world_destination = mt_mpi_world_rank(call->thread->core, comm, rank);
}

static MT_ALWAYS_INLINE void mt_mpi_sent(struct mt_mpi_call *call, int64_t count, MPI_Datatype type,
                                         int destination, MPI_Comm comm)
{
    call->transfer.one_way = true;
    call->transfer.sent = destination == MPI_PROC_NULL ? 0 : mt_mpi_size(count, type);
    mt_mpi_moved(call, call->transfer.sent);
    mt_mpi_address(call, destination, comm);
}

/* A blocking receive. */
static MT_ALWAYS_INLINE void mt_mpi_received(struct mt_mpi_call *call, const void *status)
{
    MPI_Status room;
    const MPI_Status *converted = mt_mpi_status_at(call, status, 0, &room);
    call->transfer.source = mt_mpi_rank_or_nobody(converted->MPI_SOURCE);
    mt_mpi_moved(call, converted->MPI_SOURCE == MPI_PROC_NULL ? 0 : mt_mpi_status_bytes(converted));
}

/* A receive or read that completes later. */
static MT_ALWAYS_INLINE void mt_mpi_posted(struct mt_mpi_call *call, int64_t count,
                                           MPI_Datatype type, int source)
{
    call->transfer.sized = true;
    call->transfer.source = mt_mpi_rank_or_nobody(source);
    call->transfer.capacity = source == MPI_PROC_NULL ? 0 : mt_mpi_size(count, type);
}

/* A one-sided call; `writes` is whether the data goes to the target. */
void mt_mpi_accessed(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int target,
                     MPI_Win win, bool writes);

/* A blocking file read: what it asks for, and then what it got. */
void mt_mpi_will_read(struct mt_mpi_call *call, int64_t count, MPI_Datatype type);
void mt_mpi_read(struct mt_mpi_call *call, const void *status);

#endif
