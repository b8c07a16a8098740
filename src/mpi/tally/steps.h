/* The steps that the hot paths of calls and of polls share. */
#ifndef MT_MPI_TALLY_STEPS_H
#define MT_MPI_TALLY_STEPS_H

#include "base/clock.h"
#include "mpi/tally/observer.h"
#include "mpi/tally/tally.h"
#include "runtime/session/regions.h"
#include "sampling/timer/paths.h"

static MT_ALWAYS_INLINE void mt_mpi_describe(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                                             enum mt_mpi_binding binding, const void *frame)
{
    call->frame = frame;
    call->routine = routine;
    call->binding = binding;
    call->followed = call->counting = true;
    call->observed = call->is_poll = call->fruitless = false;
    call->need_count = 0;
    call->request_count = 0;
    call->transfer = MT_MPI_NO_TRANSFER;
}

static MT_ALWAYS_INLINE bool mt_mpi_starts_as_usual(const struct mt_mpi_thread *thread)
{
    return thread && !thread->frame && !mt_mpi_observers && mt_session.collecting;
}

/* A user-level thread may have been displaced, or moved to another thread, inside the call. */
static MT_ALWAYS_INLINE bool mt_mpi_is_outermost(const struct mt_mpi_call *call)
{
    const struct mt_mpi_thread *thread = call->thread;
    return thread && thread->core == mt_thread_current && thread->frame == call->frame;
}

static MT_ALWAYS_INLINE struct mt_mpi_thread *mt_mpi_existing_state(void)
{
    struct mt_thread *thread = mt_thread_current;
    return thread ? atomic_load_explicit(&thread->slots[MT_SLOT_MPI], memory_order_relaxed) : NULL;
}

static MT_ALWAYS_INLINE void
mt_mpi_become_outermost(struct mt_mpi_call *call, struct mt_mpi_thread *thread, const void *caller)
{
    thread->frame = call->frame;
    mt_paths_mpi_caller = thread->caller = caller;
    call->thread = thread;
}

static MT_ALWAYS_INLINE struct mt_mpi_key
mt_mpi_key_for(const struct mt_mpi_thread *thread, enum mt_mpi_routine routine, const void *caller)
{
    uint16_t label = thread->label;
    return (struct mt_mpi_key){.caller = (uintptr_t)caller,
                               .routine = routine,
                               .regions = (uint16_t)mt_thread_context(thread->core),
                               .label = MT_UNLIKELY(label) ? label : mt_mpi_main_label};
}

static MT_ALWAYS_INLINE struct mt_mpi_key mt_mpi_key_of(const struct mt_mpi_call *call)
{
    struct mt_mpi_key key = mt_mpi_key_for(call->thread, call->routine, call->thread->caller);
    key.bin = call->transfer.sized ? mt_mpi_bin(call->transfer.bytes + call->transfer.capacity) : 0;
    return key;
}

static MT_ALWAYS_INLINE void mt_mpi_start_clock(struct mt_mpi_call *call)
{
    struct mt_mpi_thread *thread = call->thread;
    thread->call = call;
    call->start = mt_clock_now();
    thread->start = call->counting ? call->start : 0;
}

/* Adds the time of the call in progress to the thread's total. */
static MT_ALWAYS_INLINE void mt_mpi_stop_clock(struct mt_mpi_thread *thread, uint64_t units)
{
    thread->start = 0;
    atomic_signal_fence(memory_order_release);
    thread->units += units;
}

/* Ahead of ending a run of polls, inside a call. */
static inline void mt_mpi_note_windows(struct mt_mpi_thread *thread)
{
    uint32_t windows = thread->core->windows;
    thread->polling.traced = windows != thread->windows || thread->core->resume;
    thread->windows = windows;
}

static MT_ALWAYS_INLINE void mt_mpi_end(struct mt_mpi_thread *thread)
{
    thread->frame = NULL;
    mt_thread_leave(thread->core);
}

#endif
