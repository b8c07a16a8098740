/* A signal to each thread whenever it has caused so many events. PAPI only names the event: the
 * signal is our own, which the application cannot see. */
#ifndef MT_HPMPROF_OVERFLOW_H
#define MT_HPMPROF_OVERFLOW_H

#include "runtime/session/thread.h"

/* Opens the event on every thread, present and to come, switched off. A `threshold` of 0 is chosen
 * to suit the event, and one that is too low is raised. Returns NULL, or the cause of a failure. */
const char *mt_overflow_open(const char *name, uint64_t *threshold);

void mt_overflow_switch(bool on);

/* Whether the event sent this signal. Signal-safe. */
bool mt_overflow_sent(const struct mt_thread *thread, const siginfo_t *info);

#endif
