/* Every thread has a meter, which runs from start to end. Before anything changes what a thread's
 * events are credited to, its meter is "settled": what it counted since the last time goes to each
 * region that the thread is in, which are its own and the main thread's. */
#include "hpmprof/counters.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/settings.h"
#include "hpmprof/choice.h"
#include "hpmprof/warn.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "runtime/session/tasks.h"

#include <pthread.h>

enum { MOST_THREADS = 1024, MOST_OPEN = 256 };
enum { WHOLE = MT_MOST_REGIONS, CONTROLLED, ACCOUNTS };
enum { NODE, MAIN }; /* the first two of `counted` */

struct account {
    uint64_t calls, units;
    uint64_t openers, opened; /* threads that have it open; since when, by region_clock */
    uint64_t values[MT_MOST_EVENTS];
};

struct counted {
    struct mt_hpm_meter meter;
    unsigned open_count;
    uint32_t open[MOST_OPEN];
};

static struct state {
    bool collecting, enabled, controlled;
    uint64_t last_units, region_clock; /* the second runs only while regions are counted */
    struct mt_events events;
    size_t counted_count;
    struct account accounts[ACCOUNTS];
    struct counted counted[MOST_THREADS];
} * state;

enum phase { IDLE, STARTING, RUNNING, FINISHED };
static _Atomic enum phase phase;
static bool wanted;
static struct mt_lock lock;
static int cancellation;

static void release(void)
{
    int theirs = cancellation;
    mt_unlock(&lock);
    pthread_setcancelstate(theirs, NULL);
}

/* Takes the lock if the counters are running. PAPI has cancellation points. */
static bool acquire(void)
{
    if (phase != RUNNING)
        return false;
    int theirs;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &theirs);
    mt_lock(&lock);
    cancellation = theirs;
    if (phase == RUNNING)
        return true;
    release();
    return false;
}

static bool counts_regions(void)
{
    return state->collecting && state->enabled;
}

static void advance_clocks(void)
{
    uint64_t now = mt_clock_now(), passed = now > state->last_units ? now - state->last_units : 0;
    state->last_units += passed;
    state->accounts[WHOLE].units += passed;
    state->accounts[CONTROLLED].units += state->collecting ? passed : 0;
    state->region_clock += counts_regions() ? passed : 0;
}

static uint32_t *find_open(struct counted *thread, uint32_t region)
{
    for (unsigned i = 0; i < thread->open_count; i++)
        if (thread->open[i] == region)
            return &thread->open[i];
    return NULL;
}

static void credit(uint32_t account, const struct mt_hpm_meter *meter, const uint64_t *counts)
{
    for (size_t i = 0; i < meter->count; i++)
        state->accounts[account].values[meter->gauges[i].event - state->events.items] += counts[i];
}

static void settle(struct counted *thread)
{
    uint64_t counts[MT_MOST_EVENTS];
    struct counted *first = &state->counted[MAIN];
    mt_hpm_meter_read(&thread->meter, counts);
    credit(WHOLE, &thread->meter, counts);
    if (state->collecting)
        credit(CONTROLLED, &thread->meter, counts);
    if (!counts_regions())
        return;
    for (unsigned i = 0; i < thread->open_count; i++)
        credit(thread->open[i], &thread->meter, counts);
    for (unsigned i = 0; thread != first && i < first->open_count; i++)
        if (!find_open(thread, first->open[i]))
            credit(first->open[i], &thread->meter, counts);
}

static void settle_all(void)
{
    for (size_t i = 0; i < state->counted_count; i++)
        settle(&state->counted[i]);
    advance_clocks();
}

/* Before the thread's regions change. */
static void settle_for(struct counted *thread)
{
    if (thread == &state->counted[MAIN]) {
        settle_all();
    } else {
        settle(thread);
        advance_clocks();
    }
}

/* With 0, a free one. */
static struct counted *counted_thread(int tid)
{
    for (size_t i = tid ? MAIN : MAIN + 1; i < state->counted_count; i++)
        if (state->counted[i].meter.tid == tid)
            return &state->counted[i];
    return NULL;
}

