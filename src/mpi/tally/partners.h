/* The steps that a call takes towards other ranks, and those that it needs from them (model/waits).
 * Messages to and from each rank are numbered, and so are the collectives of each group, so that
 * the two sides can later tell which of their calls belong together.
 *
 * All of these come ahead of the MPI call unless they say otherwise, and do nothing for a call that
 * is not followed. They accept null handles and ranks out of range, which MPI is left to refuse. */
#ifndef MT_MPI_TALLY_PARTNERS_H
#define MT_MPI_TALLY_PARTNERS_H

#include "mpi/tally/arguments.h"
#include "mpi/tally/counts.h"
#include "mpi/tally/needs.h"
#include "mpi/tally/wait_watch.h"
#include "mpi/tally/world.h"

/* Takes the next step of this kind, a send or a receive, and returns the peer's matching step. */
static MT_ALWAYS_INLINE struct mt_step mt_mpi_step_to(const struct mt_mpi_call *call,
                                                      enum mt_step_kind kind, uint32_t peer)
{
    struct mt_step_count *count = mt_peer_count(peer, kind);
    uint32_t ordinal = mt_step_count_next(count), stamp = call->thread->waits.stamp;
    if (MT_UNLIKELY(count->stamp != stamp)) {
        count->stamp = stamp;
        mt_waits_step(call, (struct mt_step){kind, peer, ordinal});
    }
    return (struct mt_step){kind == MT_STEP_SEND ? MT_STEP_RECEIVE : MT_STEP_SEND, peer, ordinal};
}

/* The rank in MPI_COMM_WORLD; or a number of mt_counted_peers or more. */
static MT_ALWAYS_INLINE uint32_t mt_mpi_peer(const struct mt_mpi_call *call, int rank,
                                             MPI_Comm comm)
{
    return (uint32_t)mt_mpi_world_rank(call->thread->core, comm, rank);
}

static MT_ALWAYS_INLINE void mt_mpi_will_send(struct mt_mpi_call *call, int destination,
                                              MPI_Comm comm)
{
    uint32_t peer = call->followed ? mt_mpi_peer(call, destination, comm) : UINT32_MAX;
    if (MT_LIKELY(peer < mt_counted_peers))
        mt_mpi_need(call, mt_mpi_step_to(call, MT_STEP_SEND, peer));
}

/* For MPI_ANY_SOURCE: the need stays open until the call, or its request, has a status. In place of
 * an ordinal it has a number that shows whether the communicator has been freed meanwhile. */
static MT_ALWAYS_INLINE void mt_mpi_expect_anybody(struct mt_mpi_call *call, MPI_Comm comm)
{
    call->sender_comm = comm;
    mt_mpi_need(call, (struct mt_step){MT_STEP_SEND, MT_ANY_SENDER,
                                       mt_mpi_comm_number(call->thread->core, comm)});
}

/* With `takes`, the call posts a receive; a probe only looks for the message. */
static MT_ALWAYS_INLINE void mt_mpi_will_receive(struct mt_mpi_call *call, int source,
                                                 MPI_Comm comm, bool takes)
{
    uint32_t peer = call->followed ? mt_mpi_peer(call, source, comm) : UINT32_MAX;
    if (MT_LIKELY(peer < mt_counted_peers))
        mt_mpi_need(call, takes
                              ? mt_mpi_step_to(call, MT_STEP_RECEIVE, peer)
                              : (struct mt_step){MT_STEP_SEND, peer,
                                                 mt_peer_count(peer, MT_STEP_RECEIVE)->steps + 1});
    else if (call->followed && source == MPI_ANY_SOURCE)
        mt_mpi_expect_anybody(call, comm);
}

static MT_ALWAYS_INLINE bool mt_mpi_expects_anybody(const struct mt_mpi_call *call)
{
    return MT_UNLIKELY(call->need_count &&
                       call->needs[call->need_count - 1].subject == MT_ANY_SENDER &&
                       call->needs[call->need_count - 1].kind == MT_STEP_SEND);
}

/* What an open need becomes once the sender is known, as `source` of `comm`. */
struct mt_step mt_mpi_sender_found(const struct mt_mpi_call *call, struct mt_step open,
                                   MPI_Comm comm, int source, bool takes);

/* After a blocking receive or a probe that has a message, whose status must not have been ignored.
 */
void mt_mpi_heard_from_anybody(struct mt_mpi_call *call, const void *status, bool takes);
static MT_ALWAYS_INLINE void mt_mpi_heard(struct mt_mpi_call *call, const void *status, bool takes)
{
    if (mt_mpi_expects_anybody(call))
        mt_mpi_heard_from_anybody(call, status, takes);
}

/* After MPI_Improbe has taken a message. */
void mt_mpi_matched(struct mt_mpi_call *call, const void *status);

/* Collective calls. */
void mt_mpi_will_join(struct mt_mpi_call *call, MPI_Comm comm);
void mt_mpi_will_join_rma(struct mt_mpi_call *call, MPI_Win win);
void mt_mpi_will_join_file(struct mt_mpi_call *call, MPI_File file);

/* Set once the rank has started a nonblocking collective. A wait then calls mt_mpi_will_finish. */
extern _Atomic bool mt_mpi_joins_without_blocking;
void mt_mpi_will_finish(struct mt_mpi_call *call);

/* One-sided synchronisation between the two sides of MPI_Win_post and MPI_Win_start. */
enum mt_mpi_rma_signal { MT_MPI_RMA_POSTED, MT_MPI_RMA_COMPLETED, MT_MPI_RMA_UNLOCKED };
void mt_mpi_will_signal(struct mt_mpi_call *call, enum mt_mpi_rma_signal signal, MPI_Win win);
void mt_mpi_will_await(struct mt_mpi_call *call, enum mt_mpi_rma_signal signal, MPI_Win win);

/* A call under a lock on `target`, which may wait for the lock's holder or for the target. */
void mt_mpi_will_lock(struct mt_mpi_call *call, int type, int target, MPI_Win win);
void mt_mpi_will_access(struct mt_mpi_call *call, int target, MPI_Win win);
void mt_mpi_will_unlock(struct mt_mpi_call *call, int target, MPI_Win win);

/* After the calls that make persistent requests: these note, as the call's need, the step that
 * each start of the request will take. mt_mpi_start_step takes it, and returns the start's need. */
void mt_mpi_plan_peer(struct mt_mpi_call *call, enum mt_step_kind kind, int rank, MPI_Comm comm);
void mt_mpi_plan_join(struct mt_mpi_call *call, MPI_Comm comm);
struct mt_step mt_mpi_start_step(const struct mt_mpi_call *call, struct mt_step plan);

#endif
