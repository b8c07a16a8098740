#include "mpi/tally/waits.h"

#include "base/clock.h"
#include "base/pages.h"
#include "base/settings.h"
#include "model/waits/verdict.h"
#include "model/waits/witness.h"
#include "mpi/tally/epoch.h"
#include "mpi/tally/team.h"
#include "mpi/tally/wait_watch.h"
#include "runtime/session/notes.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/mpi_time.h"
#include "sampling/timer/paths.h"

#include <math.h>

/* Clocks that differ by more than this are worth a note, since many waits are no longer. */
enum { NOTABLE_TOLERANCE_NS = 1000000 };

/* The instants at which the main thread had one call path and one kind of time. */
struct cause {
    uint32_t path, part;
    double seen_s, critical_s, caused_s;
};

/* The instants in all sites of one routine. */
struct routine {
    uint32_t instants, waiting_instants;
    double unsampled_s; /* of its sites in which no instant fell */
};

static struct study {
    struct mt_witness witness;
    struct routine routines[2][MT_MPI_ROUTINE_COUNT + 1]; /* by `is_main` */
    struct mt_table causes;
    struct mt_wait_rank_row row;
    bool done;
} * study;

static struct routine *routine_of(const struct mt_wait_site *site)
{
    return &study->routines[site->is_main][site->routine];
}

static void time_sites(void)
{
    double unit_s = mt_clock_seconds_per_unit();
    MT_EACH_THREAD(thread) {
        const struct mt_mpi_thread *state = mt_mpi_current_state(thread);
        if (!state)
            continue;
        for (struct mt_mpi_tallies each = mt_mpi_tallies_of(state); mt_mpi_tallies_next(&each);) {
            struct mt_wait_site key = {.place = each.tally.place,
                                       .routine = each.tally.key.routine,
                                       .context = each.tally.key.regions,
                                       .is_main = thread == mt_session.main_thread};
            struct mt_wait_site *site = mt_table_get(&mt_wait_record.sites, &key);
            if (site)
                site->seconds += (double)each.tally.units * unit_s;
        }
    }
}

#define EACH_SITE(site)                                                                            \
    for (struct mt_wait_site *site = (struct mt_wait_site *)mt_wait_record.sites.rows;             \
         site && mt_table_index(&mt_wait_record.sites, site) < mt_wait_record.sites.count; site++)

/* A site's time is known exactly, and its instants share that out. The time of a site that no
 * instant met goes to the instants in the routine's other sites. */
static void weigh_instants(const struct mt_wait_plan *plan, struct mt_buffer *seconds)
{
    memset(study->routines, 0, sizeof study->routines);
    EACH_SITE(site)
    site->instants = 0;
    MT_EACH_WAIT_CALL(entry, mt_wait_record.log)
    ((struct mt_wait_site *)mt_table_at(&mt_wait_record.sites, entry->call.site))->instants +=
        mt_wait_call_instants(&entry->call, plan->stride);
    EACH_SITE(site)
    {
        site->seconds = MT_MAX(site->seconds, 0);
        routine_of(site)->instants += site->instants;
        routine_of(site)->unsampled_s += site->instants ? 0 : site->seconds;
    }
    seconds->size = 0;
    EACH_SITE(site)
    {
        const struct routine *routine = routine_of(site);
        double each_s = site->instants ? site->seconds / site->instants +
                                             routine->unsampled_s / routine->instants
                                       : 0;
        mt_buffer_append(seconds, &each_s, sizeof each_s);
    }
    study->witness.seconds = (const double *)seconds->bytes;
}

/* Collective. */
static void deliver(const struct mt_wait_plan *plan, struct mt_buffer *held)
{
    uint32_t rank = (uint32_t)mt_team.rank;
    for (uint32_t hop = 1; hop < plan->ranks; hop *= 2) {
        struct mt_buffer leaving = {0};
        if (!held->failed)
            mt_wait_route(plan, rank, hop, held, &leaving);
        mt_team_exchange((int)((rank + hop) % plan->ranks), &leaving,
                         (int)((rank + plan->ranks - hop) % plan->ranks), held,
                         mt_wait_most_bytes(plan));
        mt_buffer_free(&leaving);
    }
}

