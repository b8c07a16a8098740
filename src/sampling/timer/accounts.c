#include "sampling/timer/accounts.h"

#include "base/clock.h"
#include "base/lock.h"
#include "model/time/slices.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "sampling/timer/cpu_clock.h"
#include "sampling/timer/mpi_time.h"
#include "sampling/timer/proc_file.h"

#include <fenv.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* With cold caches a reading takes up to 30 microseconds. A running thread takes one for each slice
 * of the timeline, within these bounds. At the edges of regions, where they follow each other
 * quickly and find the caches warm, they take a tenth of that. */
enum { SHORTEST_GAP_NS = 50000000, LONGEST_GAP_NS = 200000000, REGION_READING_GAP_NS = 4000000 };
enum { MOST_CONTEXTS = 4096 };

struct context_time {
    uint64_t context;
    struct mt_time_spent spent;
};

/* The CPU time of the whole process, in seconds. */
struct process_time {
    double user_s, children_s;
};

static struct mt_lock lock;
static _Atomic bool is_open;
static _Atomic uint64_t read_at_ns, region_read_at_ns;
static _Atomic int own_tid;

/* All of it is under the lock. */
static struct {
    uint64_t session; /* its began_units */
    int tid;          /* of the main thread; 0 once that has ended */
    bool counting, mpi_split;
    struct mt_proc_file schedstat, statm;
    struct mt_divider divider;
    uint64_t mpi_units;
    long sleeps; /* the main thread's voluntary switches, when it last read them itself */
    double rss_bytes;
    uint64_t rss_slice;
    struct mt_time_spent spent;
    struct process_time process, process_before; /* the sum; and the clocks when counting began */
    struct mt_table contexts;
    struct mt_slices slices;
} accounts = {.contexts = MT_TABLE_OF(struct context_time, spent, MOST_CONTEXTS)};

static uint64_t job_time(void)
{
    /* The epoch may precede this host's boot, so only the difference has a meaning. */
    int64_t since_epoch = (int64_t)(mt_clock_ns() - mt_session.identity.epoch_ns);
    return since_epoch > 0 ? (uint64_t)since_epoch : 0;
}

static bool is_main_thread(const struct mt_thread *thread)
{
    return thread && thread == mt_session.main_thread && thread->tid == accounts.tid;
}

static void read_main_thread(struct mt_time_reading *reading)
{
    uint64_t unused, units = mt_time_in_mpi(mt_session.main_thread).units;
    reading->mpi += (int64_t)(1e9 * mt_clock_seconds_per_unit() *
                              (double)(int64_t)(units - accounts.mpi_units));
    accounts.mpi_units = units;
    reading->cpu = mt_cpu_clock_ns(accounts.tid, MT_CPU_EXACT);
    reading->wall = job_time();
    reading->user_sampled = mt_cpu_clock_ns(accounts.tid, MT_CPU_SAMPLED_USER);
    reading->system_sampled = mt_cpu_clock_ns(accounts.tid, MT_CPU_SAMPLED) - reading->user_sampled;
    reading->has_run_delay =
        mt_read_schedstat(&accounts.schedstat, accounts.tid, &unused, &reading->run_delay);
    struct rusage usage;
    if (is_main_thread(mt_thread_current) && getrusage(RUSAGE_THREAD, &usage) == 0) {
        reading->never_slept = usage.ru_nvcsw == accounts.sleeps;
        accounts.sleeps = usage.ru_nvcsw;
    }
}

/* After the main thread has ended, only the wall clock moves, so the time counts as blocked. */
static struct mt_time_reading take_reading(void)
{
    struct mt_time_reading reading = accounts.divider.last;
    reading.never_slept = false;
    if (own_tid)
        reading.own_threads = mt_cpu_clock_ns(own_tid, MT_CPU_EXACT);
    if (accounts.tid)
        read_main_thread(&reading);
    else
        reading.wall = job_time();
    read_at_ns = reading.wall;
    return reading;
}

