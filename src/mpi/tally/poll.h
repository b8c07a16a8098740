/* The wrappers of polls begin and end with these. One that is not timed calls no function. */
#ifndef MT_MPI_TALLY_POLL_H
#define MT_MPI_TALLY_POLL_H

#include "mpi/tally/call.h"
#include "mpi/tally/steps.h"

/* If the poll is to go untimed, counts it and returns the thread's state. Otherwise NULL. */
static MT_ALWAYS_INLINE struct mt_mpi_thread *mt_mpi_count_untimed_poll(enum mt_mpi_routine routine,
                                                                        const void *caller)
{
    struct mt_mpi_thread *thread = mt_mpi_existing_state();
    if (MT_UNLIKELY(!mt_mpi_starts_as_usual(thread) || !thread->polling.left))
        return NULL;
    struct mt_mpi_tally *tally =
        mt_mpi_tally_recent(thread, mt_mpi_key_for(thread, routine, caller));
    if (MT_UNLIKELY(!tally || !mt_polling_skips(&thread->polling, &tally->polls)))
        return NULL;
    tally->calls++;
    return thread;
}

#define MT_MPI_COUNT_UNTIMED_POLL(routine)                                                         \
    mt_mpi_count_untimed_poll(routine, __builtin_return_address(0))

#define MT_MPI_ENTER_UNTIMED_POLL(call, routine, binding, thread)                                  \
    struct mt_mpi_call call;                                                                       \
    mt_mpi_describe(&call, routine, binding, __builtin_frame_address(0));                          \
    call.start = thread->polling.since; /* the nearest time that is known */                       \
    mt_mpi_become_outermost(&call, thread, __builtin_return_address(0));                           \
    mt_thread_enter(thread->core)

#define MT_MPI_ENTER_TIMED_POLL(call, routine, binding)                                            \
    struct mt_mpi_call call;                                                                       \
    mt_mpi_enter_timed_poll(&call, routine, binding, __builtin_frame_address(0),                   \
                            __builtin_return_address(0))

/* Not for an untimed poll that found nothing and is still its thread's outermost call, which needs
 * only mt_mpi_end. */
void mt_mpi_leave_poll(struct mt_mpi_call *call, bool untimed, bool found);

#endif
