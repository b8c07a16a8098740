#include "sampling/timer/timer.h"

#include "arch/context.h"
#include "base/clock.h"
#include "base/flavour.h"
#include "base/format.h"
#include "base/lock.h"
#include "base/sort.h"
#include "runtime/session/notes.h"
#include "runtime/session/session.h"
#include "runtime/session/tasks.h"
#include "runtime/signals/signals.h"
#include "sampling/source.h"
#include "sampling/timer/accounts.h"
#include "sampling/timer/alarm.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/kernel_time.h"
#include "sampling/timer/observer.h"
#include "sampling/timer/placement.h"
#include "sampling/timer/sightings.h"

#include <errno.h>

enum {
    CALIBRATION_PERIOD_NS = 300000,
    /* An alarm that falls in the kernel is dropped, and repeats until it falls in user code. A much
     * shorter one would flood a long system call with interrupts. */
    SHORTEST_WAIT_NS = 20000,
    /* The kernel's part of a tick: what is assumed until it is measured, above what only every
     * other instant is used, and the most that is believed. It is about 4 microseconds on a real
     * CPU, and 30 to 60 under nested virtualisation. */
    USUAL_COST_NS = 30000,
    DEAR_COST_NS = 40000,
    DEAREST_COST_NS = 160000,
    MOST_TICKERS = 4096,
    /* A thread with a tenth of its time in the kernel passes so many samples once in thirty. */
    CALM_SAMPLES = 32,
};

/* Kept apart from the thread's record, since an older thread has none until its first tick. */
struct ticker {
    int tid; /* 0 while free */
    struct mt_alarm alarm;
    struct mt_alarm kernel_timer; /* see kernel_time.h */
    unsigned user_samples;        /* that it has found in user code in a row */
    bool settled;                 /* it has what a thread gets only if it lives to its first tick */
    uint64_t instant, period_ns;  /* of the next tick */
};

struct totals {
    struct ticker *ticker;
    unsigned generation;
    uint64_t cpu_ns, cost_ns;
};

static struct ticker tickers[MOST_TICKERS];
static size_t ticker_count;
static struct mt_lock lock; /* for opening and closing them */
static struct mt_schedule schedule;
static bool ticking;
static uint64_t cost_ns = USUAL_COST_NS;
static unsigned stride = 1; /* 2 if only every other instant is used */
static struct ticker *_Atomic calibrating;
static _Atomic unsigned calibration_ticks;
static void (*driver)(struct mt_thread *, const struct mt_tick *);

/* A golden-ratio multiple of the ticks' period, so that the two signals do not keep meeting. It is
 * five times as long while the thread keeps out of the kernel. */
static uint64_t kernel_period_ns(const struct ticker *ticker)
{
    uint64_t period = MT_MAX(schedule.period_ns, (uint64_t)MT_USUAL_PERIOD_NS) * 618 / 1000;
    return ticker->user_samples >= CALM_SAMPLES ? 5 * period : period;
}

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
    uint64_t wait = plan_next(ticker, 0);
    /* A thread or a stretch of collection that is shorter than a period meets an instant only by
     * chance, so the first tick stands for a whole one. */
    ticker->period_ns = stride * schedule.period_ns;
    mt_alarm_start(&ticker->alarm, MT_MAX(wait, (uint64_t)SHORTEST_WAIT_NS));
    mt_alarm_start(&ticker->kernel_timer, kernel_period_ns(ticker));
}

/* What would double the cost of starting a short thread. */
static void settle_ticker(struct ticker *ticker)
{
    ticker->settled = true;
    mt_alarm_pin(&ticker->alarm);
    if (!ticker->kernel_timer.posix && mt_accounts_are_open() && mt_kernel_time_is_sampled() &&
        mt_alarm_open_posix(&ticker->kernel_timer, ticker->tid) == 0 && mt_session.collecting)
        mt_alarm_start(&ticker->kernel_timer, kernel_period_ns(ticker));
}

/* The application has closed the alarm's descriptor. */
static void replace_alarm(struct ticker *ticker)
{
    mt_alarm_close(&ticker->alarm);
    if (mt_alarm_open(&ticker->alarm, ticker->tid) != 0)
        return;
    mt_alarm_pin(&ticker->alarm);
    if (mt_session.collecting)
        start_ticker(ticker);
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
    if (!ticker->alarm.pin && mt_alarm_is_lost(&ticker->alarm))
        mt_note("the application closed the descriptor of a thread's timer, so the thread was not "
                "sampled from then on");
    mt_alarm_close(&ticker->alarm);
    mt_alarm_close(&ticker->kernel_timer);
    ticker->settled = false;
    ticker->tid = 0;
}