/* It is read once in each slice. */
static double resident_bytes(uint64_t now_ns)
{
    char text[128], *rest;
    uint64_t slice = now_ns - now_ns % accounts.slices.length_ns + 1;
    if (slice != accounts.rss_slice && accounts.tid &&
        mt_proc_file_read(&accounts.statm, accounts.tid, "statm", text, sizeof text)) {
        strtoull(text, &rest, 10);
        accounts.rss_bytes = (double)strtoull(rest, NULL, 10) * getpagesize();
    }
    accounts.rss_slice = slice;
    return accounts.rss_bytes;
}

static struct mt_time_spent *context_time(uint32_t context)
{
    struct context_time *row =
        context ? mt_table_get(&accounts.contexts, &(uint64_t){context}) : NULL;
    return row ? &row->spent : NULL;
}

/* Books the time since the last reading, in the regions of `context`. */
static void settle(uint32_t context)
{
    if (!accounts.counting)
        return;
    uint64_t from = accounts.divider.last.wall;
    struct mt_time_reading reading = take_reading();
    struct mt_time_spent spent = mt_divide(&accounts.divider, &reading);
    struct mt_time_spent *in_context = context_time(context);
    mt_time_spent_add(&accounts.spent, &spent, 1);
    if (in_context)
        mt_time_spent_add(in_context, &spent, 1);
    mt_slices_add(&accounts.slices, from, reading.wall, &spent, resident_bytes(reading.wall));
}

