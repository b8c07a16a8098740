#include "runtime/session/session.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"
#include "profile/codec.h"
#include "runtime/session/output.h"
#include "runtime/session/parts.h"
#include "runtime/session/process.h"
#include "runtime/signals/signals.h"

#include <pthread.h>
#include <unistd.h>

struct mt_session mt_session;

static int owner; /* the process that began the session */
static struct mt_usage usage_at_reset;
static uint64_t reset_units, ended_units, collected_at_reset;

/* While collecting, the collected units are the clock less this. Otherwise they are this. It is one
 * word, with the top bit for which, so that other threads read it whole. */
static _Atomic uint64_t collected_state;
#define RUNNING (UINT64_C(1) << 63)

uint64_t mt_session_collected_units(void)
{
    uint64_t state = collected_state;
    return state & RUNNING ? mt_clock_now() - (state & ~RUNNING) : state;
}

static void switch_collecting(bool on)
{
    if (atomic_exchange(&mt_session.collecting, on) == on)
        return;
    uint64_t collected = mt_session_collected_units();
    collected_state = on ? (mt_clock_now() - collected) | RUNNING : collected;
}

static void restart_accounts(void)
{
    usage_at_reset = mt_process_usage();
    reset_units = mt_clock_now();
    collected_at_reset = mt_session_collected_units();
}

static void reset(void)
{
    restart_accounts();
    mt_session.generation++;
    MT_NOTIFY(reset, ());
}

static void leave_child_alone(void)
{
    mt_session.running = mt_session.collecting = false;
}

void mt_session_prepare(bool warn)
{
    mt_clock_init();
    mt_settings_load(warn);
    mt_output_prepare();
}

void mt_session_begin(const struct mt_identity *identity)
{
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return;
    mt_session.restarting = true;
    mt_session_end();
    mt_session.restarting = false;
    bool again = owner != 0;
    if (!again)
        pthread_atfork(NULL, NULL, leave_child_alone);
    if (again && owner != getpid())
        mt_threads_forget_parent();
    owner = getpid();
    mt_session.identity = *identity;
    mt_session.main_thread = thread;
    mt_session.starts = 0;
    mt_session.began_units = mt_clock_now();
    ended_units = 0;
    if (again)
        reset();
    mt_process_describe();
    mt_signals_start();
    mt_signals_thread_start(thread, mt_signals_believed_blocked(thread));
    mt_session.running = true;
    switch_collecting(true);
    MT_NOTIFY(start, ());
    MT_NOTIFY(thread_start, (thread));
    restart_accounts();
}

void mt_session_set_collecting(bool on)
{
    if (!mt_session.running)
        return;
    if (on && mt_session.starts++ == 0)
        reset();
    if (on == mt_session.collecting)
        return;
    switch_collecting(on);
    MT_NOTIFY(collecting, (on));
}

void mt_session_end(void)
{
    if (!atomic_exchange(&mt_session.running, false))
        return;
    mt_session.off_at_end = !mt_session.collecting;
    switch_collecting(false);
    ended_units = mt_clock_now();
    MT_NOTIFY(stop, ());
}

bool mt_session_is_ours(void)
{
    return owner == getpid();
}

void mt_session_collect(struct mt_profile *profile, enum mt_ending ending)
{
    const struct mt_identity *identity = &mt_session.identity;
    double unit_s = mt_clock_seconds_per_unit();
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
        .elapsed_s = unit_s * (double)((ended_units ? ended_units : mt_clock_now()) - reset_units),
        .collecting_s = unit_s * (double)(mt_session_collected_units() - collected_at_reset),
        .user_s = usage.user_s - usage_at_reset.user_s,
        .system_s = usage.system_s - usage_at_reset.system_s,
        .max_rss_kib = usage.max_rss_kib,
        .switches = usage.switches - usage_at_reset.switches};
    mt_process_collect(profile, &job, &rank);
    mt_profile_add(profile, MT_TABLE_job, &job);
    mt_profile_add(profile, MT_TABLE_rank, &rank);
    MT_NOTIFY(collect, (profile));
    MT_NOTIFY(summarise, (profile));
}

bool mt_session_publish(const struct mt_outcome *outcome)
{
    bool written = true;
    if (outcome->job) {
        struct mt_buffer bytes = {0};
        mt_profile_encode(outcome->job, &bytes);
        if (bytes.failed)
            mt_log("cannot write the data file: out of memory");
        written = !bytes.failed && mt_output_bytes(bytes.bytes, bytes.size, "memtrace.%s.data",
                                                   mt_session.identity.job);
        mt_buffer_free(&bytes);
    }
    MT_NOTIFY(write, (outcome));
    return written;
}
