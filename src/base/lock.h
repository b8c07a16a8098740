/* A lock for rare, short work that signal handlers share with ordinary code. It blocks signals
 * while it is held, so its holder cannot be interrupted by a handler that wants it. */
#ifndef MT_BASE_LOCK_H
#define MT_BASE_LOCK_H

#include "base/compiler.h"

struct mt_lock {
    _Atomic int holder; /* a process id, so that a forked child is not shut out for ever */
    uint64_t saved_mask;
    bool paused;
};

/* Set by the layer above. Blocking signals would end a sampling window, so one that is running is
 * paused while a lock is held. `pause` returns whether there was one. */
extern struct mt_lock_hooks {
    bool (*pause)(void);
    void (*resume)(void);
} mt_lock_hooks;

void mt_lock(struct mt_lock *lock);
void mt_unlock(struct mt_lock *lock);

/* Sets the calling thread's real signal mask, in which signal n is bit n - 1. Returns the old one.
 */
uint64_t mt_signal_mask(int how, uint64_t mask);

static inline uint64_t mt_signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

#endif
