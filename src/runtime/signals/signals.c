#include "runtime/signals/signals.h"

#include "base/lock.h"
#include "runtime/signals/actions.h"
#include "runtime/signals/deliver.h"

#include <pthread.h>

void mt_signals_thread_start(struct mt_thread *thread, bool blocks_signal)
{
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    mask |= blocks_signal ? mt_signal_bit(MT_SIGNAL) : 0;
    if (mt_stacks_prepare(thread)) {
        stack_t stack = mt_stacks_ours(thread);
        mt_stacks_register(&stack);
        mask = mt_mask_accept(thread, mask, 0);
    }
    mt_signal_mask(SIG_SETMASK, mask);
}

void mt_signals_thread_stop(struct mt_thread *thread)
{
    if (thread->own_stack.ss_sp == thread->signal_stack) /* lent to Go; the next thread gets it */
        thread->own_stack = (stack_t){.ss_flags = SS_DISABLE};
    if (thread->signal_stack_set)
        mt_stacks_register(&thread->own_stack);
    thread->own_stack = (stack_t){.ss_flags = SS_DISABLE};
    thread->signal_stack_set = thread->guards_stack = thread->in_handler = false;
    thread->owed_signal = false;
    thread->blocks_signal[0] = thread->blocks_signal[1] = false;
}

bool mt_signals_believed_blocked(const struct mt_thread *thread)
{
    return mt_mask_shown(thread, mt_signal_mask(SIG_BLOCK, 0)) & mt_signal_bit(MT_SIGNAL);
}

static void withdraw_from_child(void)
{
    struct mt_thread *thread = mt_thread_current;
    mt_lock_hooks.catch_up = NULL;
    mt_actions_stop();
    if (!thread)
        return;
    mt_signal_mask(SIG_SETMASK, mt_mask_shown(thread, mt_signal_mask(SIG_BLOCK, 0)));
    mt_signals_thread_stop(thread);
    thread->pause = thread->resume = NULL;
}

void mt_signals_start(void)
{
    static bool registered;
    if (!registered)
        pthread_atfork(NULL, NULL, withdraw_from_child);
    registered = true;
    mt_actions_start(mt_signals_front);
    /* A signal that was put off arrives in the frame of another, so its frame must be movable. */
    if (mt_frames_movable())
        mt_lock_hooks.catch_up = mt_signals_catch_up;
}