/* Collective. Leaves the verdicts in `held`. False if some rank had too many messages to hold. */
static bool reach_verdicts(const struct mt_wait_plan *plan, struct mt_buffer *held)
{
    struct mt_buffer seconds = {0};
    weigh_instants(plan, &seconds);
    held->failed = seconds.failed;
    if (!held->failed)
        mt_witness_tell(&study->witness, plan, held);
    mt_buffer_free(&seconds);
    if (mt_team_any(held->failed))
        return false;
    deliver(plan, held);
    if (!held->failed)
        mt_witness_answer(&study->witness, plan, held);
    deliver(plan, held);
    mt_wait_judge(plan, held);
    deliver(plan, held);
    return !mt_team_any(held->failed);
}

static struct cause *cause_at(uint64_t instant)
{
    static struct cause discarded;
    struct mt_instant_state state;
    if (!mt_instant_of(instant, &state))
        state = (struct mt_instant_state){.part = MT_TIME_UNKNOWN};
    struct cause *cause =
        mt_table_get(&study->causes, &(struct cause){.path = state.path, .part = state.part});
    return cause ? cause : &discarded;
}

static void accept_call(const struct mt_wait_message *verdict, uint64_t ns)
{
    struct mt_wait_site *site = mt_table_at(&mt_wait_record.sites, verdict->site);
    bool waiting = verdict->type != MT_WAIT_TRANSFERRED;
    site->waiting_instants += waiting;
    routine_of(site)->waiting_instants += waiting;
    if (!site->is_main)
        return;
    mt_time_split_mpi(ns, site->context, verdict->seconds, waiting);
    if (waiting)
        study->row.main_wait_s += verdict->seconds;
    if (verdict->type == MT_WAIT_BEHIND_WORK && !mt_mpi_is_io(site->routine))
        study->row.behind_work_s += verdict->seconds;
}

static void accept_verdicts(const struct mt_wait_plan *plan, const struct mt_buffer *held)
{
    double instant_s = 1e-9 * (double)(mt_instants_schedule().period_ns * plan->stride);
    struct mt_instant_state state;
    for (uint64_t index = 0; index < plan->instants; index++)
        if (mt_instant_of(index * plan->stride, &state))
            cause_at(index * plan->stride)->seen_s += instant_s;
    size_t count;
    const struct mt_wait_message *verdicts = mt_wait_messages(held, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t instant = (uint64_t)verdicts[i].index * plan->stride;
        if (verdicts[i].type == MT_WAIT_CAUSED) {
            cause_at(instant)->caused_s += verdicts[i].seconds;
            study->row.caused_s += verdicts[i].seconds;
        } else if (verdicts[i].type != MT_WAIT_CRITICAL) {
            accept_call(&verdicts[i], mt_instant_time(instant));
        } else if (mt_instant_of(instant, &state)) {
            cause_at(instant)->critical_s += instant_s;
        }
    }
    study->row.instant_s = instant_s;
}

/* The variance of a share that is seen `hits` times in `tries`. Adding two of each outcome keeps it
 * honest near 0 and 1 (Agresti and Coull, 1998). */
static double share_variance(uint32_t hits, uint32_t tries)
{
    double share = (hits + 2.0) / (tries + 4.0);
    return share * (1 - share) / (tries + 4.0);
}

static void sum_sites(void)
{
    double variance = 0;
    EACH_SITE(site)
    {
        const struct routine *routine = routine_of(site);
        uint32_t hits = site->instants ? site->waiting_instants : routine->waiting_instants;
        uint32_t tries = site->instants ? site->instants : routine->instants;
        site->wait_s = tries ? site->seconds * hits / tries : 0;
        study->row.wait_s += site->wait_s;
        variance += site->seconds * site->seconds * share_variance(hits, tries);
    }
    study->row.error_s = 2 * sqrt(variance);
}

