#include "sampling/timer/timer.h"

#include "arch/context.h"
#include "base/clock.h"
#include "base/flavour.h"
#include "base/format.h"
#include "base/lock.h"
#include "base/sort.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "runtime/session/tasks.h"
#include "runtime/signals/signals.h"
#include "sampling/source.h"
#include "sampling/timer/alarm.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/mpi_time.h"
#include "sampling/timer/paths.h"

#include <errno.h>

enum {
    USUAL_PERIOD_NS = 10000000,
    GLANCE_PERIOD_NS = 8000000,
    CALIBRATION_PERIOD_NS = 300000,
    SHORTEST_WAIT_NS = 200000, /* the alarm repeats until a tick sets it again */
    USUAL_COST_NS = 30000,
    DEAR_COST_NS = 40000,
    DEAREST_COST_NS = 160000,
    MOST_TICKERS = 4096,
    /* Glances are not in step across ranks, and a larger job has windows enough without them. */
    MOST_GLANCING_THREADS = 4,
};

/* Kept apart from the thread's record, since an older thread has none until its first tick. */
struct ticker {
    int tid; /* 0 while free */
    struct mt_alarm alarm, glances;
    uint64_t instant, period_ns; /* of the next tick */
};

struct totals {
    struct ticker *ticker;
    unsigned generation;
    uint64_t ticks, cpu_ns;
};

static struct ticker tickers[MOST_TICKERS];
static size_t ticker_count;
static struct mt_lock lock; /* for opening and closing them */
static struct mt_schedule schedule;
static bool ticking;
static uint64_t cost_ns = USUAL_COST_NS;
static unsigned stride = 1; /* 2 if only every other instant is used */
static struct ticker *_Atomic calibrating;
static _Atomic unsigned calibration_units;
static void (*driver)(struct mt_thread *, const struct mt_tick *);

/* Returns how long it is until the first usable instant that is at least `least_ns` away. */
static uint64_t plan_next(struct ticker *ticker, uint64_t least_ns)
{
    uint64_t now = mt_clock_ns() - mt_session.identity.epoch_ns;
    uint64_t next = mt_schedule_next(&schedule, now + least_ns);
    ticker->instant = MT_ROUND_UP(next, stride);
    return ticker->period_ns = mt_schedule_time(&schedule, ticker->instant) - now;
}

static void start_ticker(struct ticker *ticker)
{
    uint64_t wait = plan_next(ticker, SHORTEST_WAIT_NS);
    /* A thread or a stretch of collection that is shorter than a period meets an instant only by
     * chance, so the first tick stands for a whole one. */
    ticker->period_ns = stride * schedule.period_ns;
    mt_alarm_start(&ticker->alarm, wait);
    mt_alarm_start(&ticker->glances, schedule.period_ns * GLANCE_PERIOD_NS / USUAL_PERIOD_NS);
}

static bool gets_glances(const struct ticker *ticker)
{
    return mt_source_in_use() == MT_SOURCE_SOFT && mt_settings.period < 0 && !ticker->alarm.posix &&
           (ticker - tickers + 1) * mt_session.identity.size <= MOST_GLANCING_THREADS;
}

static struct ticker *ticker_of(int tid)
{
    for (size_t i = 0; i < ticker_count; i++)
        if (tickers[i].tid == tid)
            return &tickers[i];
    return NULL;
}

static struct ticker *open_ticker(int tid)
{
    int error = 0, refusal = 0;
    mt_lock(&lock);
    struct ticker *ticker = ticker_of(tid);
    if (!ticker && ticking) {
        ticker = ticker_of(0);
        if (!ticker && ticker_count < MOST_TICKERS)
            ticker = &tickers[ticker_count++];
        error = ticker ? mt_alarm_open(&ticker->alarm, tid) : EMFILE;
        if (!error) {
            ticker->tid = tid;
            refusal = ticker->alarm.refusal;
            if (gets_glances(ticker))
                mt_alarm_open_passenger(&ticker->glances, tid);
            if (mt_session.collecting)
                start_ticker(ticker);
        }
    }
    mt_unlock(&lock);
    if (error)
        mt_warn_job("a thread is not sampled, since it could not have a timer (%s)",
                    mt_error_text(error));
    else if (refusal)
        mt_note("perf_event_open failed (%s), so a coarser timer was used and ranks were not "
                "sampled in step",
                mt_error_text(refusal));
    return error ? NULL : ticker;
}

static void close_ticker(struct ticker *ticker)
{
    mt_alarm_close(&ticker->alarm);
    mt_alarm_close(&ticker->glances);
    ticker->tid = 0;
}

/* Times the gaps that ticks leave in a loop that only reads the clock. */
static void measure_cost(struct ticker *ticker)
{
    enum { TICKS = 7, LONGEST_NS = 5000000 };
    uint64_t gaps[TICKS], start = mt_clock_ns(), before = start;
    size_t count = 0;
    calibration_units = 0;
    calibrating = ticker;
    mt_alarm_start(&ticker->alarm, CALIBRATION_PERIOD_NS);
    for (unsigned seen = 0; count < TICKS && before - start < LONGEST_NS;) {
        uint64_t now = mt_clock_ns();
        if (calibration_units != seen) {
            seen = calibration_units;
            now = mt_clock_ns();
            gaps[count++] = now - before;
        }
        before = now;
    }
    calibrating = NULL;
    mt_sort(gaps, count, sizeof *gaps, mt_compare_integers);
    /* Real ticks find the kernel's code and data cold, which these do not. */
    if (count == TICKS)
        cost_ns = MT_MIN(gaps[TICKS / 2] * 3 / 2, (uint64_t)DEAREST_COST_NS);
    /* Under nested virtualisation an interrupt takes ten times as long as on a real CPU. */
    stride = cost_ns > DEAR_COST_NS && mt_source_in_use() != MT_SOURCE_NONE ? 2 : 1;
    mt_instants_use_every(stride);
    start_ticker(ticker);
}

