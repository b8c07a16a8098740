/* The one handler that the kernel knows. It gives each signal to a module or to the application. */
#ifndef MT_RUNTIME_SIGNALS_DELIVER_H
#define MT_RUNTIME_SIGNALS_DELIVER_H

#include "arch/signal_frame.h"

/* It runs with every signal blocked. */
mt_handler mt_signals_front;

/* The `catch_up` hook of base/lock.h. */
void mt_signals_catch_up(uint64_t mask);

/* The mask that sigsuspend or one of its kind has put in place on this thread, or NULL. */
extern MT_THREAD_LOCAL const sigset_t *mt_waiting_mask;

#endif
