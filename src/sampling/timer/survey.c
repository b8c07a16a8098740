#include "sampling/timer/survey.h"

#include "base/clock.h"
#include "base/pages.h"
#include "model/time/idleness.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "sampling/perf.h"
#include "sampling/timer/accounts.h"
#include "sampling/timer/cpu_clock.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/mpi_time.h"
#include "sampling/timer/places.h"
#include "sampling/timer/sightings.h"
#include "sampling/timer/task_state.h"

#include <string.h>

enum activity {
    ABSENT,
    RUNNING,  /* or ready to; its sightings say where, once it has answered */
    IN_MPI,   /* running or not */
    BLOCKED,  /* asleep, but not for another thread */
    AWAITING, /* asleep until another thread wakes it */
};

/* What the observer keeps for a thread's record. */
struct watched {
    struct mt_thread *thread;
    int tid;
    struct mt_proc_file state_file, schedstat;
    uint64_t cpu_ns, delay_ns; /* as schedstat last gave them */
    struct mt_perf question;
    bool question_refused;

    /* At the latest survey. */
    uint64_t instant;
    enum activity activity;
    struct mt_task_state state;
    mt_path asleep_path;
    uint32_t context;
};

/* What a session's surveys have found since the last reset. */
struct found {
    unsigned generation;
    struct mt_team_history team;
    unsigned cpus; /* that the workers may use */
    double idle_s, workers_cpu_s, workers_preempted_s;
};

static struct watched *watched; /* by the index of the thread's record */
static size_t watched_count;
static struct found found;
static _Atomic uint64_t surveying_for; /* the session's began_units */
static uint64_t census_ns;  /* the time that the unsettled look at all threads stands for, or 0 */
static uint64_t skipped_ns; /* since that look */
static unsigned instants_to_skip;

static struct watched *watched_of(struct mt_thread *thread)
{
    int tid = thread->tid;
    if (thread->index >= MT_LARGEST_TEAM || !tid)
        return NULL;
    struct watched *entry = &watched[thread->index];
    if (entry->tid != tid) {
        mt_proc_file_close(&entry->state_file);
        mt_proc_file_close(&entry->schedstat);
        mt_perf_close(&entry->question);
        *entry = (struct watched){.thread = thread, .tid = tid};
        watched_count = MT_MAX(watched_count, (size_t)thread->index + 1);
    }
    return entry;
}

static bool open_question(struct watched *entry, struct mt_sightings *seen)
{
    /* The event counts user time, and tries again after this long if it falls in the kernel. */
    enum { PERIOD_NS = 100000 };
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = PERIOD_NS,
                                         .disabled = 1};
    if (!entry->question.fd && !entry->question_refused) {
        entry->question_refused = mt_perf_open_private(&entry->question, &attributes, entry->tid) ||
                                  mt_perf_notify(&entry->question, entry->tid);
        seen->question_fd = entry->question.fd;
    }
    return !entry->question_refused;
}

/* Asks a thread that is awake where it is. One that is in the kernel answers on its way back,
 * through its CPU timer; our event would only interrupt it over and over until then. */
static void ask(struct watched *entry, struct mt_sightings *seen, uint64_t instant)
{
    enum { PATIENCE_NS = 1000000 };
    uint64_t cpu_ns = mt_cpu_clock_ns(entry->tid, MT_CPU_EXACT);
    seen->asked_for = instant + 1;
    if (seen->asked_since) {
        if (cpu_ns - seen->asked_at_cpu_ns > PATIENCE_NS)
            mt_perf_close(&entry->question);
        return;
    }
    seen->asked_in_mpi = entry->activity == IN_MPI;
    seen->asked_at_cpu_ns = cpu_ns;
    seen->asked_at_ns = mt_clock_ns();
    seen->asked_since = instant + 1;
    if (!seen->in_kernel && open_question(entry, seen))
        mt_perf_control(&entry->question, PERF_EVENT_IOC_REFRESH, (const void *)1);
}

