/* Our signal, which the application may be using too. It stays unblocked while the application
 * believes it blocked, and one that the application sends must not be lost by merging with a tick
 * that is pending. Signal-safe. */
#ifndef MT_RUNTIME_SIGNALS_SHARING_H
#define MT_RUNTIME_SIGNALS_SHARING_H

#include "runtime/session/thread.h"

/* SIGURG is ignored by default, so one left over after exec does no harm, and it does not queue, so
 * a thread that blocks it cannot overflow. The application may use it too: what no module's
 * `signal` hook claims is passed on. */
#define MT_SIGNAL SIGURG

/* Whether a signal came from a perf event, or from a timer whose value points to the tag. */
extern const char mt_signal_timer_tag;
bool mt_signal_looks_ours(const siginfo_t *info);

/* The first 64 signals of a sigset_t, which are all that there are. */
static inline uint64_t *mt_mask_of(const sigset_t *set)
{
    return (uint64_t *)set;
}

/* The mask that the application believes the thread to have, given the `real` one. */
uint64_t mt_mask_shown(const struct mt_thread *thread, uint64_t real);

/* Remembers the mask that the application wants for code that runs at `stack_pointer`, and returns
 * the one to give the kernel. */
uint64_t mt_mask_accept(struct mt_thread *thread, uint64_t wanted, uintptr_t stack_pointer);

/* A reminder is an MT_SIGNAL of ours that means nothing in itself. It only makes the front handler
 * run. */
void mt_signal_remind_self(void);
bool mt_signal_is_reminder(const siginfo_t *info);

/* Sends the thread the application's MT_SIGNAL, as pthread_kill would. The kernel keeps only one of
 * that number pending, so we note that the thread is owed one, and send it a reminder. */
int mt_signal_owe(struct mt_thread *thread);

/* Called after one of ours has arrived. If the thread is owed one, this rewrites `info` as the
 * application's signal and returns true. */
bool mt_signal_repay(struct mt_thread *thread, siginfo_t *info);

#endif
