/* The life cycle of profiling in one process. The caller, the MPI layer or serial.c, goes through
 *
 *     prepare, begin, [set_collecting...], end, collect, [gather], publish
 *
 * or, after `end`, calls mt_part_save in place of the rest. Calls from `begin` on belong between
 * mt_thread_enter and mt_thread_leave. */
#ifndef MT_RUNTIME_SESSION_SESSION_H
#define MT_RUNTIME_SESSION_SESSION_H

#include "runtime/session/identity.h"
#include "runtime/session/module.h"

struct mt_session {
    _Atomic bool running;        /* from begin to end; never in a forked child */
    _Atomic bool collecting;     /* running, and not switched off by MPI_Pcontrol */
    _Atomic unsigned generation; /* changes whenever all that was gathered is discarded */
    unsigned starts;             /* how often MPI_Pcontrol(1) was called */
    bool off_at_end;             /* collection was off when the session ended */
    bool restarting;             /* it is ending only to begin again, now with MPI */
    struct mt_identity identity;
    struct mt_thread *main_thread; /* the one that began the session */
    uint64_t began_units;          /* mt_clock_now at that moment */
};

extern struct mt_session mt_session;

/* Loads the settings, warning about bad ones if `warn`, and fixes the output folder. */
void mt_session_prepare(bool warn);

void mt_session_begin(const struct mt_identity *identity);

/* MPI_Pcontrol(0) and (1). The first call with `on` also discards what was gathered. */
void mt_session_set_collecting(bool on);

/* A clock, in mt_clock_now, that runs only while collection is on. Signal-safe. */
uint64_t mt_session_collected_units(void);

/* Stops every module. */
void mt_session_end(void);

/* Whether a session was begun by this very process, and not by a parent. Signal-safe. */
bool mt_session_is_ours(void);

/* Adds everything that this rank knows to `profile`. Signal-safe, and callable at any time. */
void mt_session_collect(struct mt_profile *profile, enum mt_ending ending);

/* Lets the modules write their files and, given the job's profile, writes the data file. Returns
 * false if that could not be written. Once it has been, every rank calls mt_part_discard. */
bool mt_session_publish(const struct mt_outcome *outcome);

/* For a program without MPI: prepare and begin, unless running; end and all that follows. */
void mt_serial_begin(void);
void mt_serial_finish(void);

#endif