static mt_path sleeper_path(struct watched *entry)
{
    return entry->asleep_path = mt_task_path(&entry->state_file, entry->tid, &entry->state);
}

/* Finds the thread's activity. `matters` says whether anybody could be waiting for it. */
static void look_at(struct watched *entry, uint64_t instant, bool matters)
{
    struct mt_thread *thread = entry->thread;
    struct mt_sightings *seen = thread->slots[MT_SLOT_TIME];
    bool in_mpi = mt_time_in_mpi(thread).inside;
    entry->instant = instant;
    entry->context = mt_thread_context(thread);
    entry->activity = in_mpi ? IN_MPI : RUNNING;
    entry->state.asleep = false;
    entry->asleep_path = 0;
    if (seen->told_for > instant)
        return;
    if (!mt_task_state_read(&entry->state_file, entry->tid, &entry->state)) {
        entry->activity = ABSENT;
    } else if (!entry->state.asleep) {
        /* This stands until the thread answers. */
        mt_sight_instant(thread, instant, mt_sighting_at(seen, instant)->path, MT_TIME_COMPUTE,
                         in_mpi);
        if (matters)
            ask(entry, seen, instant);
    } else {
        seen->asked_since = 0;
        if (!in_mpi)
            entry->activity = mt_task_awaits_thread(&entry->state) ? AWAITING : BLOCKED;
        if (entry->activity == AWAITING && !seen->uses_openmp &&
            mt_is_openmp_runtime(mt_loadmap_place(entry->state.pc)))
            seen->uses_openmp = true;
    }
}

static void add_blocked(const struct watched *entry, enum mt_time_sample_kind kind,
                        uint32_t context, double seconds)
{
    mt_places_add(&(struct mt_time_sample){.key = {.path = entry->asleep_path,
                                                   .context = (uint16_t)context,
                                                   .call = (int16_t)MT_MAX(entry->state.call, -1),
                                                   .kind = kind,
                                                   .is_main = true},
                                           .seconds = seconds});
}

/* The thread whose sleep holds up a main thread that waits for the others: the main thread itself
 * if any other is at work, or none is asleep for a reason of its own. */
static struct watched *cause_of_wait(struct watched *main, bool *others_work)
{
    struct watched *cause = main;
    for (struct watched *entry = watched; entry < watched + watched_count; entry++) {
        *others_work |= entry->activity == RUNNING || entry->activity == IN_MPI;
        if (entry->activity == BLOCKED)
            cause = entry;
    }
    return *others_work ? main : cause;
}

static void book_sleep(struct watched *main, uint64_t instant, uint64_t ns)
{
    bool in_mpi = main->activity == IN_MPI, others_work = false;
    struct watched *cause = main->activity == AWAITING ? cause_of_wait(main, &others_work) : main;
    mt_path path = in_mpi ? 0 : sleeper_path(cause);
    /* It had no tick at the instants that the observer skipped, so it was asleep at those too. */
    struct mt_instant_state known;
    uint64_t step = mt_instants_used(), skipped = ns / (step * mt_instants_schedule().period_ns);
    mt_sight_instant(main->thread, instant, path, MT_TIME_BLOCKED, in_mpi);
    for (uint64_t at = instant; skipped-- > 1 && at >= step && !mt_instant_of(at -= step, &known);)
        mt_sight_instant(main->thread, at, path, MT_TIME_BLOCKED, in_mpi);
    mt_accounts_see(MT_TIME_BLOCKED, in_mpi, ns);
    mt_accounts_read(true);
    if (path)
        add_blocked(cause, others_work ? MT_SAMPLED_AWAITING_THREADS : MT_SAMPLED_BLOCKED,
                    main->context, 1e-9 * (double)ns);
}