/* Times the gaps that ticks leave in a loop that only reads the clock. */
static void measure_cost(struct ticker *ticker)
{
    enum { TICKS = 7, LONGEST_NS = 5000000 };
    uint64_t gaps[TICKS], start = mt_clock_ns(), before = start;
    size_t count = 0;
    calibration_ticks = 0;
    calibrating = ticker;
    mt_alarm_start(&ticker->alarm, CALIBRATION_PERIOD_NS);
    for (unsigned seen = 0; count < TICKS && before - start < LONGEST_NS;) {
        uint64_t now = mt_clock_ns();
        if (calibration_ticks != seen) {
            seen = calibration_ticks;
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
    *cost_s = current ? 1e-9 * (double)totals->cost_ns : 0;
}

/* Sets the alarm for the next instant. */
static void rearm(struct ticker *ticker)
{
    if (mt_alarm_set(&ticker->alarm, plan_next(ticker, schedule.period_ns / 4)) && ticker->settled)
        return;
    mt_lock(&lock);
    if (ticking && mt_alarm_is_lost(&ticker->alarm))
        replace_alarm(ticker);
    if (ticking && !ticker->settled)
        settle_ticker(ticker);
    mt_unlock(&lock);
}

/* How far it is from the instant now, to either side. */
static uint64_t distance_from(uint64_t instant)
{
    uint64_t now = mt_clock_ns();
    uint64_t due = mt_session.identity.epoch_ns + mt_schedule_time(&schedule, instant);
    return now > due ? now - due : due - now;
}

/* A tick that is only a little late, after an interrupt or a brief preemption, is still the best
 * that is known of its instant unless the observer has looked. */
static void sight(struct mt_thread *thread, const ucontext_t *context, const struct mt_tick *tick,
                  uint64_t distance_ns)
{
    enum { A_LITTLE_NS = 4 * MT_ON_TIME_NS };
    struct mt_instant_state known;
    bool tells = distance_ns <= MT_ON_TIME_NS ||
                 (distance_ns <= A_LITTLE_NS && !mt_instant_of(tick->instant, &known));
    mt_sight_tick(thread, context, tells ? tick->instant : MT_NO_INSTANT, tick->cpu_ns);
    if (distance_ns > A_LITTLE_NS || (thread != mt_session.main_thread && mt_is_worker(thread)))
        mt_observer_alert();
}

static void take_tick(struct mt_thread *thread, struct totals *totals, ucontext_t *context)
{
    struct ticker *ticker = totals->ticker;
    struct mt_tick tick = {.instant = ticker->instant,
                           .stride = stride,
                           .cpu_ns = ticker->period_ns,
                           .period_ns = stride * schedule.period_ns,
                           .cost_ns = cost_ns,
                           .pc = mt_context_pc(context)};
    uint64_t distance_ns = distance_from(tick.instant);
    rearm(ticker);
    tick.began = mt_clock_now(); /* measure_cost has timed all up to here */
    if (thread == mt_session.main_thread)
        tick.cost_ns += mt_observer_cost_ns();
    if (totals->generation != mt_session.generation)
        *totals = (struct totals){.ticker = ticker, .generation = mt_session.generation};
    totals->cost_ns += tick.cost_ns;
    totals->cpu_ns += tick.cpu_ns;
    MT_NOTIFY(pc_sample, (thread, tick.pc, tick.cpu_ns));
    MT_NOTIFY(stack_sample, (thread, context, tick.cpu_ns));
    if (mt_accounts_are_open())
        sight(thread, context, &tick, distance_ns);
    if (driver && !thread->starting) /* a window needs every module that takes part in it */
        driver(thread, &tick);
}

static void take_kernel_sample(struct mt_thread *thread, struct ticker *ticker,
                               const siginfo_t *info, const ucontext_t *context)
{
    uint64_t period = kernel_period_ns(ticker);
    bool in_kernel =
        mt_kernel_time_sample(thread, context, period * (1 + (uint64_t)info->si_overrun));
    ticker->user_samples = in_kernel ? 0 : MT_MIN(ticker->user_samples + 1, (unsigned)CALM_SAMPLES);
    if (kernel_period_ns(ticker) != period)
        mt_alarm_set(&ticker->kernel_timer, kernel_period_ns(ticker));
}

static bool on_signal(struct mt_thread *thread, const siginfo_t *info, ucontext_t *context)
{
    struct totals *totals = mt_thread_slot(thread, MT_SLOT_TIMER, sizeof *totals);
    if (totals && (!totals->ticker || totals->ticker->tid != thread->tid))
        totals->ticker = ticker_of(thread->tid);
    struct ticker *ticker = totals ? totals->ticker : NULL;
    if (ticker && mt_alarm_sent(&ticker->kernel_timer, info)) {
        if (mt_session.collecting)
            take_kernel_sample(thread, ticker, info, context);
        return true;
    }
    if (!ticker || !mt_alarm_sent(&ticker->alarm, info))
        return false;
    if (ticker == calibrating) {
        mt_alarm_set(&ticker->alarm, CALIBRATION_PERIOD_NS);
        calibration_ticks++;
    } else if (mt_session.collecting) {
        take_tick(thread, totals, context);
    }
    return true;
}

/* The libraries that stand in for mpitrace's have ticks only if a memory source or a profile of
 * theirs asks for them, and divide the time only in the first case. */
static bool ticks_by_default(void)
{
    bool usual = mt_flavour == MT_FLAVOUR_memtrace || mt_source_in_use() != MT_SOURCE_NONE;
    return usual && (mt_settings.overhead > 0 || mt_settings.period >= 0);
}

static void start(void)
{
    if (ticks_by_default())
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
    mt_alarm_stop(&ticker->kernel_timer);
}

static void collecting(bool on)
{
    mt_lock(&lock);
    for (size_t i = 0; i < ticker_count; i++)
        if (tickers[i].tid && mt_alarm_is_lost(&tickers[i].alarm))
            replace_alarm(&tickers[i]);
        else if (tickers[i].tid && on)
            start_ticker(&tickers[i]);
        else if (tickers[i].tid)
            stop_ticker(&tickers[i]);
    mt_unlock(&lock);
}

static void thread_start(struct mt_thread *thread)
{
    struct ticker *ticker = ticking ? open_ticker(thread->tid) : NULL;
    if (thread != mt_session.main_thread || mt_accounts_are_open() || !ticking)
        return;
    /* This hook follows every module's `start`, so the accounts begin when the application does. */
    if (ticks_by_default()) {
        mt_kernel_time_prepare();
        mt_placement_prepare();
        mt_accounts_open();
        mt_observer_start();
    }
    mt_lock(&lock);
    /* An early tick may have settled it already, before there were accounts for its kernel timer.
     */
    if (ticker)
        settle_ticker(ticker);
    mt_unlock(&lock);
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
