/* The start and the end of an MPI call. Every wrapper runs through mt_mpi_enter and mt_mpi_leave,
 * so they are the hot path: two clock reads, one lookup in the thread's own table, and no lock. */
#ifndef MT_MPI_TALLY_CALL_H
#define MT_MPI_TALLY_CALL_H

#include "mpi/tally/peers.h"
#include "mpi/tally/steps.h"
#include "mpi/tally/wait_watch.h"

void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                  enum mt_mpi_binding binding, const void *frame, const void *caller);

void mt_mpi_enter_timed_poll(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                             enum mt_mpi_binding binding, const void *frame, const void *caller);

/* Counts the call, unless that has been done, and ends it. A second time it does nothing. */
void mt_mpi_leave(struct mt_mpi_call *call);

#define MT_MPI_ENTER(call, routine, binding)                                                       \
    struct mt_mpi_call call;                                                                       \
    mt_mpi_enter(&call, routine, binding, __builtin_frame_address(0), __builtin_return_address(0))

/* The wrappers of the most frequent routines hold the usual case of those two themselves, and leave
 * the others to these. */
void mt_mpi_enter_any(struct mt_mpi_call *call, const void *caller);
void mt_mpi_leave_any(struct mt_mpi_call *call);

static MT_ALWAYS_INLINE void mt_mpi_enter_described(struct mt_mpi_call *call, const void *caller)
{
    struct mt_mpi_thread *thread = mt_mpi_existing_state();
    if (MT_UNLIKELY(!mt_mpi_starts_as_usual(thread))) {
        mt_mpi_enter_any(call, caller);
        return;
    }
    mt_mpi_become_outermost(call, thread, caller);
    mt_thread_enter(thread->core);
    thread->call = call;
    thread->start = call->start = mt_clock_now();
    if (MT_UNLIKELY(call->start >= thread->waits.next_units))
        mt_waits_entered(call);
}

#define MT_MPI_ENTER_INLINE(call, routine, binding)                                                \
    struct mt_mpi_call call;                                                                       \
    mt_mpi_describe(&call, routine, binding, __builtin_frame_address(0));                          \
    mt_mpi_enter_described(&call, __builtin_return_address(0))

static MT_ALWAYS_INLINE void mt_mpi_leave_inline(struct mt_mpi_call *call)
{
    struct mt_mpi_thread *thread = call->thread;
    if (MT_UNLIKELY(!mt_mpi_is_outermost(call)))
        return;
    if (MT_UNLIKELY(call->observed || thread->polling.since)) {
        mt_mpi_leave_any(call);
        return;
    }
    if (call->counting) {
        uint64_t end = mt_clock_now();
        struct mt_mpi_tally *tally = mt_mpi_tally_recent(thread, mt_mpi_key_of(call));
        if (MT_UNLIKELY(!tally) || mt_waits_concern(thread, call->start, end)) {
            mt_mpi_leave_any(call);
            return;
        }
        mt_mpi_stop_clock(thread, end - call->start);
        tally->units += (int64_t)(end - call->start);
        tally->calls++;
        tally->bytes += call->transfer.bytes;
        if (call->transfer.destination != MT_MPI_NOBODY)
            mt_mpi_peers_add(thread, &call->transfer);
    }
    thread->start = 0;
    mt_mpi_end(thread);
}

/* Counts a followed call now, for one whose bytes are still to come. */
struct mt_mpi_receipt mt_mpi_count(struct mt_mpi_call *call);

/* Credits bytes that have arrived from `source` to the call that posted their receive. */
void mt_mpi_credit(struct mt_mpi_thread *thread, const struct mt_mpi_receipt *receipt,
                   uint64_t bytes, int source);

/* Counts the time of a followed call so far as synchronization, and starts its clock again. */
void mt_mpi_count_synchronization(struct mt_mpi_call *call);

#endif
