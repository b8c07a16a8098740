#include "mpi/tally/wait_watch.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/pages.h"
#include "base/settings.h"
#include "mpi/tally/needs.h"
#include "runtime/session/regions.h"
#include "sampling/timer/instants.h"

#include <errno.h>

enum {
    MOST_SITES = 8192,
    /* A call is a pause if it lasts this part of the time from the last instant to its start, so
     * that what counts as long follows the length of the program's own steps. */
    PAUSE_DIVISOR = 16,
    /* A thread whose polls are no further apart than this keeps its messages moving. */
    LONGEST_POLLING_GAP_NS = 1000000,
};

struct mt_wait_record mt_wait_record;

static struct mt_lock lock;
static bool open_for_calls;

static uint64_t job_ns(void)
{
    return mt_clock_ns() - mt_session.identity.epoch_ns;
}

/* If the thread is preempted in here, the result is too early. That never hides a late arrival
 * from a call that waited for it, since it still lies before that call's end. */
static uint64_t job_ns_at(const struct mt_wait_thread *waits, uint64_t units)
{
    uint64_t now_ns = job_ns(), now = mt_clock_now();
    return now_ns - MT_MIN((uint64_t)((double)(now - MT_MIN(units, now)) * waits->unit_ns), now_ns);
}

static uint16_t number_of(const struct mt_mpi_thread *thread)
{
    return thread->core == mt_session.main_thread
               ? 0
               : (uint16_t)MT_MIN(thread->core->index + 1, (unsigned)UINT16_MAX);
}

static void set_attention(struct mt_wait_thread *waits)
{
    waits->attention = waits->progress_wanted || waits->polling ? 0 : waits->next_units;
}

static void ignore_calls(struct mt_wait_thread *waits)
{
    *waits = (struct mt_wait_thread){
        .next_units = UINT64_MAX, .attention = UINT64_MAX, .pause_units = UINT64_MAX};
}

/* Moves the thread on past all instants before `ns`. */
static void pass_instants(struct mt_mpi_thread *thread, uint64_t ns)
{
    struct mt_wait_thread *waits = &thread->waits;
    uint64_t stride = mt_wait_log_stride(mt_wait_record.log);
    uint64_t next = MT_ROUND_UP(mt_instant_next(ns), stride);
    if (next > waits->next_instant && next >= stride) {
        waits->stamp = (uint32_t)(next - stride) + 1;
        waits->instant_ns = mt_instant_time(next - stride);
        waits->progress_wanted = true;
        waits->pause_units =
            number_of(thread) ? UINT64_MAX : (uint64_t)(MT_SHORTEST_PAUSE_NS / waits->unit_ns);
    }
    waits->next_instant = MT_MAX(next, waits->next_instant);
    uint64_t now = mt_clock_now(), now_ns = job_ns(), due_ns = mt_instant_time(waits->next_instant);
    waits->next_units =
        now + (uint64_t)(int64_t)((double)(int64_t)(due_ns - now_ns) / waits->unit_ns);
    set_attention(waits);
}

void mt_waits_entered(const struct mt_mpi_call *call)
{
    struct mt_mpi_thread *thread = call->thread;
    struct mt_wait_thread *waits = &thread->waits;
    if (!mt_wait_record.log) {
        ignore_calls(waits);
        return;
    }
    /* An instant among rapid polls belongs to them, though it fell in an untimed one or between
     * two. */
    if (call->is_poll && call->counting && waits->unit_ns > 0 &&
        mt_polling_is_rapid(&thread->polling, call->start))
        return;
    waits->busy = true;
    waits->unit_ns = 1e9 * mt_clock_seconds_per_unit();
    waits->was_polling =
        thread->polling.since &&
        (double)(call->start - thread->polling.since) * waits->unit_ns < LONGEST_POLLING_GAP_NS;
    pass_instants(thread, job_ns_at(waits, call->start));
    waits->busy = false;
}

static void log_step(const struct mt_mpi_call *call, struct mt_step step)
{
    const struct mt_wait_thread *waits = &call->thread->waits;
    if (!waits->stamp)
        return;
    struct mt_wait_taken taken = {MT_MAX(job_ns_at(waits, call->start), waits->instant_ns),
                                  waits->stamp - 1, step};
    mt_lock(&lock);
    if (open_for_calls)
        mt_wait_log_step(mt_wait_record.log, taken);
    mt_unlock(&lock);
}

static void log_progress(const struct mt_mpi_call *call)
{
    struct mt_wait_thread *waits = &call->thread->waits;
    if (!waits->progress_wanted)
        return;
    log_step(call, (struct mt_step){.kind = MT_STEP_PROGRESS,
                                    .ordinal = waits->was_polling ? MT_PROGRESS_BY_POLL : 0});
    waits->progress_wanted = waits->was_polling = false;
    set_attention(waits);
}

void mt_waits_step(const struct mt_mpi_call *call, struct mt_step step)
{
    call->thread->waits.busy = true;
    log_progress(call);
    log_step(call, step);
    call->thread->waits.busy = false;
}