unsigned mt_workers_cpus(uint64_t cpus[MT_CPU_MASK_WORDS])
{
    unsigned count = 0;
    memset(cpus, 0, MT_CPU_MASK_WORDS * sizeof *cpus);
    MT_EACH_THREAD(thread) {
        const struct mt_sightings *seen = thread->slots[MT_SLOT_TIME];
        for (size_t i = 0; mt_is_worker(thread) && i < MT_CPU_MASK_WORDS; i++)
            cpus[i] |= seen->cpus[i];
    }
    for (size_t i = 0; i < MT_CPU_MASK_WORDS; i++)
        count += (unsigned)__builtin_popcountll(cpus[i]);
    return count;
}

static const struct mt_sightings *sightings_of(const struct watched *entry)
{
    return entry->thread->slots[MT_SLOT_TIME];
}

/* A thread that sleeps in a call such as poll is a helper, unless it is the main one or OpenMP's.
 */
static bool is_counted(const struct watched *entry)
{
    if (entry->activity == BLOCKED)
        return entry->thread == mt_session.main_thread || sightings_of(entry)->uses_openmp;
    return entry->activity != ABSENT && mt_is_worker(entry->thread);
}

static bool is_waiting(const struct watched *entry)
{
    return entry->activity == AWAITING ||
           (entry->activity == RUNNING &&
            mt_sighting_at(sightings_of(entry), entry->instant)->spinning);
}

static void charge_idleness(const struct watched *entry, double idle_s, double saving_s)
{
    /* Other threads cannot share the work of an MPI call or of a sleep. Time in the kernel and
     * waits for a CPU have findings of their own. */
    const struct mt_sighting *seen = mt_sighting_at(sightings_of(entry), entry->instant);
    bool computes =
        entry->activity == RUNNING && seen->computing && seen->instant == entry->instant + 1;
    mt_places_add(&(struct mt_time_sample){
        .key = {.path = entry->state.asleep && entry->activity != IN_MPI ? entry->asleep_path
                                                                         : seen->path,
                .context = (uint16_t)entry->context,
                .call = MT_NO_SYSTEM_CALL,
                .kind = MT_SAMPLED_OTHERS_IDLE},
        .seconds = idle_s,
        .saving_s = computes ? saving_s : 0});
}

/* Charges the idle threads of the previous look to the busy ones, which have answered by now. */
static void settle_census(const struct watched *main)
{
    struct mt_census census = {.cpus = found.cpus};
    for (const struct watched *entry = watched; entry < watched + watched_count; entry++)
        if (is_counted(entry)) {
            *(is_waiting(entry) ? &census.waiting : &census.busy) += 1;
            census.openmp += sightings_of(entry)->uses_openmp;
        }
    struct mt_idleness idleness = mt_idleness_of(&found.team, census);
    double seconds = 1e-9 * (double)census_ns, idle_s = seconds * idleness.idle;
    found.idle_s += idle_s;
    census_ns = 0;
    if (idleness.idle && !census.busy) /* they are all entering or leaving a parallel region */
        charge_idleness(main, idle_s, 0);
    for (const struct watched *entry = watched; entry < watched + watched_count; entry++)
        if (idleness.idle && is_counted(entry) && !is_waiting(entry))
            charge_idleness(entry, idle_s / census.busy, seconds * idleness.saving / census.busy);
}

static void read_delays(const struct watched *main)
{
    uint64_t cpus[MT_CPU_MASK_WORDS], cpu_ns, delay_ns;
    found.cpus = mt_workers_cpus(cpus);
    for (struct watched *entry = watched; entry < watched + watched_count; entry++)
        if (entry != main && is_counted(entry) &&
            mt_read_schedstat(&entry->schedstat, entry->tid, &cpu_ns, &delay_ns)) {
            found.workers_cpu_s += entry->cpu_ns ? 1e-9 * (double)(cpu_ns - entry->cpu_ns) : 0;
            found.workers_preempted_s +=
                entry->cpu_ns ? 1e-9 * (double)(delay_ns - entry->delay_ns) : 0;
            entry->cpu_ns = cpu_ns;
            entry->delay_ns = delay_ns;
        }
}

