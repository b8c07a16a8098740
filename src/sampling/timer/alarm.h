/* A timer that sends MT_SIGNAL to one thread after so much of its CPU time, and repeats. It is a
 * perf event or, where those are refused, a POSIX timer, which fires only at the kernel's own timer
 * interrupts. Signal-safe. A zeroed struct is a closed alarm. */
#ifndef MT_SAMPLING_TIMER_ALARM_H
#define MT_SAMPLING_TIMER_ALARM_H

#include "sampling/perf.h"

struct mt_alarm {
    struct mt_perf event;
    void *pin;
    bool posix;
    int timer;
    int refusal; /* why perf was refused: an errno value, or 0 */
};

/* Opens it, stopped. Returns 0 or an errno value. */
int mt_alarm_open(struct mt_alarm *alarm, int tid);

/* The same, but it is always a POSIX timer. That counts the thread's time in the kernel too. */
int mt_alarm_open_posix(struct mt_alarm *alarm, int tid);

/* Keeps a perf event running even if the application closes its descriptor, by mapping a page of
 * it. Its next signal is then the chance to find it lost, and to open another. */
void mt_alarm_pin(struct mt_alarm *alarm);
bool mt_alarm_is_lost(const struct mt_alarm *alarm);

void mt_alarm_start(const struct mt_alarm *alarm, uint64_t period_ns);
/* Restarts a running alarm with another period. False if it is closed or lost. */
bool mt_alarm_set(const struct mt_alarm *alarm, uint64_t period_ns);
void mt_alarm_stop(const struct mt_alarm *alarm);

bool mt_alarm_sent(const struct mt_alarm *alarm, const siginfo_t *info);
void mt_alarm_close(struct mt_alarm *alarm);

#endif
