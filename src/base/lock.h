/* A lock for short work that signal handlers share with ordinary code. No handler runs on a thread
 * that holds one, so a handler never waits for the very code that it interrupted.
 *
 * Blocking signals would cost two system calls each time. Instead, once our front handler receives
 * all signals, it asks mt_lock_postpones, and puts off a signal that arrives at such a moment until
 * the thread's last unlock. Without that handler, signals are really blocked. */
#ifndef MT_BASE_LOCK_H
#define MT_BASE_LOCK_H

#include "base/compiler.h"

struct mt_lock {
    _Atomic int holder; /* a process id, so that a forked child is not shut out for ever */
    bool paused;
};

/* Set by the layers above. */
extern struct mt_lock_hooks {
    /* The tracer takes locks too, so a window must not run while one is held. `pause` returns
     * whether there was a window to pause. */
    bool (*pause)(void);
    void (*resume)(void);
    /* Set while the front handler receives all signals. It is called with every signal blocked. It
     * delivers the one that was put off, if any, and gives the thread `mask` again. */
    void (*_Atomic catch_up)(uint64_t mask);
} mt_lock_hooks;

void mt_lock(struct mt_lock *lock);
void mt_unlock(struct mt_lock *lock);

/* For the front handler: whether the interrupted code holds a lock. If so, this changes `mask`,
 * which is that code's, to block all further signals until the unlock. */
bool mt_lock_postpones(uint64_t *mask);

/* Changes the calling thread's signal mask, in which signal n is bit n - 1, and returns the old
 * one. Under a lock, signals stay blocked, and the change takes effect at the unlock. */
uint64_t mt_signal_mask(int how, uint64_t mask);

static inline uint64_t mt_signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

#endif
