/* Sharing that is slower than a stretch, such as one thread's results that another reads after a
 * barrier. A probe watches two words of a line that its owner has just used: other threads for
 * stores, and the owner for its return. A process has one probe at a time. Signal-safe. */
#ifndef MT_SAMPLING_SHARING_PROBE_H
#define MT_SAMPLING_SHARING_PROBE_H

#include "model/sharing/stretch.h"
#include "model/sharing/tally.h"
#include "runtime/session/thread.h"
#include "sampling/watchpoint.h"

#include <ucontext.h>

enum { MT_PROBED_WORDS = 2 };

/* A thread's part in probing. It is the start of its slot MT_SLOT_SHARING. */
struct mt_prober {
    struct mt_watchpoint points[MT_PROBED_WORDS];
    int tid; /* that they were opened for; the record passes from one thread to the next */
    struct mt_tally tally;
};

/* Whether a new probe may begin, or the present one has had its time. Quick. */
bool mt_probe_due(uint64_t now_ns);

/* Begins a probe of the visit's line, if one is still due. `returned` says that the thread is known
 * to have come back to the line already. These are called on `thread` itself. */
void mt_probe_begin(struct mt_thread *thread, const struct mt_visit *visit, bool returned);

/* The modules' `signal` hook. */
bool mt_probe_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context);

/* Closes the thread's watchpoints. A probe that it owns is dropped. Any thread may call it. */
void mt_probe_withdraw(struct mt_thread *thread);

/* Forgets the present probe, whose watchpoints must be closed or belong to a parent process. */
void mt_probe_forget(void);

#endif
