#include "sampling/timer/alarm.h"

#include "base/pages.h"
#include "runtime/signals/signals.h"
#include "sampling/timer/cpu_clock.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int mt_alarm_open_posix(struct mt_alarm *alarm, int tid)
{
    clockid_t clock = mt_cpu_clock_id(tid, MT_CPU_EXACT);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = MT_SIGNAL,
                             .sigev_value.sival_ptr = (void *)&mt_signal_timer_tag};
    event._sigev_un._tid = tid;
    alarm->posix = syscall(SYS_timer_create, clock, &event, &alarm->timer) == 0;
    return alarm->posix ? 0 : errno;
}

int mt_alarm_open(struct mt_alarm *alarm, int tid)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = 1000000000,
                                         .disabled = 1};
    alarm->refusal = mt_perf_open(&alarm->event, &attributes, tid, NULL);
    if (!alarm->refusal)
        alarm->refusal = mt_perf_notify(&alarm->event, tid);
    if (!alarm->refusal)
        return 0;
    mt_perf_close(&alarm->event);
    return mt_alarm_open_posix(alarm, tid);
}

void mt_alarm_pin(struct mt_alarm *alarm)
{
    if (!alarm->pin && mt_perf_is_open(&alarm->event))
        alarm->pin =
            mt_pages_map(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, alarm->event.fd, 0);
}

bool mt_alarm_is_lost(const struct mt_alarm *alarm)
{
    return alarm->event.fd && !mt_perf_is_open(&alarm->event);
}

bool mt_alarm_set(const struct mt_alarm *alarm, uint64_t period_ns)
{
    struct timespec period = {(time_t)(period_ns / 1000000000), (long)(period_ns % 1000000000)};
    if (alarm->posix)
        return !syscall(SYS_timer_settime, alarm->timer, 0, &(struct itimerspec){period, period},
                        NULL);
    return !mt_perf_control(&alarm->event, PERF_EVENT_IOC_PERIOD, &period_ns);
}

void mt_alarm_start(const struct mt_alarm *alarm, uint64_t period_ns)
{
    /* A perf event that is enabled first runs out what was left of its old period. */
    mt_perf_control(&alarm->event, PERF_EVENT_IOC_ENABLE, NULL);
    mt_alarm_set(alarm, period_ns);
}

void mt_alarm_stop(const struct mt_alarm *alarm)
{
    if (alarm->posix)
        mt_alarm_set(alarm, 0);
    else
        mt_perf_control(&alarm->event, PERF_EVENT_IOC_DISABLE, NULL);
}

bool mt_alarm_sent(const struct mt_alarm *alarm, const siginfo_t *info)
{
    return alarm->posix ? info->si_code == SI_TIMER && info->si_timerid == alarm->timer &&
                              mt_signal_looks_ours(info)
                        : mt_perf_sent(&alarm->event, info);
}

void mt_alarm_close(struct mt_alarm *alarm)
{
    if (alarm->posix)
        syscall(SYS_timer_delete, alarm->timer);
    alarm->posix = false;
    mt_perf_close(&alarm->event);
    mt_pages_put(alarm->pin, (size_t)getpagesize());
    alarm->pin = NULL;
}
