/* Our signal, and our place in front of the application's handlers
 * (docs/internals/architecture.md). */
#ifndef MT_RUNTIME_SIGNALS_SIGNALS_H
#define MT_RUNTIME_SIGNALS_SIGNALS_H

#include "runtime/session/thread.h"

/* It is ignored by default, so one left over after exec does no harm, and it does not queue, so a
 * thread that blocks it cannot overflow. The application may use it too: what no module's `signal`
 * hook claims is passed on. */
#define MT_SIGNAL SIGURG

/* Takes over the handlers. Until then, every interposed function only passes its call on. */
void mt_signals_start(void);

/* On the thread itself: gives it our signal stack and unblocks MT_SIGNAL; and undoes that. */
void mt_signals_thread_start(struct mt_thread *thread, bool blocks_signal);
void mt_signals_thread_stop(struct mt_thread *thread);

/* Whether the application believes that the calling thread has MT_SIGNAL blocked. */
bool mt_signals_believed_blocked(const struct mt_thread *thread);

/* Calls function(argument) with all signals blocked, on our signal stack if the thread has one:
 * the application's may be a small one. */
void mt_signals_call(void (*function)(void *), void *argument);

/* Whether `address` is on the thread's signal stack. */
bool mt_signals_stack_holds(const struct mt_thread *thread, uintptr_t address);

/* The top of the thread's signal stack, which is free whenever all signals are blocked outside a
 * handler. NULL if it has none, as on other CPUs than x86-64 and with a shadow stack. */
void *mt_signals_stack_top(const struct mt_thread *thread);

/* Whether a signal came from a perf event, or from a timer whose value points to the tag. */
extern const char mt_signal_timer_tag;
bool mt_signal_looks_ours(const siginfo_t *info);

#endif
