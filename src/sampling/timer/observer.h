/* A thread of ours that looks at the application's threads just after each instant. It finds where
 * they are blocked, without waking them, and which are idle (docs/internals/time.md). */
#ifndef MT_SAMPLING_TIMER_OBSERVER_H
#define MT_SAMPLING_TIMER_OBSERVER_H

#include "base/compiler.h"

/* Starts it, if the settings and the kind of program call for it. The accounts must be open. */
void mt_observer_start(void);

/* A tick has missed its instant, so the observer should look at the next ones. Signal-safe. */
void mt_observer_alert(void);

/* The CPU time that it takes at an instant, on average. Signal-safe. */
uint64_t mt_observer_cost_ns(void);

#endif
