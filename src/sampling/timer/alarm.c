#include "sampling/timer/alarm.h"

#include "base/file.h"
#include "runtime/session/notes.h"
#include "runtime/signals/signals.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The low bits of the id of a thread's clock. */
enum { USER_TIME = 5, SCHEDULED_TIME = 6 };

static int open_posix(struct mt_alarm *alarm, int tid, unsigned kind)
{
    clockid_t clock = (clockid_t)(~(unsigned)tid << 3 | kind);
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
    return open_posix(alarm, tid, SCHEDULED_TIME);
}

void mt_alarm_open_passenger(struct mt_alarm *alarm, int tid)
{
    /* A CPU that runs without the kernel's tick would have to take it up for us. */
    char tickless[8];
    mt_file_read_line("/sys/devices/system/cpu/nohz_full", tickless, sizeof tickless);
    if (tickless[0] < '0' || tickless[0] > '9')
        open_posix(alarm, tid, USER_TIME);
}

void mt_alarm_set(const struct mt_alarm *alarm, uint64_t period_ns)
{
    struct timespec period = {(time_t)(period_ns / 1000000000), (long)(period_ns % 1000000000)};
    if (alarm->posix)
        syscall(SYS_timer_settime, alarm->timer, 0, &(struct itimerspec){period, period}, NULL);
    else
        mt_perf_control(&alarm->event, PERF_EVENT_IOC_PERIOD, &period_ns);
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
    return alarm->posix ? info->si_code == SI_TIMER && mt_signal_looks_ours(info)
                        : mt_perf_sent(&alarm->event, info);
}

void mt_alarm_close(struct mt_alarm *alarm)
{
    if (alarm->posix)
        syscall(SYS_timer_delete, alarm->timer);
    alarm->posix = false;
    uint64_t id = 0;
    mt_perf_control(&alarm->event, PERF_EVENT_IOC_ID, &id);
    if (alarm->event.fd && id != alarm->event.id)
        mt_note("the application closed the descriptor of a thread's timer, so the thread was not "
                "sampled from then on");
    mt_perf_close(&alarm->event);
}
