/* mpitrace's functions for counters and PC samples. HPM_Start and HPM_Stop are in
 * runtime/session/regions.c.
 */
#include "base/fortran.h"
#include "hpmprof/counters.h"
#include "hpmprof/samplers.h"
#include "runtime/session/notes.h"
#include "runtime/session/regions.h"
#include "runtime/session/serial.h"

#include <errno.h>
#include <memtrace.h>

/* In a program without MPI, the session that the first of HPM_Init and HPM_Prof_init begins lasts
 * until each that was called has had its HPM_Print or HPM_Prof_write. */
enum { COUNTERS = 1, SAMPLES = 2 };
static _Atomic unsigned holders;
static bool began_session;

/* Runs `call` as the library's own work, if there is a session. */
#define IN_SESSION(call)                                                                           \
    do {                                                                                           \
        struct mt_thread *thread = mt_session.running ? mt_thread_self() : NULL;                   \
        if (thread) {                                                                              \
            int saved = errno;                                                                     \
            mt_thread_enter(thread);                                                               \
            call;                                                                                  \
            errno = saved;                                                                         \
            mt_thread_leave(thread);                                                               \
        }                                                                                          \
    } while (0)

static void hold_session(unsigned holder)
{
    began_session |= !mt_session.running;
    holders |= holder;
    mt_serial_begin();
}

static void release_session(unsigned holder)
{
    holders &= ~holder;
    if (!holders && began_session) {
        began_session = false;
        mt_serial_finish();
    }
}

MT_EXPORT void HPM_Init(void)
{
    hold_session(COUNTERS);
    IN_SESSION(mt_counters_want());
}

MT_EXPORT void HPM_Print(void)
{
    if (mt_session.identity.uses_mpi)
        return;
    IN_SESSION(mt_counters_finish());
    release_session(COUNTERS);
}

MT_EXPORT void HPM_Prof_init(void)
{
    hold_session(SAMPLES);
    IN_SESSION(mt_sampler_want(MT_HISTOGRAM_HPM));
}

MT_EXPORT void HPM_Prof_write(void)
{
    if (mt_session.identity.uses_mpi)
        return;
    HPM_Prof_stop();
    release_session(SAMPLES);
}

MT_EXPORT void HPM_Enable(void)
{
    IN_SESSION(mt_counters_enable(true));
}

MT_EXPORT void HPM_Disable(void)
{
    IN_SESSION(mt_counters_enable(false));
}

/* A region's name has no white space at its ends, and is cut to a limit. */
static void reset_named(const char *name)
{
    static const char space[] = " \t\r\n";
    name += strspn(name, space);
    for (uint32_t region = 0; region < mt_region_count(); region++) {
        const char *known = mt_region_name(region);
        size_t length = strlen(known);
        if (strncmp(name, known, length) == 0 &&
            (length == MT_LONGEST_NAME || !name[length + strspn(name + length, space)]))
            mt_counters_reset(region);
    }
}

MT_EXPORT void HPM_Reset(const char *name)
{
    IN_SESSION(reset_named(name ? name : ""));
}

static void start_sampler(enum mt_histogram_format format)
{
    if (!mt_session.main_thread)
        mt_warn("PC sampling cannot be started before MPI_Init or HPM_Prof_init");
    IN_SESSION(mt_sampler_switch(format, true));
}

MT_EXPORT void HPM_Prof_start(void)
{
    start_sampler(MT_HISTOGRAM_HPM);
}

MT_EXPORT void HPM_Prof_stop(void)
{
    IN_SESSION(mt_sampler_switch(MT_HISTOGRAM_HPM, false));
}

MT_EXPORT void mpitrace_vprof_start(void)
{
    start_sampler(MT_HISTOGRAM_VMON);
}

MT_EXPORT void mpitrace_vprof_stop(void)
{
    IN_SESSION(mt_sampler_switch(MT_HISTOGRAM_VMON, false));
}

MT_FORTRAN(hpm_init, HPM_Init);
MT_FORTRAN(hpm_print, HPM_Print);
MT_FORTRAN(hpm_enable, HPM_Enable);
MT_FORTRAN(hpm_disable, HPM_Disable);
MT_FORTRAN_LABELLED(hpm_reset, HPM_Reset);
MT_FORTRAN(hpm_prof_init, HPM_Prof_init);
MT_FORTRAN(hpm_prof_write, HPM_Prof_write);
MT_FORTRAN(hpm_prof_start, HPM_Prof_start);
MT_FORTRAN(hpm_prof_stop, HPM_Prof_stop);

/* These two are in lower case already. */
MT_EXPORT void mpitrace_vprof_start_(void) __attribute__((alias("mpitrace_vprof_start")));
MT_EXPORT void mpitrace_vprof_stop_(void) __attribute__((alias("mpitrace_vprof_stop")));
