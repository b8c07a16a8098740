#include "runtime/session/session.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/log.h"
#include "base/settings.h"
#include "profile/codec.h"
#include "runtime/session/family.h"
#include "runtime/session/notes.h"
#include "runtime/session/output.h"
#include "runtime/session/process.h"
#include "runtime/session/sanitizers.h"
#include "runtime/signals/signals.h"

#include <pthread.h>
#include <unistd.h>

static void reset(void)
{
    mt_collect_restart();
    mt_session.generation++;
    MT_NOTIFY(reset, ());
}

static void leave_child_alone(void)
{
    mt_session.running = mt_session.collecting = false;
}

static void thread_ending(struct mt_thread *thread)
{
    if (mt_session_is_ours())
        MT_NOTIFY(thread_stop, (thread));
}

static void code_changed(void)
{
    if (mt_session_is_ours()) /* a forked child has none of the code caches */
        MT_NOTIFY(code_changed, ());
}

static const struct mt_thread_hooks thread_hooks = {thread_ending, mt_signals_thread_stop};

void mt_session_load_settings(bool warn)
{
    mt_clock_init();
    mt_settings_load(warn);
    mt_session.sanitizer = mt_sanitizer_restrict();
}

void mt_session_prepare(bool warn)
{
    mt_session_load_settings(warn);
    mt_output_prepare();
    if (warn)
        mt_output_warn();
}

static void take_signals(struct mt_thread *thread)
{
    if (mt_session.sanitizer) {
        mt_warn_job("the program was built with %s, so it is not sampled, and is profiled only if "
                    "it ends without a signal",
                    mt_session.sanitizer);
        return;
    }
    mt_signals_start();
    mt_signals_thread_start(thread, mt_signals_believed_blocked(thread));
}

void mt_session_begin(const struct mt_identity *identity)
{
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return;
    uint64_t began_ns = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    mt_session.restarting = true;
    mt_session_end();
    mt_session.restarting = false;
    bool again = mt_session.process != 0;
    if (!again)
        pthread_atfork(NULL, NULL, leave_child_alone);
    if (again && mt_session.process != getpid())
        mt_threads_forget_parent();
    mt_session.process = getpid();
    if (identity->uses_mpi)
        mt_family_leave();
    mt_session.identity = *identity;
    mt_output_set_token(identity->token);
    mt_session.main_thread = thread;
    mt_session.starts = 0;
    mt_session.began_units = mt_clock_now();
    mt_session.ended_units = 0;
    if (again)
        reset();
    mt_thread_hooks = &thread_hooks;
    mt_loadmap_on_change = code_changed;
    mt_process_describe();
    take_signals(thread);
    mt_session.running = true;
    mt_session_switch(true);
    thread->starting = true;
    MT_NOTIFY(start, ());
    MT_NOTIFY(thread_start, (thread));
    thread->starting = false;
    mt_family_begin_work();
    mt_collect_restart();
    mt_session.start_ns = mt_clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
}

void mt_session_set_collecting(bool on)
{
    if (!mt_session.running)
        return;
    if (on && mt_session.starts++ == 0)
        reset();
    if (on == mt_session.collecting)
        return;
    mt_session_switch(on);
    MT_NOTIFY(collecting, (on));
}

void mt_session_end(void)
{
    if (!atomic_exchange(&mt_session.running, false))
        return;
    mt_session.off_at_end = !mt_session.collecting;
    mt_session_switch(false);
    mt_session.ended_units = mt_clock_now();
    MT_NOTIFY(stop, ());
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
