#include "base/lock.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

struct mt_lock_hooks mt_lock_hooks;

static MT_THREAD_LOCAL volatile struct {
    unsigned held; /* how many locks the thread holds or waits for */
    bool blocked;  /* all signals are blocked until its last unlock, which restores `mask` */
    uint64_t mask;
} this_thread;

static _Atomic int process; /* remembered, since getpid is a system call */

static void learn_process(void)
{
    process = getpid();
}

__attribute__((constructor(101))) static void follow_forks(void)
{
    learn_process();
    pthread_atfork(NULL, NULL, learn_process);
}

static uint64_t change_kernel_mask(int how, uint64_t mask)
{
    uint64_t old = 0;
    syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
    return old;
}

static void block_until_unlock(void)
{
    uint64_t old = change_kernel_mask(SIG_BLOCK, UINT64_MAX);
    /* A signal may have been put off just before that call. The mask cannot show this under an
     * emulator, which keeps some signals for itself. In a handler, all were blocked already. */
    if (!this_thread.blocked &&
        (old | mt_signal_bit(SIGKILL) | mt_signal_bit(SIGSTOP)) != UINT64_MAX) {
        this_thread.mask = old;
        this_thread.blocked = true;
    }
}

uint64_t mt_signal_mask(int how, uint64_t mask)
{
    if (this_thread.held && !this_thread.blocked)
        block_until_unlock();
    if (!this_thread.blocked)
        return change_kernel_mask(how, mask);
    uint64_t old = this_thread.mask;
    this_thread.mask = how == SIG_SETMASK ? mask : how == SIG_BLOCK ? old | mask : old & ~mask;
    return old;
}

bool mt_lock_postpones(uint64_t *mask)
{
    if (!this_thread.held)
        return false;
    this_thread.mask = *mask;
    this_thread.blocked = true;
    *mask = UINT64_MAX;
    return true;
}

static bool pause_window(void)
{
    return mt_lock_hooks.pause && mt_lock_hooks.pause();
}

void mt_lock(struct mt_lock *lock)
{
    if (!process) /* before our constructor */
        learn_process();
    bool paused = pause_window();
    this_thread.held++;
    paused = paused || pause_window(); /* a tick may have begun a window just before the count */
    if (!mt_lock_hooks.catch_up && !this_thread.blocked)
        block_until_unlock();
    /* A child that was made without the C library's fork still has its parent's `process`, and
     * none of the parent's threads to wait for. */
    while (atomic_exchange(&lock->holder, process) == process && process == getpid())
        sched_yield();
    lock->paused = paused;
}

void mt_unlock(struct mt_lock *lock)
{
    bool paused = lock->paused;
    atomic_store_explicit(&lock->holder, 0, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (--this_thread.held == 0 && this_thread.blocked) {
        void (*catch_up)(uint64_t) = mt_lock_hooks.catch_up;
        this_thread.blocked = false;
        if (catch_up)
            catch_up(this_thread.mask);
        else
            change_kernel_mask(SIG_SETMASK, this_thread.mask);
    }
    if (paused)
        mt_lock_hooks.resume();
}
