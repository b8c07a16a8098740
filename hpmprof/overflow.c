#include "hpmprof/overflow.h"

#include "base/lock.h"
#include "hpmprof/kernel_events.h"
#include "hpmprof/papi.h"
#include "hpmprof/warn.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "runtime/session/tasks.h"
#include "runtime/signals/signals.h"

#include <errno.h>

enum { MOST_THREADS = 4096 };

/* With less than `least`, the handler alone would cause the next sample, and the program would
 * stand still. The usual ones are odd, so as not to fall in step with a loop. */
struct thresholds {
    uint64_t least, usual;
};
static const struct thresholds for_hardware = {10000, 25000009}, for_clocks = {200000, 10000000},
                               for_software = {1, 101};

static struct trigger {
    int tid; /* 0 while free */
    struct mt_perf event;
} triggers[MOST_THREADS];
static size_t trigger_count;
static struct perf_event_attr attributes;
static bool in_use, switched_on;
static struct mt_lock lock;

static struct trigger *trigger_of(int tid)
{
    for (size_t i = 0; i < trigger_count; i++)
        if (triggers[i].tid == tid)
            return &triggers[i];
    return NULL;
}

static void close_trigger(struct trigger *trigger)
{
    mt_perf_close(&trigger->event);
    trigger->tid = 0;
}

/* Returns 0 or an errno value. */
static int open_trigger(int tid)
{
    struct trigger *trigger = trigger_of(0);
    if (!trigger && trigger_count == MOST_THREADS)
        return EMFILE;
    trigger = trigger ? trigger : &triggers[trigger_count++];
    trigger->tid = tid;
    int error = mt_perf_open(&trigger->event, &attributes, tid, NULL);
    if (!error)
        error = mt_perf_notify(&trigger->event, tid);
    if (error)
        close_trigger(trigger);
    else if (switched_on)
        mt_perf_control(&trigger->event, PERF_EVENT_IOC_ENABLE, NULL);
    return error;
}

static void add_thread(int tid)
{
    mt_lock(&lock);
    int error = in_use && !trigger_of(tid) ? open_trigger(tid) : 0;
    mt_unlock(&lock);
    if (error && error != ESRCH)
        mt_warn_job("hpm_histogram leaves out some threads: %s", mt_kernel_event_error(error));
}

static void add_older_thread(int tid)
{
    if (!mt_task_blocks(tid, MT_SIGNAL))
        add_thread(tid);
}

static const struct thresholds *thresholds_for_event(void)
{
    if (attributes.type != PERF_TYPE_SOFTWARE)
        return &for_hardware;
    return attributes.config <= PERF_COUNT_SW_TASK_CLOCK ? &for_clocks : &for_software;
}

const char *mt_overflow_open(const char *name, uint64_t *threshold)
{
    attributes = (struct perf_event_attr){0};
    const char *failure = mt_kernel_event(name, &attributes) ? mt_kernel_event_refusal(&attributes)
                                                             : mt_papi_encode(name, &attributes);
    if (failure)
        return failure;
    const struct thresholds *thresholds = thresholds_for_event();
    attributes.sample_period =
        *threshold ? MT_MAX(*threshold, thresholds->least) : thresholds->usual;
    attributes.freq = 0;
    attributes.disabled = 1;
    mt_lock(&lock);
    trigger_count = 0;
    switched_on = false;
    int error = open_trigger(mt_thread_current->tid);
    in_use = !error;
    mt_unlock(&lock);
    if (error)
        return mt_kernel_event_error(error);
    if (*threshold && *threshold < thresholds->least)
        mt_hpm_warn("HPM_PROFILE_THRESHOLD is too low for the program to make progress; using %lu",
                    thresholds->least);
    *threshold = attributes.sample_period;
    mt_tasks_each(add_older_thread);
    return NULL;
}

void mt_overflow_switch(bool on)
{
    mt_lock(&lock);
    switched_on = on;
    for (size_t i = 0; in_use && i < trigger_count; i++)
        mt_perf_control(&triggers[i].event, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
                        NULL);
    mt_unlock(&lock);
}

bool mt_overflow_sent(const struct mt_thread *thread, const siginfo_t *info)
{
    const struct trigger *trigger = in_use ? trigger_of(thread->tid) : NULL;
    return trigger && mt_perf_sent(&trigger->event, info);
}

static void stop(void)
{
    mt_lock(&lock);
    for (size_t i = 0; i < trigger_count; i++)
        close_trigger(&triggers[i]);
    in_use = false;
    mt_unlock(&lock);
}

static void thread_start(struct mt_thread *thread)
{
    if (in_use)
        add_thread(thread->tid);
}

static void thread_stop(struct mt_thread *thread)
{
    if (!in_use)
        return;
    mt_lock(&lock);
    struct trigger *trigger = trigger_of(thread->tid);
    if (trigger)
        close_trigger(trigger);
    mt_unlock(&lock);
}

MT_MODULE(overflow) = {.stop = stop, .thread_start = thread_start, .thread_stop = thread_stop};
