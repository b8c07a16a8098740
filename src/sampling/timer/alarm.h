/* A timer that sends MT_SIGNAL to one thread after so much of its CPU time, and repeats. It is a
 * perf event or, where those are refused, a POSIX timer, which fires only at the kernel's ticks.
 * Signal-safe. A zeroed struct is a closed alarm. */
#ifndef MT_SAMPLING_TIMER_ALARM_H
#define MT_SAMPLING_TIMER_ALARM_H

#include "sampling/perf.h"

struct mt_alarm {
    struct mt_perf event;
    bool posix;
    int timer;
    int refusal; /* why perf was refused: an errno value, or 0 */
};

/* Opens it, stopped. Returns 0 or an errno value. */
int mt_alarm_open(struct mt_alarm *alarm, int tid);

/* The same for one that rides on those of the kernel's own ticks that find the thread in user code.
 * It causes no interrupt, so it is cheap. It stays closed if there can be none. */
void mt_alarm_open_passenger(struct mt_alarm *alarm, int tid);

void mt_alarm_start(const struct mt_alarm *alarm, uint64_t period_ns);
/* Restarts a running alarm with another period. */
void mt_alarm_set(const struct mt_alarm *alarm, uint64_t period_ns);
void mt_alarm_stop(const struct mt_alarm *alarm);

bool mt_alarm_sent(const struct mt_alarm *alarm, const siginfo_t *info);
void mt_alarm_close(struct mt_alarm *alarm);

#endif
