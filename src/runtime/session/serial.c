#include "runtime/session/serial.h"

#include "arch/signal_frame.h"
#include "base/clock.h"
#include "base/format.h"
#include "base/pages.h"
#include "base/programs.h"
#include "base/settings.h"
#include "runtime/session/copies.h"
#include "runtime/session/family.h"
#include "runtime/session/output.h"
#include "runtime/session/parts.h"
#include "runtime/session/process.h"
#include "runtime/session/session.h"
#include "runtime/session/writers.h"

#include <errno.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

/* Runs `step` as the library's own work. */
static void as_own_work(void (*step)(void))
{
    int saved = errno;
    struct mt_thread *thread = mt_thread_self();
    if (!thread)
        return;
    mt_thread_enter(thread);
    step();
    errno = saved;
    mt_thread_leave(thread);
}

static void begin_own_job(void)
{
    mt_session_prepare(true);
    mt_family_leave();
    struct mt_identity identity = mt_identity_lead(1, false);
    mt_session_begin(&identity);
}

/* A program that asks for a profile gets one of its own, however it was started. */
void mt_serial_begin(void)
{
    if (!mt_session.running || mt_session.is_child)
        as_own_work(begin_own_job);
}

/* Should this process call MPI_Init, the session begins again. Bad settings are reported then, or
 * else at the end: once, and not by every rank. */
static void begin_first_process(void)
{
    mt_session_prepare(false);
    struct mt_identity identity = mt_identity_lead(1, false);
    if (mt_settings.children)
        mt_family_found(&identity);
    mt_session_begin(&identity);
}

static void begin_descendant(void)
{
    struct mt_identity identity;
    const char *name = program_invocation_short_name;
    if (mt_program_is_launcher(name) || mt_program_is_launch_daemon(name))
        return;
    mt_session_load_settings(false);
    if (mt_settings.children && mt_family_join(&identity))
        mt_session_begin(&identity);
}

/* `memtrace run` names the process that it became. */
__attribute__((constructor)) static void begin_if_asked(void)
{
    const char *asked = getenv("MEMTRACE_RUN_PID");
    int first = asked ? (int)strtol(asked, NULL, 10) : 0, saved = errno;
    if (!first || mt_session.running || !mt_copy_is_first())
        return;
    if (first == getpid())
        as_own_work(begin_first_process);
    else if (mt_family_find(first))
        as_own_work(begin_descendant);
    errno = saved;
}

static void begin_forked(void)
{
    uint64_t began_ns = mt_clock_ns();
    struct mt_identity identity;
    if (mt_family_join(&identity))
        mt_session_begin(&identity);
    mt_family_spend(mt_clock_ns() - began_ns);
}

void mt_serial_follow_fork(void)
{
    if (!mt_program_is_shell(program_invocation_short_name) && mt_family_follows_fork())
        as_own_work(begin_forked);
}

static void finish_descendant(void)
{
    struct mt_profile own;
    mt_part_save(MT_ENDING_NORMAL);
    mt_profile_init(&own);
    mt_session_collect(&own, MT_ENDING_NORMAL);
    mt_session_publish(
        &(struct mt_outcome){&own, NULL, mt_writer_chosen(mt_session.identity.rank)});
    mt_profile_free(&own);
}

/* Another step of the same batch job may have ended since this one chose its id. */
static void rename_if_taken(void)
{
    char path[PATH_MAX];
    struct mt_identity *identity = &mt_session.identity;
    mt_output_path(path, "memtrace.%s.data", identity->job);
    if (access(path, F_OK) == 0)
        mt_format(identity->job, sizeof identity->job, "%s", mt_identity_lead(1, false).job);
}

/* A first process without a rank still answers for the children that were not followed. */
static void account_for_wrapper(struct mt_profile *job)
{
    double children_s = mt_process_usage().children_s, covered_s = mt_family_covered_s(children_s);
    if (!MT_ROW_COUNT(job, rank))
        return;
    MT_ROWS(job, rank)->children_s = MT_MAX(children_s - covered_s, 0);
    mt_collect_note_children(job, children_s - covered_s, covered_s);
}

static void finish_job(bool has_rank)
{
    struct mt_profile own, job;
    mt_profile_init(&own);
    mt_profile_init(&job);
    rename_if_taken();
    if (has_rank)
        mt_session_collect(&own, MT_ENDING_NORMAL);
    mt_family_gather(&job);
    if (!has_rank)
        account_for_wrapper(&job);
    bool gathered = MT_ROW_COUNT(&job, job) > 0;
    if (gathered) {
        mt_profile_merge(&job, &own);
        mt_text id = mt_profile_text(&job, mt_session.identity.job);
        MT_ROWS(&job, job)->id = id;
    }
    if ((gathered || has_rank) &&
        mt_session_publish(&(struct mt_outcome){&own, gathered ? &job : &own, has_rank}))
        mt_family_remove_parts();
    mt_part_discard();
    mt_profile_free(&own);
    mt_profile_free(&job);
}

static void finish(void)
{
    mt_session_end();
    bool has_rank = mt_family_admits(MT_ENDING_NORMAL);
    if (!mt_session.is_child)
        finish_job(has_rank);
    else if (has_rank)
        finish_descendant();
    else
        mt_part_discard();
}

void mt_serial_finish(void)
{
    if (mt_session.running && !mt_session.identity.uses_mpi)
        as_own_work(finish);
}

static void finish_serial(void)
{
    /* If the family was superseded, its MPI program has given these warnings. */
    if (!mt_session.is_child && !mt_family_is_superseded()) {
        mt_session_load_settings(true);
        mt_output_warn();
    }
    mt_serial_finish();
}

static void call(void *function)
{
    ((void (*)(void))function)();
}

/* Any thread or coroutine may call exit, however little stack it has left. */
static void call_with_room(void (*function)(void))
{
    enum { STACK_BYTES = 8 << 20 };
    static ucontext_t caller, callee;
    void *stack = mt_pages_get(STACK_BYTES);
    if (stack && mt_frames_movable()) { /* AddressSanitizer prints a warning at swapcontext */
        mt_call_on_stack((void *)function, call, (char *)stack + STACK_BYTES);
        return;
    }
    if (!stack || getcontext(&callee) != 0) {
        function();
        return;
    }
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
}

/* This runs after the application's own exit handlers, one of which may call MPI_Finalize. */
__attribute__((destructor)) static void finish_at_exit(void)
{
    struct mt_thread *thread = mt_session.running ? mt_thread_at_exit() : NULL;
    if (!thread || !mt_session_is_ours())
        return;
    mt_thread_enter(thread);
    if (mt_session.identity.uses_mpi)
        mt_part_save(MT_ENDING_EXIT);
    else
        call_with_room(finish_serial);
    mt_thread_leave(thread);
}
