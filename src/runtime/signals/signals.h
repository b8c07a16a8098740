/* Our signal, and our place in front of the application's handlers
 * (docs/internals/architecture.md). */
#ifndef MT_RUNTIME_SIGNALS_SIGNALS_H
#define MT_RUNTIME_SIGNALS_SIGNALS_H

#include "runtime/signals/sharing.h"
#include "runtime/signals/stacks.h"

/* Takes over the handlers. Until then, every interposed function only passes its call on. */
void mt_signals_start(void);

/* On the thread itself: gives it our signal stack and unblocks MT_SIGNAL; and undoes that. */
void mt_signals_thread_start(struct mt_thread *thread, bool blocks_signal);
void mt_signals_thread_stop(struct mt_thread *thread);

/* Whether the application believes that the calling thread has MT_SIGNAL blocked. */
bool mt_signals_believed_blocked(const struct mt_thread *thread);

#endif