static void log_pause(const struct mt_mpi_call *call, uint64_t end, bool fruitless)
{
    struct mt_wait_thread *waits = &call->thread->waits;
    if (waits->pause_units == UINT64_MAX)
        return;
    if (!fruitless || !mt_polling_is_rapid(&call->thread->polling, end)) {
        if (end - call->start < waits->pause_units)
            return;
        double before_ns = (double)job_ns_at(waits, call->start) - (double)waits->instant_ns;
        if ((double)(end - call->start) * waits->unit_ns < before_ns / PAUSE_DIVISOR)
            return;
    }
    log_step(call, (struct mt_step){.kind = MT_STEP_PAUSE});
    waits->pause_units = UINT64_MAX;
}

static void end_polling(const struct mt_mpi_call *call)
{
    struct mt_step needs[MT_MOST_NEEDS];
    const struct mt_step *sender = NULL;
    for (size_t i = mt_mpi_needs_of(call, needs); i--;)
        if (needs[i].kind == MT_STEP_SEND && needs[i].subject != MT_ANY_SENDER)
            sender = &needs[i];
    uint64_t end_ns = job_ns();
    mt_lock(&lock);
    if (open_for_calls)
        mt_wait_log_end_polling(mt_wait_record.log, number_of(call->thread), end_ns, sender);
    mt_unlock(&lock);
    call->thread->waits.polling = false;
    call->thread->waits.last_poll.since = 0;
}

/* Keeps what a polling loop is waiting for, in case the job hangs there (stops.c). */
static void note_poll(const struct mt_mpi_call *call)
{
    struct mt_last_poll *poll = &call->thread->waits.last_poll;
    struct mt_step needs[MT_MOST_NEEDS];
    size_t count = mt_mpi_needs_of(call, needs);
    poll->need_count = (uint32_t)MT_MIN(count, MT_LENGTH(poll->needs));
    memcpy(poll->needs, needs, poll->need_count * sizeof *needs);
    poll->routine = call->routine;
    poll->caller = call->thread->caller;
    poll->since = poll->since ? poll->since : call->start;
    call->thread->waits.polling = true;
}

/* Logs the call if it really spans an instant: the clock's units only say that it is about time. */
static void log_call(const struct mt_mpi_call *call, unsigned routine, bool fruitless)
{
    struct mt_mpi_thread *thread = call->thread;
    uint64_t end_ns = job_ns(), after = mt_instant_next(end_ns);
    if (after > thread->waits.next_instant) {
        struct mt_step needs[MT_MOST_NEEDS];
        struct mt_wait_call logged = {.end_ns = fruitless ? MT_STILL_POLLING : end_ns,
                                      .first = (uint32_t)thread->waits.next_instant,
                                      .last = (uint32_t)after - 1,
                                      .thread = number_of(thread),
                                      .need_count = (uint16_t)mt_mpi_needs_of(call, needs)};
        struct mt_wait_site key = {.place = mt_loadmap_place((uintptr_t)thread->caller),
                                   .routine = (uint16_t)routine,
                                   .context = (uint16_t)mt_thread_context(thread->core),
                                   .is_main = logged.thread == 0};
        mt_lock(&lock);
        const struct mt_wait_site *site =
            open_for_calls ? mt_table_get(&mt_wait_record.sites, &key) : NULL;
        logged.site = site ? mt_table_index(&mt_wait_record.sites, site) : 0;
        if (site)
            mt_wait_log_call(mt_wait_record.log, &logged, needs);
        mt_unlock(&lock);
    }
    pass_instants(thread, end_ns);
}

void mt_waits_left(const struct mt_mpi_call *call, unsigned routine, uint64_t end, bool fruitless)
{
    struct mt_wait_thread *waits = &call->thread->waits;
    if (!mt_wait_record.log || !(waits->unit_ns > 0))
        return;
    int saved = errno;
    waits->busy = true;
    bool depends = call->need_count || call->request_count;
    if (fruitless && (waits->progress_wanted || end >= waits->next_units))
        note_poll(call);
    if (depends)
        log_progress(call);
    log_pause(call, end, fruitless);
    if (waits->polling && depends && !fruitless)
        end_polling(call);
    if (end >= waits->next_units)
        log_call(call, routine, fruitless);
    set_attention(waits);
    waits->busy = false;
    errno = saved;
}

static void reset(void)
{
    mt_lock(&lock);
    if (mt_wait_record.log)
        mt_wait_log_clear(mt_wait_record.log);
    mt_table_clear(&mt_wait_record.sites);
    mt_wait_record.begin_ns = job_ns();
    mt_unlock(&lock);
    MT_EACH_THREAD(thread) { /* so that its next call looks at the log again */
        struct mt_mpi_thread *state = thread->slots[MT_SLOT_MPI];
        if (state)
            state->waits.next_units = 0;
    }
}

static void start(void)
{
    if (!mt_session.identity.uses_mpi || !mt_settings.waits)
        return;
    mt_wait_record.sites = (struct mt_table)MT_TABLE_OF(struct mt_wait_site, seconds, MOST_SITES);
    mt_wait_record.log = mt_pages_get(sizeof *mt_wait_record.log);
    open_for_calls = mt_wait_record.log != NULL;
    reset();
}

static void stop(void)
{
    mt_lock(&lock);
    open_for_calls = false;
    mt_wait_record.end_ns = job_ns();
    mt_unlock(&lock);
}

MT_MODULE(mpi_wait_watch) = {.start = start, .stop = stop, .reset = reset};
