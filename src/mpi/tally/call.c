#include "mpi/tally/call.h"

_Static_assert(MT_MOST_CONTEXTS <= UINT16_MAX, "a key holds the context of regions in 16 bits");

/* Whether the thread's outermost call is still in progress. An error handler may have left it by
 * longjmp or an exception: then the new call is no deeper, or the old return address is gone. */
static bool still_inside(const struct mt_mpi_thread *thread, const void *frame)
{
    enum { DEEPEST = 1 << 20 };
    uintptr_t depth = (uintptr_t)thread->frame - (uintptr_t)frame;
    return depth > 0 && depth < DEEPEST &&
           ((const void *const *)thread->frame)[1] == thread->caller;
}

void mt_mpi_enter_any(struct mt_mpi_call *call, const void *caller)
{
    struct mt_mpi_thread *thread = mt_mpi_existing_state();
    call->thread = NULL;
    call->followed = call->counting = false;
    if (!thread && !(thread = mt_mpi_thread_of(mt_thread_self())))
        return;
    /* A call that replaces an abandoned one inherits its mt_thread_enter. */
    if (!thread->frame)
        mt_thread_enter(thread->core);
    else if (still_inside(thread, call->frame))
        return;
    mt_mpi_become_outermost(call, thread, caller);
    call->followed = mt_session.running;
    if (mt_mpi_observers && call->followed) {
        call->observed = true;
        call->comm_size = 0;
        call->file_offset = -1;
        MT_MPI_TELL(begin, (call));
    }
    call->counting = mt_session.collecting && call->followed;
    mt_mpi_start_clock(call);
    if (call->followed && call->start >= thread->waits.next_units)
        mt_waits_entered(call);
}

void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                  enum mt_mpi_binding binding, const void *frame, const void *caller)
{
    mt_mpi_describe(call, routine, binding, frame);
    mt_mpi_enter_described(call, caller);
}

void mt_mpi_enter_timed_poll(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                             enum mt_mpi_binding binding, const void *frame, const void *caller)
{
    mt_mpi_describe(call, routine, binding, frame);
    call->is_poll = true;
    mt_mpi_enter_described(call, caller);
}

struct mt_mpi_receipt mt_mpi_count(struct mt_mpi_call *call)
{
    if (!call->counting || mt_mpi_existing_state() != call->thread)
        return (struct mt_mpi_receipt){.counted = false};
    call->counting = false;
    uint64_t end = mt_clock_now();
    struct mt_mpi_receipt receipt = {.key = mt_mpi_key_of(call),
                                     .units = end - call->start,
                                     .bytes = call->transfer.bytes,
                                     .generation = mt_session.generation,
                                     .counted = true};
    mt_mpi_stop_clock(call->thread, receipt.units);
    if (mt_waits_concern(call->thread, call->start, end))
        mt_waits_left(call, call->routine, end, call->fruitless);
    if (call->observed)
        MT_MPI_TELL(count, (call, &receipt));
    mt_mpi_tally_add(call->thread, receipt.key, 1, (int64_t)receipt.units, receipt.bytes);
    if (call->transfer.destination != MT_MPI_NOBODY)
        mt_mpi_peers_add(call->thread, &call->transfer);
    return receipt;
}

void mt_mpi_credit(struct mt_mpi_thread *thread, const struct mt_mpi_receipt *receipt,
                   uint64_t bytes, int source)
{
    if (!receipt->counted || receipt->generation != mt_session.generation)
        return;
    struct mt_mpi_key key = receipt->key;
    unsigned bin = receipt->shared ? key.bin : mt_mpi_bin(receipt->bytes + bytes);
    if (bin != key.bin) {
        mt_mpi_tally_add(thread, key, -1, -(int64_t)receipt->units, -receipt->bytes);
        key.bin = (uint16_t)bin;
        mt_mpi_tally_add(thread, key, 1, (int64_t)receipt->units, receipt->bytes);
    }
    mt_mpi_tally_add(thread, key, 0, 0, bytes);
    MT_MPI_TELL(credit, (receipt, bytes, source));
}

void mt_mpi_count_synchronization(struct mt_mpi_call *call)
{
    struct mt_mpi_key key = mt_mpi_key_of(call);
    uint64_t now = mt_clock_now();
    key.routine = MT_MPI_SYNCHRONIZATION;
    if (call->counting) {
        mt_mpi_tally_add(call->thread, key, 1, (int64_t)(now - call->start), 0);
        mt_mpi_stop_clock(call->thread, now - call->start);
        if (mt_waits_concern(call->thread, call->start, now))
            mt_waits_left(call, MT_MPI_SYNCHRONIZATION, now, false);
    }
    mt_mpi_start_clock(call);
}

void mt_mpi_leave_any(struct mt_mpi_call *call)
{
    mt_mpi_note_windows(call->thread);
    mt_polling_interrupt(&call->thread->polling, call->start, false);
    if (call->counting)
        mt_mpi_count(call);
    call->thread->start = 0;
    if (call->observed)
        MT_MPI_TELL(end, (call));
    mt_mpi_end(call->thread);
}

void mt_mpi_leave(struct mt_mpi_call *call)
{
    mt_mpi_leave_inline(call);
}
