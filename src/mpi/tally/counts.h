/* How many messages this rank has sent to and received from each other rank, and how many
 * collectives it has joined in each group. They are never reset, since the two sides must agree. */
#ifndef MT_MPI_TALLY_COUNTS_H
#define MT_MPI_TALLY_COUNTS_H

#include "base/table.h"
#include "model/waits/step.h"

#include <stdatomic.h>

/* Whether threads may call MPI at the same time. Until MPI has started, they are assumed to. */
extern bool mt_mpi_concurrent;

struct mt_step_count {
    _Atomic uint32_t steps;
    volatile uint32_t stamp; /* the thread's `waits.stamp` when such a step was last logged */
};

static MT_ALWAYS_INLINE uint32_t mt_step_count_next(struct mt_step_count *count)
{
    if (MT_UNLIKELY(mt_mpi_concurrent))
        return ++count->steps;
    uint32_t ordinal = atomic_load_explicit(&count->steps, memory_order_relaxed) + 1;
    atomic_store_explicit(&count->steps, ordinal, memory_order_relaxed);
    return ordinal;
}

/* The job's size; 0 before the session, or without memory. Only the pages of real peers are used.
 */
extern uint32_t mt_counted_peers;
extern struct mt_step_count (*mt_peer_counts)[2];

/* `kind` is MT_STEP_SEND or MT_STEP_RECEIVE. */
static MT_ALWAYS_INLINE struct mt_step_count *mt_peer_count(uint32_t peer, enum mt_step_kind kind)
{
    return &mt_peer_counts[peer][kind == MT_STEP_RECEIVE];
}

/* The id of MPI_COMM_WORLD. Other ids are hashes of their members (world.h). */
enum { MT_WORLD_GROUP = 1 };

struct mt_group_count {
    uint64_t id; /* it fits 32 bits */
    struct mt_step_count count;
};

/* Of struct mt_group_count. Any thread may read it at any time. */
extern struct mt_table mt_group_counts;

/* Adds the group if it is new. NULL past 16,384 groups, or without memory. */
struct mt_group_count *mt_group_count(uint32_t id);

#endif
