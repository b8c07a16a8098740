/* Our signal, and our place in front of the application's handlers (docs/architecture.md). */
#ifndef MT_CORE_SIGNALS_H
#define MT_CORE_SIGNALS_H

#include "core/thread.h"

/* It is ignored by default, so one left over after exec does no harm, and it does not queue, so a
 * thread that blocks it cannot overflow. The application may use it too: what no module's `signal`
 * hook claims is passed on. */
#define MT_SIGNAL SIGURG

/* Takes over the handlers. Until then, every interposed function only passes its call on. */
void mt_signals_start(void);

/* On the thread itself: gives it our signal stack and unblocks MT_SIGNAL; and undoes that. */
void mt_signals_thread_start(struct mt_thread *thread, bool blocks_signal);
void mt_signals_thread_stop(struct mt_thread *thread);

#endif