/* Looks at every thread but the main one, and returns how many there are. */
static unsigned look_at_others(const struct watched *main, uint64_t instant)
{
    unsigned count = 0;
    for (struct watched *entry = watched; entry < watched + watched_count; entry++)
        entry->activity = entry == main ? entry->activity : ABSENT;
    MT_EACH_THREAD(thread) {
        const struct mt_sightings *seen = thread->slots[MT_SLOT_TIME];
        struct watched *entry =
            seen && (seen->is_own || mt_is_worker(thread)) ? watched_of(thread) : NULL;
        if (entry && entry != main) {
            look_at(entry, instant, true);
            count++;
        }
    }
    return count;
}

static void take_census(struct watched *main, uint64_t instant)
{
    /* A look at a sleeping thread takes about 3 microseconds, so larger teams get fewer looks. */
    enum { THREADS_PER_INSTANT = 16, LOOKS_PER_DELAYS = 8 };
    instants_to_skip = look_at_others(main, instant) / THREADS_PER_INSTANT;
    census_ns = skipped_ns;
    skipped_ns = 0;
    if (found.team.looks % LOOKS_PER_DELAYS == 0)
        read_delays(main);
}

static void forget(void)
{
    census_ns = skipped_ns = 0;
    for (struct watched *entry = watched; entry < watched + watched_count; entry++)
        entry->cpu_ns = 0;
}

unsigned mt_survey(uint64_t instant, uint64_t ns)
{
    /* A program that has slept is likely to sleep again within a few seconds. */
    enum { LOOKS_AFTER_SLEEP = 256, LOOKS_AFTER_THREADS = 64, LOOKS_AFTER_MISSED_TICK = 4 };
    if (found.generation != mt_session.generation) {
        found = (struct found){.generation = mt_session.generation};
        forget();
    }
    struct watched *main = watched_of(mt_session.main_thread);
    if (!main || !mt_session.collecting || !mt_sightings_of(main->thread)) {
        forget();
        return 0;
    }
    if (census_ns)
        settle_census(main);
    look_at(main, instant, mt_session.identity.size > 1 || watched_count > 1);
    skipped_ns += ns;
    if (instants_to_skip)
        instants_to_skip--;
    else
        take_census(main, instant);
    if (main->state.asleep) {
        book_sleep(main, instant, ns);
        return LOOKS_AFTER_SLEEP;
    }
    for (const struct watched *entry = watched; entry < watched + watched_count; entry++)
        if (entry != main && is_counted(entry))
            return LOOKS_AFTER_THREADS;
    return sightings_of(main)->told_for > instant ? 0 : LOOKS_AFTER_MISSED_TICK;
}

bool mt_survey_begin(void)
{
    /* The descriptors of an earlier session went with its observer. */
    if (watched)
        mt_pages_zero(watched, MT_LARGEST_TEAM * sizeof *watched);
    else
        watched = mt_pages_get(MT_LARGEST_TEAM * sizeof *watched);
    watched_count = instants_to_skip = 0;
    found = (struct found){.generation = mt_session.generation};
    forget();
    struct watched *main = watched ? watched_of(mt_session.main_thread) : NULL;
    if (!main || !mt_task_state_read(&main->state_file, main->tid, &main->state)) {
        mt_note("/proc/self/task/*/syscall could not be read, so blocked time has no place in the "
                "code, and idle threads are unknown");
        return false;
    }
    surveying_for = mt_session.began_units;
    return true;
}

void mt_survey_collect(struct mt_time_rank_row *rank, struct mt_placement_row *placement)
{
    rank->observed = surveying_for == mt_session.began_units;
    if (!rank->observed || found.generation != mt_session.generation)
        return;
    rank->team = found.team.size;
    rank->idle_s = found.idle_s;
    placement->workers_cpu_s = found.workers_cpu_s;
    placement->workers_preempted_s = found.workers_preempted_s;
}
