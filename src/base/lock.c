#include "base/lock.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

struct mt_lock_hooks mt_lock_hooks;

uint64_t mt_signal_mask(int how, uint64_t mask)
{
    uint64_t old = 0;
    syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
    return old;
}

void mt_lock(struct mt_lock *lock)
{
    bool paused = mt_lock_hooks.pause && mt_lock_hooks.pause();
    uint64_t mask = mt_signal_mask(SIG_BLOCK, UINT64_MAX);
    int process = getpid();
    while (atomic_exchange(&lock->holder, process) == process)
        sched_yield();
    lock->saved_mask = mask;
    lock->paused = paused;
}

void mt_unlock(struct mt_lock *lock)
{
    uint64_t mask = lock->saved_mask;
    bool paused = lock->paused;
    lock->holder = 0;
    mt_signal_mask(SIG_SETMASK, mask);
    if (paused)
        mt_lock_hooks.resume();
}
