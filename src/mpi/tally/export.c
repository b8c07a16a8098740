/* Adds the rank's tallies to its profile. */
#include "base/clock.h"
#include "base/sort.h"
#include "mpi/tally/routines.h"
#include "mpi/tally/sums.h"
#include "mpi/tally/tree.h"
#include "runtime/session/notes.h"
#include "runtime/session/process.h"

static struct mt_usage usage_when_stopped;
static uint64_t units_when_stopped;

static void by_site(const struct mt_mpi_tally *tally, struct mt_mpi_sums *sums, const void *unused)
{
    (void)unused;
    mt_mpi_sums_add(sums, tally,
                    (struct mt_mpi_key){.caller = tally->place, .routine = tally->key.routine});
}

static int longest_first(const void *left, const void *right)
{
    const struct mt_mpi_sum *a = left, *b = right;
    return MT_COMPARE(b->units, a->units);
}

static void export_calls(struct mt_profile *profile, uint64_t rank, double unit_s)
{
    struct mt_mpi_sums sites = mt_mpi_sum(by_site, NULL);
    size_t kept = mt_tree_row_budget(mt_session.identity.size);
    if (sites.count > kept)
        mt_sort(sites.items, sites.count, sizeof *sites.items, longest_first);
    for (size_t i = 0; i < sites.count; i++) {
        const struct mt_mpi_sum *site = &sites.items[i];
        mt_text routine = mt_profile_text(profile, mt_mpi_name(site->key.routine));
        double seconds = (double)site->units * unit_s;
        MT_PROFILE_ADD(profile, mpi_call, .rank = rank, .routine = routine,
                       .calls = (uint64_t)site->calls, .bytes = site->bytes, .time_s = seconds);
        MT_PROFILE_ADD(profile, mpi_site, .rank = i < kept ? rank : MT_OTHER_RANKS,
                       .routine = routine, .module = mt_place_export(profile, site->key.caller),
                       .offset = mt_place_offset(site->key.caller), .calls = (uint64_t)site->calls,
                       .bytes = site->bytes, .time_s = seconds);
    }
    mt_note_add(profile, sites.count > kept,
                "the job is large, so each rank's cheapest MPI call sites are summed over ranks");
    profile->failed |= sites.failed;
    mt_mpi_sums_free(&sites);
}

static void export_thread(struct mt_profile *profile, const struct mt_mpi_thread *thread,
                          uint64_t rank, double unit_s)
{
    int64_t communication = 0;
    struct mt_mpi_tallies each = mt_mpi_tallies_of(thread);
    for (const struct mt_mpi_tally *tally = &each.tally; mt_mpi_tallies_next(&each);) {
        communication += mt_mpi_is_io(tally->key.routine) ? 0 : tally->units;
    }
    if (communication > 0)
        MT_PROFILE_ADD(profile, mpi_rank, .rank = rank, .threads = 1,
                       .busiest_s = (double)communication * unit_s,
                       .untimed_polls = (uint64_t)each.polls.untimed,
                       .time_error_s =
                           mt_poll_estimate_error(&each.polls, &thread->polling) * unit_s);
    mt_note_add(profile, each.polls.untimed > 0,
                "polls came so fast that only a sample was timed, so their time is an estimate; "
                "MEMTRACE_TIME_ALL_POLLS=yes times them all");
    mt_note_add(profile, thread->overflow.count > 0,
                "a thread's table of MPI call sites filled up; calls from further sites are "
                "counted without their site, region or context");
    mt_note_add(profile, thread->uncounted, "MPI calls were not counted for want of memory");
}

/* mpitrace's times end at the last MPI_Pcontrol(0), and the rank row's at the session's end. */
static void export_idle_end(struct mt_profile *profile, uint64_t rank, double unit_s)
{
    struct mt_usage now = mt_process_usage();
    MT_PROFILE_ADD(profile, mpi_rank, .rank = rank,
                   .after_s = (double)(mt_clock_now() - units_when_stopped) * unit_s,
                   .after_user_s = now.user_s - usage_when_stopped.user_s,
                   .after_system_s = now.system_s - usage_when_stopped.system_s,
                   .after_switches = now.switches - usage_when_stopped.switches);
}

static void collect(struct mt_profile *profile)
{
    uint64_t rank = (uint64_t)mt_session.identity.rank;
    double unit_s = mt_clock_seconds_per_unit();
    if (units_when_stopped)
        export_idle_end(profile, rank, unit_s);
    export_calls(profile, rank, unit_s);
    MT_EACH_THREAD(thread) {
        const struct mt_mpi_thread *state = mt_mpi_current_state(thread);
        if (state)
            export_thread(profile, state, rank, unit_s);
    }
}

static void collecting(bool on)
{
    usage_when_stopped = mt_process_usage();
    units_when_stopped = on ? 0 : mt_clock_now();
}

static void reset(void)
{
    units_when_stopped = 0;
}

MT_MODULE(mpi_export) = {.collecting = collecting, .reset = reset, .collect = collect};