/* Collective. False unless all ranks have a log, and one schedule. */
static bool agree_on_plan(struct mt_wait_plan *plan, uint64_t *end_ns)
{
    enum { UNABLE, STRIDE, END, PERIOD, SHORTEST_PERIOD, VALUES };
    if (mt_wait_record.log && mt_session_is_ours())
        study = mt_pages_get(sizeof *study);
    uint64_t period_ns = mt_instants_schedule().period_ns;
    uint64_t highest[VALUES] = {
        [UNABLE] = !study,
        [STRIDE] = study ? MT_MAX(mt_instants_stride(), mt_wait_log_stride(mt_wait_record.log)) : 1,
        [END] = mt_wait_record.end_ns,
        [PERIOD] = period_ns,
        [SHORTEST_PERIOD] = ~period_ns};
    mt_team_highest(highest, VALUES);
    if (highest[UNABLE] || highest[PERIOD] != ~highest[SHORTEST_PERIOD])
        return false;
    *end_ns = highest[END];
    *plan = (struct mt_wait_plan){.ranks = (uint32_t)mt_team.size,
                                  .stride = (uint32_t)highest[STRIDE],
                                  .tolerance_ns = mt_team_clock_tolerance_ns(),
                                  .time_of = mt_instant_time};
    return true;
}

/* Collective. Studies as many instants as fit, halving their number until the messages do. */
static bool study_instants(struct mt_wait_plan *plan, uint64_t end_ns)
{
    for (uint64_t last = mt_instant_next(end_ns);; plan->stride *= 2) {
        if (last / plan->stride >= MT_MOST_STUDIED_INSTANTS)
            continue;
        struct mt_buffer held = {0};
        plan->instants = (uint32_t)(last / plan->stride) + 1;
        bool reached = reach_verdicts(plan, &held);
        if (reached)
            accept_verdicts(plan, &held);
        mt_buffer_free(&held);
        if (reached || plan->instants == 1)
            return reached;
    }
}

void mt_mpi_study_waits(void)
{
    struct mt_wait_plan plan;
    uint64_t end_ns;
    if (!agree_on_plan(&plan, &end_ns)) {
        if (mt_settings.waits)
            mt_note("waits were not studied, since the ranks' settings differ or memory ran out");
        return;
    }
    study->causes = (struct mt_table)MT_TABLE_OF(struct cause, seen_s, 0);
    study->row.rank = study->witness.rank = (uint32_t)mt_team.rank;
    study->witness.log = mt_wait_record.log;
    study->witness.begin_ns = mt_wait_record.begin_ns;
    study->witness.end_ns = mt_wait_record.end_ns;
    time_sites();
    if (!study_instants(&plan, end_ns)) {
        mt_note("waits were not studied, since memory ran out");
        return;
    }
    sum_sites();
    mt_time_split_done();
    study->done = true;
    if (plan.tolerance_ns > NOTABLE_TOLERANCE_NS)
        mt_note("the hosts' clocks differed by up to %lu ms, so shorter waits may be mistaken for "
                "transfer, and the reverse",
                plan.tolerance_ns / 1000000 + 1);
}

static void collect(struct mt_profile *profile)
{
    if (!study || !study->done)
        return;
    mt_profile_add(profile, MT_TABLE_wait_rank, &study->row);
    EACH_SITE(site)
    if (site->wait_s > 0)
        MT_PROFILE_ADD(profile, wait_site,
                       .routine = mt_profile_text(profile, mt_mpi_name(site->routine)),
                       .module = mt_place_export(profile, site->place),
                       .offset = mt_place_offset(site->place), .wait_s = site->wait_s);
    for (size_t i = 0; i < study->causes.count; i++) {
        const struct cause *cause = mt_table_at(&study->causes, i);
        MT_PROFILE_ADD(profile, wait_cause, .frame = mt_paths_export(profile, cause->path),
                       .part = cause->part, .caused_s = cause->caused_s, .seen_s = cause->seen_s,
                       .critical_s = cause->critical_s);
    }
}

MT_MODULE(mpi_waits) = {.collect = collect};
