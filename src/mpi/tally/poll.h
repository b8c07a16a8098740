/* The wrappers of polls begin and end with these. One that is not timed calls no function. */
#ifndef MT_MPI_TALLY_POLL_H
#define MT_MPI_TALLY_POLL_H

#include "mpi/tally/call.h"
#include "mpi/tally/steps.h"

/* Returns whether the poll is counted already, and goes untimed. */
static MT_ALWAYS_INLINE bool mt_mpi_enter_poll(struct mt_mpi_call *call,
                                               enum mt_mpi_routine routine,
                                               enum mt_mpi_binding binding, const void *frame,
                                               const void *caller)
{
    struct mt_mpi_thread *thread = mt_mpi_existing_state();
    struct mt_mpi_tally *tally =
        mt_mpi_starts_as_usual(thread) && thread->polling.left
            ? mt_mpi_tally_recent(thread, mt_mpi_key_for(thread, routine, caller))
            : NULL;
    if (MT_UNLIKELY(!tally || !mt_polling_skips(&thread->polling, &tally->polls))) {
        mt_mpi_enter_timed_poll(call, routine, binding, frame, caller);
        return false;
    }
    tally->calls++;
    mt_mpi_describe(call, routine, binding, frame);
    call->start = thread->polling.since; /* the nearest time that is known */
    mt_mpi_become_outermost(call, thread, caller);
    mt_thread_enter(thread->core);
    return true;
}

#define MT_MPI_ENTER_POLL(call, routine, binding)                                                  \
    struct mt_mpi_call call;                                                                       \
    const bool untimed = mt_mpi_enter_poll(&call, routine, binding, __builtin_frame_address(0),    \
                                           __builtin_return_address(0))

void mt_mpi_leave_any_poll(struct mt_mpi_call *call, bool untimed, bool found);

static MT_ALWAYS_INLINE void mt_mpi_leave_poll(struct mt_mpi_call *call, bool untimed, bool found)
{
    if (MT_LIKELY(untimed && !found && mt_mpi_is_outermost(call)))
        mt_mpi_end(call->thread);
    else
        mt_mpi_leave_any_poll(call, untimed, found);
}

#endif
