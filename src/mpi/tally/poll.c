#include "mpi/tally/poll.h"

#include "base/clock.h"

static void count(struct mt_mpi_call *call, bool found)
{
    struct mt_mpi_key key = mt_mpi_key_of(call);
    struct mt_mpi_tally *tally = mt_mpi_tally_get(call->thread, key);
    uint64_t end = mt_clock_now();
    tally->calls++;
    tally->units += (int64_t)(end - call->start);
    mt_polling_timed(&call->thread->polling, &tally->polls, call->start, end, found);
}

void mt_mpi_leave_any_poll(struct mt_mpi_call *call, bool untimed, bool found)
{
    if (!mt_mpi_is_outermost(call) || !call->counting || call->observed) {
        mt_mpi_leave(call);
        return;
    }
    if (untimed)
        mt_polling_interrupt(&call->thread->polling, mt_clock_now(), found);
    else
        count(call, found);
    mt_mpi_end(call->thread);
}