static void open_region(struct counted *thread, uint32_t region)
{
    struct account *account = &state->accounts[region];
    if (thread->open_count == MOST_OPEN || find_open(thread, region))
        return;
    thread->open[thread->open_count++] = region;
    account->calls += counts_regions();
    if (account->openers++ == 0)
        account->opened = state->region_clock;
}

static void close_region(struct counted *thread, uint32_t *place)
{
    struct account *account = &state->accounts[*place];
    *place = thread->open[--thread->open_count];
    if (--account->openers == 0)
        account->units += state->region_clock - account->opened;
}

static void retire(struct counted *thread)
{
    settle_for(thread);
    while (thread->open_count)
        close_region(thread, thread->open);
    mt_hpm_meter_close(&thread->meter);
}

static void count_thread(int tid)
{
    if (!acquire())
        return;
    bool known = counted_thread(tid);
    struct counted *thread = known ? NULL : counted_thread(0);
    if (!known && !thread && state->counted_count < MOST_THREADS)
        thread = &state->counted[state->counted_count++];
    if (thread)
        thread->meter.tid = tid;
    const char *cause = NULL;
    for (size_t i = 0; !known && i < state->events.count; i++) {
        struct mt_hpm_event *event = &state->events.items[i];
        if (event->route == MT_THROUGH_PAPI_UNCORE)
            continue;
        const char *failure =
            thread ? mt_hpm_meter_add(&thread->meter, event) : "there are too many";
        event->missed_threads += failure != NULL;
        cause = failure ? failure : cause;
    }
    if (thread)
        mt_hpm_meter_start(&thread->meter);
    release();
    if (cause)
        mt_warn_job("the counters leave out some threads: %s", cause);
}

static void start_meter(struct mt_hpm_meter *meter)
{
    const char *failure = mt_hpm_meter_start(meter);
    if (failure)
        mt_hpm_warn("PAPI could not start its events: %s", failure);
}

static void begin(void)
{
    enum phase idle = IDLE;
    if (!atomic_compare_exchange_strong(&phase, &idle, STARTING))
        return;
    state = mt_pages_get(sizeof *state);
    if (!state) {
        mt_warn("there is no memory for counters");
        return;
    }
    struct counted *first = &state->counted[MAIN];
    first->meter.tid = mt_session.main_thread->tid;
    mt_events_choose(&state->events, &first->meter, &state->counted[NODE].meter);
    start_meter(&state->counted[NODE].meter);
    start_meter(&first->meter);
    state->counted_count = MAIN + 1;
    state->collecting = mt_session.collecting;
    state->enabled = true;
    state->last_units = mt_clock_now();
    state->accounts[WHOLE].calls = 1;
    state->accounts[CONTROLLED].calls = state->collecting;
    for (uint32_t at = mt_session.main_thread->context; at; at = mt_context_parent(at))
        open_region(first, mt_context_region(at));
    phase = RUNNING;
    mt_tasks_each(count_thread);
}

void mt_counters_want(void)
{
    wanted = true;
    begin();
}

void mt_counters_finish(void)
{
    if (!acquire())
        return;
    settle_all();
    for (size_t i = 0; i < state->counted_count; i++)
        mt_hpm_meter_close(&state->counted[i].meter);
    mt_events_release_node();
    phase = FINISHED;
    release();
    for (size_t i = 0; i < state->events.count && !mt_session.restarting; i++)
        if (state->events.items[i].lost)
            mt_warn("event %s is not reported, since its counter could not always be read",
                    state->events.items[i].name);
}

void mt_counters_enable(bool on)
{
    if (!acquire())
        return;
    settle_all();
    state->enabled = on;
    release();
}

static void clear(struct account *account)
{
    *account = (struct account){.calls = counts_regions() ? account->openers : 0,
                                .openers = account->openers,
                                .opened = state->region_clock};
}

void mt_counters_reset(uint32_t region)
{
    if (!acquire())
        return;
    settle_all();
    clear(&state->accounts[region]);
    release();
}

/* An earlier session's state is not unmapped, since another thread may be saving a part from it. */
static void start(void)
{
    phase = IDLE;
    if (wanted || mt_events_wanted())
        begin();
}

/* As in mpitrace, the account of the whole run goes on regardless. */
static void reset(void)
{
    if (!acquire())
        return;
    settle_all();
    for (uint32_t region = 0; region < mt_region_count(); region++)
        clear(&state->accounts[region]);
    state->accounts[CONTROLLED] = (struct account){.calls = state->collecting};
    state->controlled = true;
    release();
}

