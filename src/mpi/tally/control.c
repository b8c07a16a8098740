#include "mpi/tally/control.h"

#include "base/settings.h"
#include "mpi/tally/period.h"
#include "runtime/session/session.h"

#include <errno.h>
#include <memtrace.h>

static void apply(int level)
{
    int saved = errno;
    if (level != MT_LEVEL_OFF && level != MT_LEVEL_ON)
        MT_NOTIFY(control, (level));
    else if (mt_mpi_period_allows())
        mt_session_set_collecting(level == MT_LEVEL_ON);
    errno = saved;
}

void mt_mpi_set_level(int level)
{
    apply(level);
    if (mt_settings.enable_tracing && (level == MT_LEVEL_OFF || level == MT_LEVEL_ON))
        apply(level == MT_LEVEL_ON ? MT_LEVEL_TRACE_ON : MT_LEVEL_TRACE_OFF);
}

static void apply_for_application(int level)
{
    struct mt_thread *thread = mt_session.running ? mt_thread_self() : NULL;
    if (!thread)
        return;
    mt_thread_enter(thread);
    apply(level);
    mt_thread_leave(thread);
}

/* Fortran knows each by the same name, or with an underscore. */
#define CONTROL(name, level)                                                                       \
    MT_EXPORT void name(void)                                                                      \
    {                                                                                              \
        apply_for_application(level);                                                              \
    }                                                                                              \
    MT_EXPORT void name##_(void) __attribute__((alias(#name)))

CONTROL(mpitrace_summary_start, MT_LEVEL_ON);
CONTROL(mpitrace_summary_stop, MT_LEVEL_OFF);
CONTROL(mpitrace_trace_start, MT_LEVEL_TRACE_ON);
CONTROL(mpitrace_trace_stop, MT_LEVEL_TRACE_OFF);
