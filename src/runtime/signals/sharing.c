#include "runtime/signals/sharing.h"

#include "base/lock.h"
#include "runtime/signals/stacks.h"

#include <pthread.h>
#include <unistd.h>

const char mt_signal_timer_tag;
static const char reminder_tag;

bool mt_signal_is_reminder(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &reminder_tag;
}

void mt_signal_remind_self(void)
{
    siginfo_t info = {.si_signo = MT_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_ptr = (void *)&reminder_tag;
    syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), MT_SIGNAL, &info);
}

bool mt_signal_looks_ours(const siginfo_t *info)
{
    return info->si_signo == MT_SIGNAL &&
           ((info->si_code >= POLL_IN && info->si_code <= POLL_HUP) ||
            (info->si_code == SI_TIMER && info->si_value.sival_ptr == &mt_signal_timer_tag) ||
            mt_signal_is_reminder(info));
}

/* siglongjmp and setcontext change the mask without our seeing it, typically from a handler's mask
 * that blocks everything back to an ordinary one. So we remember the application's wish for
 * MT_SIGNAL once for each of those two kinds of mask. SIGSTKFLT tells them apart: nobody blocks it
 * except by blocking all signals. */
static size_t kind_of(uint64_t mask)
{
    return (mask & mt_signal_bit(SIGSTKFLT)) != 0;
}

uint64_t mt_mask_shown(const struct mt_thread *thread, uint64_t real)
{
    uint64_t ours = mt_signal_bit(MT_SIGNAL);
    return (thread->guards_stack ? real & ~ours : real) |
           (thread->blocks_signal[kind_of(real)] ? ours : 0);
}

uint64_t mt_mask_accept(struct mt_thread *thread, uint64_t wanted, uintptr_t stack_pointer)
{
    uint64_t ours = mt_signal_bit(MT_SIGNAL);
    thread->blocks_signal[kind_of(wanted)] = wanted & ours;
    thread->guards_stack = mt_stack_holds(&thread->own_stack, stack_pointer);
    return thread->guards_stack ? wanted | ours : wanted & ~ours;
}

int mt_signal_owe(struct mt_thread *thread)
{
    thread->owed_signal = true;
    return pthread_sigqueue(thread->handle, MT_SIGNAL,
                            (union sigval){.sival_ptr = (void *)&reminder_tag});
}

bool mt_signal_repay(struct mt_thread *thread, siginfo_t *info)
{
    if (!thread || !atomic_exchange(&thread->owed_signal, false))
        return false;
    *info = (siginfo_t){.si_signo = MT_SIGNAL, .si_code = SI_TKILL};
    info->si_pid = getpid();
    info->si_uid = getuid();
    return true;
}
