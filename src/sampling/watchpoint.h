/* A debug register of one thread, which sends it MT_SIGNAL just after it touches an aligned 8-byte
 * word. A thread has four. Signal-safe, and any thread may operate another's, one at a time.
 * A zeroed struct is a closed watchpoint. */
#ifndef MT_SAMPLING_WATCHPOINT_H
#define MT_SAMPLING_WATCHPOINT_H

#include "sampling/perf.h"

enum { MT_WATCHED_BYTES = 8 };

enum mt_watch_kind { MT_WATCH_ACCESSES, MT_WATCH_STORES };

struct mt_watchpoint {
    struct mt_perf event;
    bool armed;
    uint64_t hits, allowed; /* since it was opened */
};

/* Makes thread `tid`, the same until it is closed, watch the word around `address` in place of what
 * it watched. It switches itself off at the second hit, so a thread that cannot take the signal
 * just then is not slowed by further traps. Returns 0 or an errno value. */
int mt_watchpoint_arm(struct mt_watchpoint *point, int tid, uintptr_t address,
                      enum mt_watch_kind kind);

/* Returns whether it was hit since it was armed. Signals that are sent together arrive as one, so
 * this may be so although no signal said it. */
bool mt_watchpoint_disarm(struct mt_watchpoint *point);

static inline bool mt_watchpoint_sent(const struct mt_watchpoint *point, const siginfo_t *info)
{
    return mt_perf_sent(&point->event, info);
}

void mt_watchpoint_close(struct mt_watchpoint *point);

#endif
