#include "runtime/session/collect.h"

#include "base/clock.h"
#include "base/format.h"
#include "runtime/session/family.h"
#include "runtime/session/module.h"
#include "runtime/session/notes.h"
#include "runtime/session/process.h"
#include "runtime/session/state.h"

static struct mt_usage usage_at_reset;
static uint64_t reset_units, collected_at_reset, upkeep_at_reset;

static uint64_t upkeep_ns(void)
{
    uint64_t sum = 0;
    MT_EACH_THREAD(thread)
        sum += thread->upkeep_ns;
    return sum;
}

void mt_collect_restart(void)
{
    usage_at_reset = mt_process_usage();
    reset_units = mt_clock_now();
    collected_at_reset = mt_session_collected_units();
    upkeep_at_reset = upkeep_ns();
}

static void note_unreadable_map(struct mt_profile *profile)
{
    char text[160];
    mt_format(text, sizeof text,
              "the process's map could not be read from /proc (%s), so some code has no place and "
              "was not traced",
              mt_error_text(mt_loadmap_error));
    mt_note_add(profile, mt_loadmap_error != 0, text);
}

void mt_collect_note_children(struct mt_profile *profile, double missed_s, double profiled_s)
{
    /* Less than this is within what a script's small commands and our own start take. */
    static const double least_s = 0.1, least_share = 0.05;
    mt_note_add(
        profile, missed_s >= least_s && missed_s >= least_share * profiled_s,
        "child processes used CPU time that is not in this profile; those of an MPI program, "
        "very short ones and statically linked ones are not followed");
}

static void account_for_children(struct mt_profile *profile, struct mt_rank_row *rank,
                                 double children_s)
{
    double covered_s = mt_family_covered_s(children_s);
    rank->children_s = MT_MAX(children_s - covered_s, 0);
    mt_collect_note_children(profile, rank->children_s, rank->user_s + rank->system_s + covered_s);
}

void mt_session_collect(struct mt_profile *profile, enum mt_ending ending)
{
    const struct mt_identity *identity = &mt_session.identity;
    uint64_t began_ns = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    double unit_s = mt_clock_seconds_per_unit();
    uint64_t end_units = mt_session.ended_units ? mt_session.ended_units : mt_clock_now();
    struct mt_usage usage = mt_process_usage();
    struct mt_job_row job = {.id = mt_profile_text(profile, identity->job),
                             .token = identity->token,
                             .size = (uint64_t)identity->size,
                             .uses_mpi = identity->uses_mpi,
                             .version = mt_profile_text(profile, PACKAGE_VERSION)};
    struct mt_rank_row rank = {
        .rank = (uint64_t)identity->rank,
        .ending = ending,
        .threads = mt_threads ? mt_threads->index + 1 : 0,
        .elapsed_s = unit_s * (double)(end_units - reset_units),
        .collecting_s = unit_s * (double)(mt_session_collected_units() - collected_at_reset),
        .user_s = usage.user_s - usage_at_reset.user_s,
        .system_s = usage.system_s - usage_at_reset.system_s,
        .upkeep_s = 1e-9 * (double)(upkeep_ns() - upkeep_at_reset),
        .max_rss_kib = usage.max_rss_kib,
        .switches = usage.switches - usage_at_reset.switches};
    account_for_children(profile, &rank, usage.children_s - usage_at_reset.children_s);
    mt_process_collect(profile, &job, &rank);
    mt_profile_add(profile, MT_TABLE_job, &job);
    mt_profile_add(profile, MT_TABLE_rank, &rank);
    MT_NOTIFY(collect, (profile));
    note_unreadable_map(profile);
    MT_NOTIFY(summarise, (profile));
    uint64_t summary_ns = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
    MT_PROFILE_ADD(profile, rank, .rank = rank.rank,
                   .start_end_s = 1e-9 * (double)(mt_session.start_ns + summary_ns));
}