static void sample_older_thread(int tid)
{
    if (!mt_task_blocks(tid, MT_SIGNAL))
        open_ticker(tid);
}

void mt_timer_want(void)
{
    struct mt_thread *thread = mt_thread_self();
    if (ticking || !mt_session.running || !thread)
        return;
    schedule = mt_instants_schedule();
    ticking = true;
    struct ticker *ticker = open_ticker(thread->tid);
    if (ticker && !ticker->alarm.posix && mt_session.collecting)
        measure_cost(ticker);
    mt_tasks_each(sample_older_thread);
}

void mt_timer_drive(void (*function)(struct mt_thread *, const struct mt_tick *))
{
    driver = function;
}

void mt_timer_totals(const struct mt_thread *thread, double *cpu_s, double *cost_s)
{
    const struct totals *totals = thread->slots[MT_SLOT_TIMER];
    bool current = totals && totals->generation == mt_session.generation;
    *cpu_s = current ? 1e-9 * (double)totals->cpu_ns : 0;
    *cost_s = current ? 1e-9 * (double)(totals->ticks * cost_ns) : 0;
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    struct mt_tick tick = {.began = mt_clock_now(),
                           .pc = mt_context_pc(context),
                           .stride = stride,
                           .period_ns = stride * schedule.period_ns,
                           .cost_ns = cost_ns};
    struct totals *totals = mt_thread_slot(thread, MT_SLOT_TIMER, sizeof *totals);
    if (totals && (!totals->ticker || totals->ticker->tid != thread->tid))
        totals->ticker = ticker_of(thread->tid);
    struct ticker *ticker = totals ? totals->ticker : NULL;
    tick.glance = ticker && mt_alarm_sent(&ticker->glances, info);
    if (!tick.glance && (!ticker || !mt_alarm_sent(&ticker->alarm, info)))
        return false;
    if (tick.glance && driver && mt_session.collecting && !calibrating)
        driver(thread, &tick);
    if (tick.glance || !mt_session.collecting)
        return true;
    if (ticker == calibrating) {
        mt_alarm_set(&ticker->alarm, CALIBRATION_PERIOD_NS);
        calibration_units++;
        return true;
    }
    tick.instant = ticker->instant;
    tick.cpu_ns = ticker->period_ns;
    mt_alarm_set(&ticker->alarm, plan_next(ticker, schedule.period_ns / 4));
    if (totals->generation != mt_session.generation)
        *totals = (struct totals){.ticker = ticker, .generation = mt_session.generation};
    totals->ticks++;
    totals->cpu_ns += tick.cpu_ns;
    MT_NOTIFY(pc_sample, (thread, tick.pc, tick.cpu_ns));
    MT_NOTIFY(stack_sample, (thread, context, tick.cpu_ns));
    bool in_mpi = mt_time_in_mpi(thread).inside;
    if (thread == mt_session.main_thread)
        mt_instants_record(
            tick.instant,
            (struct mt_instant_state){mt_paths_latest(thread), (uint16_t)mt_thread_context(thread),
                                      in_mpi ? MT_TIME_MPI : MT_TIME_COMPUTE, in_mpi});
    if (driver)
        driver(thread, &tick);
    return true;
}

static void start(void)
{
    bool usual = mt_flavour == MT_FLAVOUR_memtrace || mt_source_in_use() != MT_SOURCE_NONE;
    if (usual && (mt_settings.overhead > 0 || mt_settings.period >= 0))
        mt_timer_want();
}

static void stop(void)
{
    mt_lock(&lock);
    ticking = false;
    for (size_t i = 0; i < ticker_count; i++)
        close_ticker(&tickers[i]);
    mt_unlock(&lock);
}

static void stop_ticker(const struct ticker *ticker)
{
    mt_alarm_stop(&ticker->alarm);
    mt_alarm_stop(&ticker->glances);
}

static void collecting(bool on)
{
    mt_lock(&lock);
    for (size_t i = 0; i < ticker_count; i++)
        if (tickers[i].tid && on)
            start_ticker(&tickers[i]);
        else if (tickers[i].tid)
            stop_ticker(&tickers[i]);
    mt_unlock(&lock);
}

static void thread_start(struct mt_thread *thread)
{
    if (ticking)
        open_ticker(thread->tid);
}

static void thread_stop(struct mt_thread *thread)
{
    mt_lock(&lock);
    struct ticker *ticker = ticker_of(thread->tid);
    if (ticker)
        close_ticker(ticker);
    mt_unlock(&lock);
}

MT_MODULE(timer) = {.start = start,
                    .stop = stop,
                    .collecting = collecting,
                    .thread_start = thread_start,
                    .thread_stop = thread_stop,
                    .signal = on_signal};
