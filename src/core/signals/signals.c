#include "core/signals/internal.h"

#include <pthread.h>

const char mt_signal_timer_tag;

bool mt_signal_looks_ours(const siginfo_t *info)
{
    return info->si_signo == MT_SIGNAL &&
           ((info->si_code >= POLL_IN && info->si_code <= POLL_HUP) ||
            (info->si_code == SI_TIMER && info->si_value.sival_ptr == &mt_signal_timer_tag));
}

void mt_signals_thread_start(struct mt_thread *thread, bool blocks_signal)
{
    uint64_t ours = mt_signal_bit(MT_SIGNAL), mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    if (mt_stacks_prepare(thread)) {
        stack_t stack = mt_stacks_ours(thread);
        mt_stacks_register(&stack);
    }
    thread->blocks_signal = blocks_signal || mask & ours;
    mt_signal_mask(SIG_SETMASK, mask & ~ours);
}

void mt_signals_thread_stop(struct mt_thread *thread)
{
    if (thread->signal_stack_set)
        mt_stacks_register(&thread->own_stack);
    thread->signal_stack_set = thread->blocks_signal = false;
}

static void withdraw_from_child(void)
{
    struct mt_thread *thread = mt_thread_current;
    mt_actions_stop();
    if (!thread)
        return;
    if (thread->blocks_signal)
        mt_signal_mask(SIG_BLOCK, mt_signal_bit(MT_SIGNAL));
    mt_signals_thread_stop(thread);
    thread->pause = thread->resume = NULL;
}

void mt_signals_start(void)
{
    static bool registered;
    if (!registered)
        pthread_atfork(NULL, NULL, withdraw_from_child);
    registered = true;
    mt_actions_start();
}