static void collecting(bool on)
{
    if (!acquire())
        return;
    settle_all();
    state->collecting = on;
    state->controlled = true;
    state->accounts[CONTROLLED].calls += on;
    release();
}

static void thread_start(struct mt_thread *thread)
{
    count_thread(thread->tid);
}

static void thread_stop(struct mt_thread *thread)
{
    if (!acquire())
        return;
    struct counted *counted = counted_thread(thread->tid);
    if (counted)
        retire(counted);
    mt_papi_leave_thread();
    release();
}

static void region_begin(struct mt_thread *thread, uint32_t region)
{
    if (!acquire())
        return;
    struct counted *counted = counted_thread(thread->tid);
    if (counted) {
        settle_for(counted);
        open_region(counted, region);
    }
    release();
}

static void region_end(struct mt_thread *thread, uint32_t region)
{
    if (!acquire())
        return;
    struct counted *counted = counted_thread(thread->tid);
    uint32_t *place = counted ? find_open(counted, region) : NULL;
    if (place) {
        settle_for(counted);
        close_region(counted, place);
    }
    release();
}

static bool reports(const struct mt_hpm_event *event)
{
    const struct mt_gauge *node_gauges = state->counted[NODE].meter.gauges;
    bool counted_here = event->route != MT_THROUGH_PAPI_UNCORE;
    for (size_t i = 0; i < MT_MOST_EVENTS; i++)
        counted_here |= node_gauges[i].event == event;
    return counted_here && !event->lost;
}

static void collect_account(struct mt_profile *profile, uint32_t index, const char *name,
                            uint64_t position)
{
    const struct account *account = &state->accounts[index];
    uint64_t units =
        account->units + (account->openers ? state->region_clock - account->opened : 0);
    if (!account->calls && !units)
        return;
    uint64_t rank = (uint64_t)mt_session.identity.rank;
    mt_text region = mt_profile_text(profile, name);
    /* A region of the application's that has an automatic one's name would be added to it. */
    if (MT_PROFILE_FIND(profile, counter_region, .rank = rank, .region = region))
        return;
    MT_PROFILE_ADD(profile, counter_region, .rank = rank, .region = region,
                   .group = state->events.group, .position = position,
                   .calls = MT_MAX(account->calls, account->openers), .left_open = account->openers,
                   .time_s = (double)units * mt_clock_seconds_per_unit());
    for (size_t i = 0; i < state->events.count; i++)
        if (reports(&state->events.items[i]))
            MT_PROFILE_ADD(profile, counter, .rank = rank, .region = region,
                           .event = mt_profile_text(profile, state->events.items[i].name),
                           .value = (int64_t)account->values[i] < 0 ? 0 : account->values[i]);
}

static void collect(struct mt_profile *profile)
{
    if (phase == IDLE || phase == STARTING)
        return;
    /* This may run in a signal handler. Reading a started set takes no lock of PAPI's and allocates
     * nothing, and our own lock keeps every other use of the sets out. */
    if (acquire()) {
        settle_all();
        release();
    }
    bool by_time = mt_settings.profile_end > mt_settings.profile_begin;
    for (size_t i = 0; i < state->events.count; i++)
        if (reports(&state->events.items[i]))
            MT_PROFILE_ADD(profile, counter_event, .group = state->events.group,
                           .event = mt_profile_text(profile, state->events.items[i].name),
                           .position = i, .missed_threads = state->events.items[i].missed_threads);
    collect_account(profile, WHOLE, MT_WHOLE_REGION, 0);
    if (state->controlled)
        collect_account(profile, CONTROLLED, by_time ? MT_WINDOW_REGION : MT_CONTROLLED_REGION, 1);
    for (uint32_t region = 0; region < mt_region_count(); region++)
        collect_account(profile, region, mt_region_name(region), region + 2);
}

MT_MODULE(counters) = {.start = start,
                       .stop = mt_counters_finish,
                       .reset = reset,
                       .collecting = collecting,
                       .thread_start = thread_start,
                       .thread_stop = thread_stop,
                       .region_begin = region_begin,
                       .region_end = region_end,
                       .collect = collect};
