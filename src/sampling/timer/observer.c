#include "sampling/timer/observer.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/settings.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "sampling/timer/accounts.h"
#include "sampling/timer/cpu_clock.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/sightings.h"
#include "sampling/timer/survey.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { AUTO, ALWAYS, NEVER }; /* the choices of MEMTRACE_OBSERVER */

static _Atomic int started_in;   /* the process that has an observer in this session, or 0 */
static _Atomic int observer_tid; /* 0 until it runs */
static _Atomic uint32_t stopping;
static _Atomic uint32_t news; /* changes when the observer is to wake early */
static _Atomic bool resting;  /* it is skipping instants */
static _Atomic uint64_t cost_ns;

/* With a table of descriptors of its own, the observer can open files at any moment without taking
 * a number from the application, and keeps none of the application's files open. */
static bool leave_shared_descriptors(void)
{
    enum { SYS_CLOSE_RANGE = 436, UNSHARE_FIRST = 2, MOST_CLOSED = 1 << 16 };
    if (syscall(SYS_CLOSE_RANGE, 0, ~0U, UNSHARE_FIRST) != 0) { /* it is new in Linux 5.9 */
        struct rlimit limit = {MOST_CLOSED, MOST_CLOSED};
        if (syscall(SYS_unshare, CLONE_FILES) != 0)
            return false;
        getrlimit(RLIMIT_NOFILE, &limit);
        for (rlim_t fd = 0; fd < MT_MIN(limit.rlim_cur, (rlim_t)MOST_CLOSED); fd++)
            syscall(SYS_close, fd);
    }
    /* These take the standard numbers, so that a message cannot land in a file of ours. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        syscall(SYS_openat, AT_FDCWD, "/", O_PATH | O_CLOEXEC);
    return true;
}

/* A short time slice lets a thread preempt others as soon as it wakes, since Linux 6.12. */
static void ask_to_wake_on_time(void)
{
    enum { SHORTEST_SLICE_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    syscall(SYS_prctl, PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0 &&
        attributes.policy == SCHED_OTHER) {
        attributes.runtime = SHORTEST_SLICE_NS;
        syscall(SYS_sched_setattr, 0, &attributes, 0);
    }
}

static void wake(void)
{
    news++;
    syscall(SYS_futex, &news, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

/* Returns false if it was woken early. */
static bool sleep_until(uint64_t ns, uint32_t news_before)
{
    struct timespec until = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    while (news == news_before && mt_clock_ns() < ns)
        syscall(SYS_futex, &news, FUTEX_WAIT_BITSET_PRIVATE, news_before, &until, NULL,
                FUTEX_BITSET_MATCH_ANY);
    return news == news_before;
}

/* The mean over about the last sixteen looks. */
static void measure_cost(uint64_t instants)
{
    enum { MEMORY = 16 };
    static uint64_t cpu_before_ns, recent_ns, recent_instants;
    uint64_t cpu_ns = mt_cpu_clock_ns(observer_tid, MT_CPU_EXACT);
    recent_ns += cpu_ns - MT_MIN(cpu_ns, cpu_before_ns) - recent_ns / MEMORY;
    recent_instants += MEMORY * instants - recent_instants / MEMORY;
    cpu_before_ns = cpu_ns;
    cost_ns = MEMORY * recent_ns / recent_instants;
}

/* Looks at an instant once the ticks that were on time have told their part. Waking costs as much
 * as a tick. So while the ticks tell everything, it looks only at one instant in eight. */
static void observe_instants(void)
{
    enum { DELAY_NS = MT_ON_TIME_NS + 50000, RESTING_STRIDE = 8, LOOKS_AFTER_ALERT = 8 };
    uint64_t epoch = mt_session.identity.epoch_ns, before = mt_clock_ns();
    for (unsigned alert_for = LOOKS_AFTER_ALERT;;) {
        uint32_t news_before = news;
        if (stopping)
            return;
        resting = !alert_for;
        uint64_t instants = alert_for ? 1 : RESTING_STRIDE, stride = instants * mt_instants_used();
        uint64_t instant = MT_ROUND_UP(mt_instant_next(mt_clock_ns() - epoch), stride);
        if (!sleep_until(epoch + mt_instant_time(instant) + DELAY_NS, news_before)) {
            alert_for = MT_MAX(alert_for, (unsigned)LOOKS_AFTER_ALERT);
            before = mt_clock_ns();
            continue;
        }
        uint64_t now = mt_clock_ns();
        unsigned wanted = mt_survey(instant, now - before);
        alert_for = MT_MAX(alert_for - (alert_for > 0), wanted);
        before = now;
        measure_cost(instants);
    }
}

void mt_observer_alert(void)
{
    if (resting && atomic_exchange(&resting, false))
        wake();
}

static void *observe(void *unused)
{
    fesetenv(FE_DFL_ENV); /* it has inherited any floating-point traps that the program enabled */
    observer_tid = gettid();
    mt_accounts_own_thread(observer_tid);
    if (!leave_shared_descriptors()) {
        mt_note("blocked time has no place in the code, and idle threads are unknown, since our "
                "thread could not have descriptors of its own (%s)",
                mt_error_text(errno));
        return unused;
    }
    ask_to_wake_on_time();
    if (mt_survey_begin())
        observe_instants();
    return unused;
}

static void start_thread(void)
{
    int none = 0;
    if (mt_settings.observer == NEVER ||
        !atomic_compare_exchange_strong(&started_in, &none, getpid()))
        return;
    stopping = 0;
    observer_tid = 0;
    if (!mt_thread_start_own(observe)) {
        started_in = 0;
        mt_note("no thread could be started to find where the program blocks");
    }
}

/* A second thread would slow the malloc and stdio of a program that has only one, and make it fail
 * to enter a user namespace. */
void mt_observer_start(void)
{
    started_in = 0;
    resting = false;
    cost_ns = 0;
    if (mt_session.identity.uses_mpi || mt_settings.observer == ALWAYS || mt_threads->next)
        start_thread();
}

uint64_t mt_observer_cost_ns(void)
{
    return cost_ns;
}

/* Waits until the thread is gone. If it outlived all others, the C library would run the exit
 * handlers on it, where the application's descriptors are missing. */
static void stop(void)
{
    enum { PAUSE_NS = 50000, MOST_PAUSES = 40000 };
    if (started_in != getpid() || atomic_exchange(&stopping, 1))
        return;
    wake();
    for (int i = 0; i < MOST_PAUSES; i++) {
        if (observer_tid && syscall(SYS_tgkill, getpid(), observer_tid, 0) != 0)
            return;
        syscall(SYS_nanosleep, &(struct timespec){0, PAUSE_NS}, NULL);
    }
}

static void thread_start(struct mt_thread *thread)
{
    if (thread != mt_session.main_thread && mt_accounts_are_open() && mt_session.main_thread->tid)
        start_thread();
    mt_observer_alert();
}

static void thread_stop(struct mt_thread *thread)
{
    if (thread == mt_session.main_thread)
        stop();
}

MT_MODULE(observer) = {.stop = stop, .thread_start = thread_start, .thread_stop = thread_stop};
