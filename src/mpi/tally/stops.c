/* Where a rank stood when it was saved before the job's end, and what it needed of other ranks.
 * With the counts of all ranks' steps, `memtrace report` can then say for whom each was waiting. */
#include "base/clock.h"
#include "mpi/tally/counts.h"
#include "mpi/tally/needs.h"
#include "mpi/tally/tally.h"
#include "mpi/tally/tree.h"
#include "sampling/timer/instants.h"
#include "sampling/timer/paths.h"

enum {
    /* A thread that polled so recently is taken to be in a polling loop, which may sleep a little.
     */
    RECENT_POLL_MS = 100,
};

static void add_needs(struct mt_profile *profile, uint64_t thread, const struct mt_step *needs,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        MT_PROFILE_ADD(profile, stop_need, .rank = (uint64_t)mt_session.identity.rank,
                       .thread = thread, .kind = needs[i].kind, .subject = needs[i].subject,
                       .ordinal = needs[i].ordinal);
}

/* The call is not in the tallies until it ends, but its time so far belongs in the MPI tables. */
static void add_time(struct mt_profile *profile, const struct mt_stop_row *stop)
{
    MT_PROFILE_ADD(profile, mpi_call, .rank = stop->rank, .routine = stop->routine,
                   .time_s = stop->for_s);
    MT_PROFILE_ADD(profile, mpi_site, .rank = stop->rank, .routine = stop->routine,
                   .module = stop->module, .offset = stop->offset, .time_s = stop->for_s);
    MT_PROFILE_ADD(profile, mpi_rank, .rank = stop->rank, .threads = stop->thread != 0,
                   .busiest_s = stop->for_s);
}

static struct mt_stop_row add_stop(struct mt_profile *profile, uint64_t thread, unsigned routine,
                                   const void *caller, uint64_t since)
{
    mt_place place = mt_loadmap_place((uintptr_t)caller);
    uint64_t now = mt_clock_now();
    struct mt_stop_row stop = {.rank = (uint64_t)mt_session.identity.rank,
                               .thread = thread,
                               .routine = mt_profile_text(profile, mt_mpi_name(routine)),
                               .module = mt_place_export(profile, place),
                               .offset = mt_place_offset(place),
                               .for_s = (double)(now - MT_MIN(since, now)) *
                                        mt_clock_seconds_per_unit()};
    mt_profile_add(profile, MT_TABLE_stop, &stop);
    return stop;
}

/* Another thread may leave its call at any moment, and its stack is then used for other things. So
 * the call is copied, and trusted only if the thread is still in the same one afterwards. */
static bool add_call(struct mt_profile *profile, const struct mt_mpi_thread *state, uint64_t thread)
{
    const struct mt_mpi_thread *volatile seen = state;
    const void *frame = seen->frame, *caller = seen->caller;
    uint64_t units = seen->units, start = seen->start;
    if (!frame || !start)
        return false;
    struct mt_mpi_call call = *seen->call;
    atomic_thread_fence(memory_order_acquire);
    if (seen->frame != frame || seen->units != units || call.frame != frame ||
        call.thread != state || call.start != start || call.is_poll ||
        call.routine >= MT_MPI_ROUTINE_COUNT)
        return false;
    struct mt_step needs[MT_MOST_NEEDS];
    struct mt_stop_row stop = add_stop(profile, thread, call.routine, caller, start);
    if (call.counting)
        add_time(profile, &stop);
    add_needs(profile, thread, needs, mt_mpi_needs_of(&call, needs));
    return true;
}

static bool add_polling(struct mt_profile *profile, const struct mt_mpi_thread *state,
                        uint64_t thread)
{
    struct mt_last_poll poll = state->waits.last_poll;
    uint64_t since = state->polling.since;
    if (!poll.since || !since ||
        (double)(mt_clock_now() - since) * mt_clock_seconds_per_unit() > 1e-3 * RECENT_POLL_MS)
        return false;
    add_stop(profile, thread, poll.routine, poll.caller, poll.since);
    add_needs(profile, thread, poll.needs, MT_MIN((size_t)poll.need_count, MT_LENGTH(poll.needs)));
    return true;
}

static void add_count(struct mt_profile *profile, enum mt_step_kind kind, uint64_t subject,
                      const struct mt_step_count *count)
{
    if (count->steps || kind == MT_STEP_JOIN) /* that row also says that the rank is a member */
        MT_PROFILE_ADD(profile, stop_count, .rank = (uint64_t)mt_session.identity.rank,
                       .kind = kind, .subject = subject, .steps = count->steps);
}

/* A rank with very many peers keeps only some. The rest are then taken to be behind. */
static void add_counts(struct mt_profile *profile)
{
    size_t most = 4 * mt_tree_row_budget(mt_session.identity.size);
    for (size_t i = 0; i < mt_group_counts.count && MT_ROW_COUNT(profile, stop_count) < most; i++) {
        const struct mt_group_count *group = mt_table_at(&mt_group_counts, i);
        add_count(profile, MT_STEP_JOIN, group->id, &group->count);
    }
    for (uint32_t peer = 0; peer < mt_counted_peers && MT_ROW_COUNT(profile, stop_count) < most;
         peer++) {
        add_count(profile, MT_STEP_SEND, peer, mt_peer_count(peer, MT_STEP_SEND));
        add_count(profile, MT_STEP_RECEIVE, peer, mt_peer_count(peer, MT_STEP_RECEIVE));
    }
}

/* The main thread's registers, while a signal handler has interrupted it. */
static const ucontext_t *volatile interrupted;

static void before_handler(struct mt_thread *thread, ucontext_t *context)
{
    if (thread == mt_session.main_thread)
        interrupted = context;
}

static void after_handler(struct mt_thread *thread, ucontext_t *context)
{
    (void)context;
    if (thread == mt_session.main_thread)
        interrupted = NULL;
}

/* Where the main thread is: exactly, if the signal that ends the job came to it, and otherwise as
 * of a recent instant. An older one could mislead, so then the place is unknown. */
static mt_path main_path(void)
{
    enum { RECENT_INSTANTS = 8 };
    const ucontext_t *context = interrupted;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (context && mt_thread_current == mt_session.main_thread &&
        (uintptr_t)context - here < 1 << 16)
        return mt_paths_take(mt_thread_current, context);
    uint64_t stride = mt_instants_stride();
    uint64_t next = mt_instant_next(mt_clock_ns() - mt_session.identity.epoch_ns) / stride;
    struct mt_instant_state state;
    for (uint64_t back = 0; back <= MT_MIN(next, (uint64_t)RECENT_INSTANTS); back++)
        if (mt_instant_of((next - back) * stride, &state))
            return state.path;
    return 0;
}

static void collect(struct mt_profile *profile)
{
    if (!mt_session.identity.uses_mpi || !mt_session.running)
        return;
    MT_EACH_THREAD(thread) {
        const struct mt_mpi_thread *state = thread->tid ? thread->slots[MT_SLOT_MPI] : NULL;
        uint64_t number = thread == mt_session.main_thread ? 0 : thread->index + 1;
        if (state && !add_call(profile, state, number))
            add_polling(profile, state, number);
    }
    MT_PROFILE_ADD(profile, stop, .rank = (uint64_t)mt_session.identity.rank,
                   .frame = mt_paths_export(profile, main_path()));
    add_counts(profile);
}

MT_MODULE(mpi_stops) = {
    .before_handler = before_handler, .after_handler = after_handler, .collect = collect};