static struct process_time process_clocks(void)
{
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    uint64_t own = own_tid ? mt_cpu_clock_ns(own_tid, MT_CPU_SAMPLED_USER) : 0;
    return (struct process_time){
        1e-9 * (double)(mt_cpu_clock_ns(0, MT_CPU_SAMPLED_USER) - own),
        (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
            1e-6 * (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec)};
}

static void settle_everything(void)
{
    if (!accounts.counting)
        return;
    settle(mt_session.main_thread->context);
    struct process_time now = process_clocks();
    accounts.process.user_s += now.user_s - accounts.process_before.user_s;
    accounts.process.children_s += now.children_s - accounts.process_before.children_s;
    accounts.process_before = now;
}

static void set_counting(bool on)
{
    settle_everything();
    accounts.counting = on;
    if (on) {
        struct mt_time_reading reading = take_reading();
        mt_divider_restart(&accounts.divider, &reading);
        accounts.process_before = process_clocks();
    }
}

static void start_afresh(void)
{
    accounts.counting = accounts.mpi_split = false;
    accounts.spent = (struct mt_time_spent){0};
    accounts.process = (struct process_time){0};
    mt_table_clear(&accounts.contexts);
    mt_slices_start(&accounts.slices, job_time());
    set_counting(mt_session.collecting);
}

static void close_files(void)
{
    mt_proc_file_close(&accounts.schedstat);
    mt_proc_file_close(&accounts.statm);
}

void mt_accounts_open(void)
{
    mt_lock(&lock);
    close_files(); /* a forked child has its parent's */
    own_tid = 0;
    accounts.session = mt_session.began_units;
    accounts.tid = mt_session.main_thread->tid;
    accounts.divider = (struct mt_divider){0};
    start_afresh();
    bool has_run_delay = accounts.divider.last.has_run_delay || !accounts.counting;
    is_open = true;
    mt_unlock(&lock);
    if (!has_run_delay)
        mt_note("/proc/self/schedstat could not be read, so blocked time cannot be told from "
                "preempted time");
}

bool mt_accounts_are_open(void)
{
    return is_open && mt_session.running;
}

void mt_accounts_read(bool asleep)
{
    uint64_t slice_ns = accounts.slices.length_ns;
    uint64_t gap_ns = MT_MIN(MT_MAX(slice_ns, (uint64_t)SHORTEST_GAP_NS), (uint64_t)LONGEST_GAP_NS);
    if (!is_open || job_time() - read_at_ns < (asleep ? REGION_READING_GAP_NS : gap_ns))
        return;
    mt_lock(&lock);
    settle(mt_session.main_thread->context);
    mt_unlock(&lock);
}

void mt_accounts_see(enum mt_time_part part, bool in_mpi, uint64_t ns)
{
    mt_lock(&lock);
    mt_divider_see(&accounts.divider, part, in_mpi, (double)ns);
    mt_unlock(&lock);
}

void mt_accounts_own_thread(int tid)
{
    own_tid = tid;
}

void mt_time_split_mpi(uint64_t ns, uint32_t context, double seconds, bool waiting)
{
    if (accounts.session != mt_session.began_units)
        return;
    struct mt_time_spent sample = {.mpi_waiting = waiting ? seconds : 0,
                                   .mpi_transferring = waiting ? 0 : seconds};
    mt_lock(&lock);
    struct mt_time_spent *in_context = context_time(context);
    mt_time_spent_add(&accounts.spent, &sample, 1);
    if (in_context)
        mt_time_spent_add(in_context, &sample, 1);
    mt_time_spent_add(&mt_slice_at(&accounts.slices, MT_MIN(ns, read_at_ns))->spent, &sample, 1);
    mt_unlock(&lock);
}

void mt_time_split_done(void)
{
    accounts.mpi_split = true;
}

uint64_t mt_accounts_collect(struct mt_profile *profile, struct mt_time_rank_row *rank)
{
    if (accounts.session != mt_session.began_units)
        return 0;
    mt_lock(&lock);
    settle_everything();
    rank->spent = accounts.spent;
    rank->mpi_split = accounts.mpi_split;
    rank->user_s = accounts.process.user_s;
    rank->children_s = accounts.process.children_s;
    uint64_t length_ns = accounts.slices.length_ns;
    for (size_t i = 0; i < accounts.slices.count; i++) {
        const struct mt_slice *slice = &accounts.slices.items[i];
        MT_PROFILE_ADD(profile, time_slice, .length_ns = length_ns,
                       .index = accounts.slices.first + i, .spent = slice->spent,
                       .rss_ranks = slice->rss_bytes > 0, .rss_bytes = slice->rss_bytes,
                       .max_rss_bytes = slice->rss_bytes);
    }
    for (size_t i = 0; i < accounts.contexts.count; i++) {
        const struct context_time *row = mt_table_at(&accounts.contexts, i);
        MT_PROFILE_ADD(profile, time_context, .spent = row->spent,
                       .context = mt_context_export(profile, (uint32_t)row->context));
    }
    mt_unlock(&lock);
    return length_ns;
}

/* Takes the lock in the application's own code. Unlike a signal handler, that shares the program's
 * floating-point flags and traps, which our arithmetic must not touch. */
static fenv_t enter(void)
{
    fenv_t environment;
    feholdexcept(&environment);
    mt_lock(&lock);
    return environment;
}

static void leave(const fenv_t *environment)
{
    mt_unlock(&lock);
    fesetenv(environment);
}

/* A reading at a region's edge keeps the time before the edge apart from the time after it. */
static void read_at_edge(const struct mt_thread *thread, uint32_t context_before)
{
    if (!is_open || !is_main_thread(thread))
        return;
    uint64_t now = job_time();
    if (now - region_read_at_ns >= REGION_READING_GAP_NS) {
        region_read_at_ns = now;
        fenv_t environment = enter();
        settle(context_before);
        leave(&environment);
    }
}

static void region_begin(struct mt_thread *thread, uint32_t region)
{
    (void)region;
    read_at_edge(thread, thread->context ? mt_context_parent(thread->context) : 0);
}

static void region_end(struct mt_thread *thread, uint32_t region)
{
    (void)region;
    read_at_edge(thread, thread->context);
}

static void collecting(bool on)
{
    fenv_t environment = enter();
    if (is_open)
        set_counting(on);
    leave(&environment);
}

static void reset(void)
{
    fenv_t environment = enter();
    if (mt_accounts_are_open())
        start_afresh();
    leave(&environment);
}

static void stop(void)
{
    fenv_t environment = enter();
    set_counting(false);
    is_open = false;
    close_files();
    leave(&environment);
}

static void thread_stop(struct mt_thread *thread)
{
    if (!is_main_thread(thread))
        return;
    fenv_t environment = enter();
    settle(thread->context);
    accounts.tid = 0;
    leave(&environment);
}

MT_MODULE(accounts) = {.stop = stop,
                       .collecting = collecting,
                       .reset = reset,
                       .thread_stop = thread_stop,
                       .region_begin = region_begin,
                       .region_end = region_end};
