#include "runtime/session/serial.h"

#include "base/pages.h"
#include "base/settings.h"
#include "runtime/session/copies.h"
#include "runtime/session/parts.h"
#include "runtime/session/session.h"

#include <errno.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

static void begin(bool warn)
{
    struct mt_thread *thread = mt_session.running ? NULL : mt_thread_self();
    if (!thread)
        return;
    int saved = errno;
    mt_thread_enter(thread);
    mt_session_prepare(warn);
    struct mt_identity identity = mt_identity_lead(1, false);
    mt_session_begin(&identity);
    errno = saved;
    mt_thread_leave(thread);
}

void mt_serial_begin(void)
{
    begin(true);
}

void mt_serial_finish(void)
{
    struct mt_thread *thread = mt_session.running ? mt_thread_self() : NULL;
    if (!thread || mt_session.identity.uses_mpi)
        return;
    int saved = errno;
    struct mt_profile profile;
    mt_thread_enter(thread);
    mt_session_end();
    mt_profile_init(&profile);
    mt_session_collect(&profile, MT_ENDING_NORMAL);
    mt_session_publish(&(struct mt_outcome){&profile, &profile, true});
    mt_part_discard();
    mt_profile_free(&profile);
    errno = saved;
    mt_thread_leave(thread);
}

/* `memtrace run` names the process that it became. Should that call MPI_Init, the session begins
 * again, so only there are bad settings reported: once, and not by every rank. */
__attribute__((constructor)) static void begin_if_asked(void)
{
    const char *asked = getenv("MEMTRACE_RUN_PID");
    if (asked && strtol(asked, NULL, 10) == getpid() && mt_copy_is_first())
        begin(false);
}

static void finish_serial(void)
{
    mt_settings_load(true);
    mt_serial_finish();
}

/* Any thread or coroutine may call exit, however little stack it has left. */
static void call_with_room(void (*function)(void))
{
    enum { STACK_BYTES = 8 << 20 };
    static ucontext_t caller, callee;
    void *stack = mt_pages_get(STACK_BYTES);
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
