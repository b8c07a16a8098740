#include "mpi/tally/tally.h"

#include "base/clock.h"
#include "base/settings.h"
#include "mpi/tally/routines.h"
#include "sampling/timer/mpi_time.h"

#include <errno.h>

enum { MOST_TALLIES = 32768 };

volatile uint16_t mt_mpi_main_label;
bool mt_mpi_barriers_used;

struct mt_mpi_thread *mt_mpi_thread_of(struct mt_thread *thread)
{
    struct mt_mpi_thread *state =
        thread ? mt_thread_slot(thread, MT_SLOT_MPI, sizeof *state) : NULL;
    if (state && !state->core) {
        state->tallies = (struct mt_table)MT_TABLE_OF(struct mt_mpi_tally, calls, MOST_TALLIES);
        state->overflow = (struct mt_table)MT_TABLE_OF(struct mt_mpi_tally, calls,
                                                       (MT_MPI_ROUTINE_COUNT + 1) * MT_MPI_BINS);
        state->generation = mt_session.generation - 1; /* its first tally starts the present one */
        state->core = thread;
    }
    return state;
}

static struct mt_polling start_polling(void)
{
    enum { TRIES = 4, READS = 16 };
    uint64_t now = mt_clock_now(), cost = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = now;
        for (int read = 0; read < READS; read++)
            now = mt_clock_now();
        cost = MT_MIN(cost, (now - before) / READS);
    }
    return mt_polling_start(now, (uint64_t)(1e-6 / mt_clock_seconds_per_unit()), cost);
}

static void forget_earlier_generation(struct mt_mpi_thread *thread)
{
    unsigned generation = mt_session.generation;
    if (thread->generation == generation)
        return;
    mt_table_clear(&thread->tallies);
    mt_table_clear(&thread->overflow);
    memset(thread->recent, 0, sizeof thread->recent);
    thread->uncounted = 0;
    thread->earlier_poll_units = thread->poll_units;
    thread->polling = mt_settings.time_all_polls ? (struct mt_polling){0} : start_polling();
    thread->generation = generation;
}

struct mt_mpi_tally *mt_mpi_tally_find(struct mt_mpi_thread *thread, const struct mt_mpi_key *key)
{
    forget_earlier_generation(thread);
    uint32_t known = thread->tallies.count;
    struct mt_mpi_tally *tally = mt_table_get(&thread->tallies, key);
    if (thread->tallies.count != known) {
        int saved = errno;
        tally->place = mt_loadmap_place(key->caller); /* now, since the code may be unloaded */
        errno = saved;
    }
    if (tally)
        return *mt_mpi_recent(thread, key) = tally;
    tally = mt_table_get(&thread->overflow,
                         &(struct mt_mpi_key){.routine = key->routine, .bin = key->bin});
    thread->uncounted += !tally;
    return tally ? tally : &thread->discarded;
}

const struct mt_mpi_thread *mt_mpi_current_state(const struct mt_thread *thread)
{
    const struct mt_mpi_thread *state = thread->slots[MT_SLOT_MPI];
    return state && state->generation == mt_session.generation ? state : NULL;
}

static const struct mt_mpi_tally *tally_at(const struct mt_mpi_thread *thread, size_t index)
{
    size_t count = thread->tallies.count;
    if (index < count)
        return mt_table_at(&thread->tallies, index);
    index -= count;
    return index < thread->overflow.count ? mt_table_at(&thread->overflow, index) : NULL;
}

struct mt_mpi_tallies mt_mpi_tallies_of(const struct mt_mpi_thread *thread)
{
    struct mt_mpi_tallies tallies = {.thread = thread};
    const struct mt_mpi_tally *tally;
    for (size_t i = 0; (tally = tally_at(thread, i)); i++)
        mt_poll_estimate_add(&tallies.polls, &thread->polling, &tally->polls);
    return tallies;
}

bool mt_mpi_tallies_next(struct mt_mpi_tallies *tallies)
{
    const struct mt_mpi_tally *tally = tally_at(tallies->thread, tallies->next++);
    if (!tally)
        return false;
    tallies->tally = *tally;
    tallies->tally.units +=
        (int64_t)mt_polls_units(&tallies->polls, &tallies->thread->polling, &tally->polls);
    return true;
}

/* Once the session has ended, the untimed polls get the same estimate as in the tallies. */
static uint64_t units_of_untimed_polls(const struct mt_mpi_thread *state)
{
    if (mt_session.running || state->generation != mt_session.generation)
        return state->poll_units;
    struct mt_poll_estimate estimate = mt_mpi_tallies_of(state).polls;
    return state->earlier_poll_units +
           (uint64_t)MT_MIN(estimate.units, (double)state->polling.room);
}

static struct mt_mpi_time time_in_mpi(const struct mt_thread *thread)
{
    const volatile struct mt_mpi_thread *state = thread->slots[MT_SLOT_MPI];
    if (!state)
        return (struct mt_mpi_time){0};
    /* A call clears `start` before it adds to `units`, so in this order none is counted twice. */
    uint64_t units = state->units;
    atomic_thread_fence(memory_order_acquire);
    uint64_t start = state->start, now = mt_clock_now();
    bool inside = state->frame != NULL;
    /* MPI_Init began before the session, and its time is never added to `units`. */
    units += inside && start >= mt_session.began_units && now > start ? now - start : 0;
    return (struct mt_mpi_time){units + units_of_untimed_polls(thread->slots[MT_SLOT_MPI]), inside};
}

static void start(void)
{
    mt_time_watch_mpi(time_in_mpi);
}

MT_MODULE(mpi_tally) = {.start = start};
