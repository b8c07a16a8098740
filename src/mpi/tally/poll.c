#include "mpi/tally/poll.h"

#include "base/clock.h"
#include "mpi/tally/wait_watch.h"

static void count(struct mt_mpi_call *call, bool found)
{
    struct mt_mpi_thread *thread = call->thread;
    struct mt_mpi_tally *tally = mt_mpi_tally_get(thread, mt_mpi_key_of(call));
    uint64_t end = mt_clock_now();
    tally->calls++;
    tally->units += (int64_t)(end - call->start);
    mt_mpi_stop_clock(thread, end - call->start);
    thread->poll_units += mt_polling_guess(&thread->polling, &tally->polls);
    /* A loop of rapid polls is a pause, though each of them is short. */
    if (mt_waits_concern(thread, call->start, end) ||
        (thread->waits.pause_units != UINT64_MAX && mt_polling_is_rapid(&thread->polling, end)))
        mt_waits_left(call, call->routine, end, !found);
    mt_polling_timed(&thread->polling, &tally->polls, call->start, end, found);
}

/* An untimed poll that ends its run. */
static void interrupt(struct mt_mpi_call *call, bool found)
{
    uint64_t end = mt_clock_now();
    if (!mt_polling_is_rapid(&call->thread->polling, end)) {
        /* A stall is not counted as time in MPI, so neither are the instants in it. */
        call->start = end;
        mt_waits_entered(call);
    }
    if (end >= call->thread->waits.attention)
        mt_waits_left(call, call->routine, end, !found);
    mt_polling_interrupt(&call->thread->polling, end, found);
}

void mt_mpi_leave_poll(struct mt_mpi_call *call, bool untimed, bool found)
{
    call->fruitless = !found;
    if (!mt_mpi_is_outermost(call) || !call->counting || call->observed) {
        mt_mpi_leave(call);
        return;
    }
    mt_mpi_note_windows(call->thread);
    if (untimed)
        interrupt(call, found);
    else
        count(call, found);
    mt_mpi_end(call->thread);
}
