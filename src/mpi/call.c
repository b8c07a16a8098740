#include "mpi/call.h"

#include "base/clock.h"
#include "core/regions.h"
#include "mpi/observer.h"
#include "mpi/peers.h"
#include "mpi/tally.h"
#include "sources/paths.h"

_Static_assert(MT_MOST_CONTEXTS <= UINT16_MAX, "a key holds the context of regions in 16 bits");

struct mt_mpi_observer *_Atomic mt_mpi_observers;

void mt_mpi_observe(struct mt_mpi_observer *observer)
{
    if (atomic_exchange(&observer->added, true))
        return;
    observer->next = mt_mpi_observers;
    while (!atomic_compare_exchange_weak(&mt_mpi_observers, &observer->next, observer))
        ;
}

/* Whether the thread's outermost call is still in progress. An error handler may have left it by
 * longjmp or an exception: then the new call is no deeper, or the old return address is gone. */
static bool still_inside(const struct mt_mpi_thread *thread, const void *frame)
{
    enum { DEEPEST = 1 << 20 };
    uintptr_t depth = (uintptr_t)thread->frame - (uintptr_t)frame;
    return depth > 0 && depth < DEEPEST &&
           ((const void *const *)thread->frame)[1] == thread->caller;
}

static MT_ALWAYS_INLINE struct mt_mpi_thread *existing_state(void)
{
    struct mt_thread *thread = mt_thread_current;
    return thread ? atomic_load_explicit(&thread->slots[MT_SLOT_MPI], memory_order_relaxed) : NULL;
}

static MT_ALWAYS_INLINE void become_outermost(struct mt_mpi_call *call,
                                              struct mt_mpi_thread *thread, const void *caller)
{
    thread->frame = call->frame;
    mt_paths_mpi_caller = thread->caller = caller;
    call->thread = thread;
}

static __attribute__((noinline)) void enter_any(struct mt_mpi_call *call, const void *caller)
{
    struct mt_mpi_thread *thread = existing_state();
    call->thread = NULL;
    call->followed = call->counting = false;
    if (!thread && !(thread = mt_mpi_thread_of(mt_thread_self())))
        return;
    /* A call that replaces an abandoned one inherits its mt_thread_enter. */
    if (!thread->frame)
        mt_thread_enter(thread->core);
    else if (still_inside(thread, call->frame))
        return;
    become_outermost(call, thread, caller);
    call->followed = mt_session.running;
    if (mt_mpi_observers && call->followed) {
        call->observed = true;
        call->comm = MPI_COMM_NULL;
        call->file_offset = -1;
        MT_MPI_TELL(begin, (call));
    }
    call->counting = mt_session.collecting && call->followed;
    call->start = mt_clock_ticks();
}

/* This and mt_mpi_leave do only the usual case, and so need hardly any registers saved. */
void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                  enum mt_mpi_binding binding, const void *frame, const void *caller)
{
    struct mt_mpi_thread *thread = existing_state();
    call->frame = frame;
    call->routine = routine;
    call->binding = binding;
    call->followed = call->counting = true;
    call->observed = false;
    call->transfer = MT_MPI_NO_TRANSFER;
    if (MT_UNLIKELY(!thread || thread->frame || mt_mpi_observers || !mt_session.collecting)) {
        enter_any(call, caller);
        return;
    }
    become_outermost(call, thread, caller);
    mt_thread_enter(thread->core);
    call->start = mt_clock_ticks();
}

static MT_ALWAYS_INLINE struct mt_mpi_key key_of(const struct mt_mpi_call *call)
{
    const struct mt_mpi_thread *thread = call->thread;
    uint16_t label = thread->label;
    return (struct mt_mpi_key){
        .caller = (uintptr_t)thread->caller,
        .routine = call->routine,
        .bin =
            call->transfer.sized ? mt_mpi_bin(call->transfer.bytes + call->transfer.capacity) : 0,
        .regions = (uint16_t)mt_thread_context(thread->core),
        .label = MT_UNLIKELY(label) ? label : mt_mpi_main_label};
}

struct mt_mpi_receipt mt_mpi_count(struct mt_mpi_call *call)
{
    if (!call->counting || existing_state() != call->thread)
        return (struct mt_mpi_receipt){.counted = false};
    call->counting = false;
    struct mt_mpi_receipt receipt = {.key = key_of(call),
                                     .ticks = mt_clock_ticks() - call->start,
                                     .bytes = call->transfer.bytes,
                                     .generation = mt_session.generation,
                                     .counted = true};
    if (call->observed)
        MT_MPI_TELL(count, (call, &receipt));
    mt_mpi_tally_add(call->thread, receipt.key, 1, (int64_t)receipt.ticks, receipt.bytes);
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
        mt_mpi_tally_add(thread, key, -1, -(int64_t)receipt->ticks, -receipt->bytes);
        key.bin = (uint16_t)bin;
        mt_mpi_tally_add(thread, key, 1, (int64_t)receipt->ticks, receipt->bytes);
    }
    mt_mpi_tally_add(thread, key, 0, 0, bytes);
    MT_MPI_TELL(credit, (receipt, bytes, source));
}

void mt_mpi_count_synchronization(struct mt_mpi_call *call)
{
    struct mt_mpi_key key = key_of(call);
    uint64_t now = mt_clock_ticks();
    key.routine = MT_MPI_SYNCHRONIZATION;
    if (call->counting)
        mt_mpi_tally_add(call->thread, key, 1, (int64_t)(now - call->start), 0);
    call->start = now;
}

static MT_ALWAYS_INLINE void end(struct mt_mpi_thread *thread)
{
    thread->frame = NULL;
    mt_thread_leave(thread->core);
}

static __attribute__((noinline)) void leave_any(struct mt_mpi_call *call)
{
    if (call->counting)
        mt_mpi_count(call);
    if (call->observed)
        MT_MPI_TELL(end, (call));
    end(call->thread);
}

static __attribute__((noinline)) void end_with_peer(struct mt_mpi_call *call)
{
    mt_mpi_peers_add(call->thread, &call->transfer);
    end(call->thread);
}

void mt_mpi_leave(struct mt_mpi_call *call)
{
    struct mt_mpi_thread *thread = call->thread;
    /* A user-level thread may have been displaced, or moved to another thread, inside the call. */
    if (MT_UNLIKELY(!thread || thread->core != mt_thread_current || thread->frame != call->frame))
        return;
    bool usual = call->counting && !call->observed && mt_clock_counter_reliable;
    struct mt_mpi_tally *tally =
        MT_LIKELY(usual) ? mt_mpi_tally_recent(thread, key_of(call)) : NULL;
    if (MT_UNLIKELY(!tally)) {
        leave_any(call);
        return;
    }
    tally->ticks += (int64_t)(mt_clock_ticks() - call->start);
    tally->calls++;
    tally->bytes += call->transfer.bytes;
    if (call->transfer.destination != MT_MPI_NOBODY)
        end_with_peer(call);
    else
        end(thread);
}
