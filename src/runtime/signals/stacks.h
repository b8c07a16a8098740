/* Every signal arrives on a stack of ours, since the application's may be nearly full. One meant
 * for the application is then moved to where the kernel would have put it. Where frames cannot be
 * moved (arch/signal_frame.h), we have no stack. Signal-safe. */
#ifndef MT_RUNTIME_SIGNALS_STACKS_H
#define MT_RUNTIME_SIGNALS_STACKS_H

#include "runtime/session/thread.h"

#define MT_STACK_AUTODISARM (1U << 31) /* the kernel's SS_AUTODISARM, which glibc does not name */

/* Gives the thread a signal stack, and notes the application's. Returns whether it now has one. */
bool mt_stacks_prepare(struct mt_thread *thread);
stack_t mt_stacks_ours(const struct mt_thread *thread);

/* Makes `stack` the one on which the kernel delivers the calling thread's signals. */
void mt_stacks_register(const stack_t *stack);

bool mt_stack_holds(const stack_t *stack, uintptr_t address);

/* Calls function(argument) on the thread's signal stack, if any. Signals must be blocked. */
void mt_stacks_call(const struct mt_thread *thread, void (*function)(void *), void *argument);

/* Calls function(argument) with all signals blocked, on our signal stack if the thread has one:
 * the application's may be a small one. */
void mt_signals_call(void (*function)(void *), void *argument);

/* Whether `address` is on the thread's signal stack. */
bool mt_signals_stack_holds(const struct mt_thread *thread, uintptr_t address);

/* The top of the thread's signal stack, which is free whenever all signals are blocked outside a
 * handler. NULL if it has none, as on other CPUs than x86-64 and with a shadow stack. */
void *mt_signals_stack_top(const struct mt_thread *thread);

#endif
