#include "mpi/tally.h"

#include "base/clock.h"
#include "core/notes.h"
#include "profile/balance.h"

#include <errno.h>

enum { MOST_TALLIES = 32768 };

#define ROUTINE_NAME(name) #name,
const char *const mt_mpi_routine_names[MT_MPI_ROUTINE_COUNT] = {MT_MPI_ROUTINES(ROUTINE_NAME)};

_Atomic unsigned mt_mpi_main_label;

struct mt_mpi_thread *mt_mpi_thread_of(struct mt_thread *thread)
{
    struct mt_mpi_thread *state =
        thread ? mt_thread_slot(thread, MT_SLOT_MPI, sizeof *state) : NULL;
    if (state && !state->core) {
        state->tallies = (struct mt_table)MT_TABLE_OF(struct mt_mpi_tally, calls, MOST_TALLIES);
        state->overflow = (struct mt_table)MT_TABLE_OF(struct mt_mpi_tally, calls,
                                                       MT_MPI_ROUTINE_COUNT * MT_MPI_BINS);
        state->core = thread;
    }
    return state;
}

void mt_mpi_thread_refresh(struct mt_mpi_thread *thread)
{
    unsigned generation = mt_session.generation;
    if (thread->generation == generation)
        return;
    mt_table_clear(&thread->tallies);
    mt_table_clear(&thread->overflow);
    mt_table_clear(&thread->peers);
    memset(thread->recent, 0, sizeof thread->recent);
    thread->uncounted = 0;
    thread->generation = generation;
}

struct mt_mpi_tally *mt_mpi_tally_find(struct mt_mpi_thread *thread, struct mt_mpi_key key)
{
    mt_mpi_thread_refresh(thread);
    uint32_t known = thread->tallies.count;
    struct mt_mpi_tally *tally = mt_table_get(&thread->tallies, &key);
    if (thread->tallies.count != known) {
        int saved = errno;
        tally->place = mt_loadmap_place(key.caller); /* now, since the code may be unloaded */
        errno = saved;
    }
    if (tally)
        return *mt_mpi_recent(thread, &key) = tally;
    tally = mt_table_get(&thread->overflow,
                         &(struct mt_mpi_key){.routine = key.routine, .bin = key.bin});
    thread->uncounted += !tally;
    return tally ? tally : &thread->discarded;
}

static void visit_table(const struct mt_table *table, mt_mpi_visitor *visit, void *argument)
{
    for (size_t i = 0; i < table->count; i++)
        visit(mt_table_at(table, i), argument);
}

static const struct mt_mpi_thread *current_state(const struct mt_thread *thread)
{
    const struct mt_mpi_thread *state = thread->slots[MT_SLOT_MPI];
    return state && state->generation == mt_session.generation ? state : NULL;
}

void mt_mpi_each_tally(mt_mpi_visitor *visit, void *argument)
{
    MT_EACH_THREAD(thread) {
        const struct mt_mpi_thread *state = current_state(thread);
        if (!state)
            continue;
        visit_table(&state->tallies, visit, argument);
        visit_table(&state->overflow, visit, argument);
    }
}

struct export {
    struct mt_profile *profile;
    double tick;
};

static void export_tally(const struct mt_mpi_tally *tally, void *argument)
{
    const struct export *to = argument;
    struct mt_profile *profile = to->profile;
    uint64_t rank = (uint64_t)mt_session.identity.rank;
    mt_text routine = mt_profile_text(profile, mt_mpi_routine_names[tally->key.routine]);
    double seconds = (double)tally->ticks * to->tick;
    MT_PROFILE_ADD(profile, mpi_call, .rank = rank, .routine = routine, .calls = tally->calls,
                   .bytes = tally->bytes, .time_s = seconds);
    MT_PROFILE_ADD(profile, mpi_site, .rank = rank, .routine = routine,
                   .module = mt_place_export(profile, tally->place),
                   .offset = mt_place_offset(tally->place), .calls = tally->calls,
                   .bytes = tally->bytes, .time_s = seconds);
}

static void add_communication(const struct mt_mpi_tally *tally, void *ticks)
{
    if (!mt_routine_is_io(mt_mpi_routine_names[tally->key.routine]))
        *(uint64_t *)ticks += tally->ticks;
}

static void collect(struct mt_profile *profile)
{
    struct export to = {profile, mt_clock_seconds_per_tick()};
    mt_mpi_each_tally(export_tally, &to);
    MT_EACH_THREAD(thread) {
        const struct mt_mpi_thread *state = current_state(thread);
        if (!state)
            continue;
        uint64_t ticks = 0;
        visit_table(&state->tallies, add_communication, &ticks);
        visit_table(&state->overflow, add_communication, &ticks);
        if (ticks)
            MT_PROFILE_ADD(profile, mpi_rank, .rank = (uint64_t)mt_session.identity.rank,
                           .threads = 1, .busiest_s = (double)ticks * to.tick);
        mt_note_add(profile, state->overflow.count > 0,
                    "a thread's table of MPI call sites filled up; calls from further sites are "
                    "counted without their site, region or context");
        mt_note_add(profile, state->uncounted, "MPI calls were not counted for want of memory");
    }
}

MT_MODULE(mpi_tally) = {.collect = collect};
