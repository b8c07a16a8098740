#include "mpi/call.h"

#include "base/clock.h"
#include "core/regions.h"
#include "mpi/tally.h"

/* Whether the thread's outermost call is still in progress. An error handler may have left it by
 * longjmp or an exception: then the new call is no deeper, or the old return address is gone. */
static bool still_inside(const struct mt_mpi_thread *thread, const void *frame)
{
    enum { DEEPEST = 1 << 20 };
    uintptr_t depth = (uintptr_t)thread->frame - (uintptr_t)frame;
    return depth > 0 && depth < DEEPEST && ((const void *const *)thread->frame)[1] == thread->caller;
}

static MT_ALWAYS_INLINE struct mt_mpi_thread *existing_state(void)
{
    struct mt_thread *thread = mt_thread_current;
    return thread ? atomic_load_explicit(&thread->slots[MT_SLOT_MPI], memory_order_relaxed) : NULL;
}

void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                  enum mt_mpi_binding binding, const void *frame, const void *caller)
{
    *call = (struct mt_mpi_call){.frame = frame, .routine = routine, .binding = binding};
    struct mt_mpi_thread *thread = existing_state();
    if (MT_UNLIKELY(!thread) && !(thread = mt_mpi_thread_of(mt_thread_self())))
        return;
    /* A call that replaces an abandoned one inherits its mt_thread_enter. */
    if (MT_LIKELY(!thread->frame))
        mt_thread_enter(thread->core);
    else if (still_inside(thread, frame))
        return;
    thread->frame = frame;
    thread->caller = caller;
    call->thread = thread;
    call->counted = mt_session.collecting;
    call->start = mt_clock_ticks();
}

void mt_mpi_leave(struct mt_mpi_call *call)
{
    struct mt_mpi_thread *thread = existing_state();
    if (MT_UNLIKELY(!thread || thread->frame != call->frame))
        return;
    if (MT_LIKELY(call->counted)) {
        struct mt_mpi_key key = {.caller = (uintptr_t)thread->caller, .routine = call->routine};
        mt_mpi_tally_add(thread, key, 1, mt_clock_ticks() - call->start, call->bytes);
    }
    thread->frame = NULL;
    mt_thread_leave(thread->core);
}
