/* Where the session stands. Anybody may read this; only the files of this folder change it. */
#ifndef MT_RUNTIME_SESSION_STATE_H
#define MT_RUNTIME_SESSION_STATE_H

#include "runtime/session/identity.h"
#include "runtime/session/thread.h"

struct mt_session {
    _Atomic bool running;        /* from begin to end; never in a forked child */
    _Atomic bool collecting;     /* running, and not switched off by MPI_Pcontrol */
    _Atomic unsigned generation; /* changes whenever all that was gathered is discarded */
    unsigned starts;             /* how often MPI_Pcontrol(1) was called */
    bool off_at_end;             /* collection was off when the session ended */
    bool restarting;             /* it is ending only to begin again, now with MPI */
    const char *sanitizer;       /* if set, its name: we then leave signals and threads alone */
    bool is_child;               /* of the process that `memtrace run` started; see family.h */
    struct mt_identity identity;
    struct mt_thread *main_thread; /* the one that began the session */
    uint64_t began_units;          /* mt_clock_now at that moment */
    uint64_t ended_units;          /* the same at its end; 0 until then */
    uint64_t start_ns;             /* the CPU time that beginning it took */
    int process;                   /* the id of the process that began it; 0 before that */
};

extern struct mt_session mt_session;

/* Whether a session was begun by this very process, and not by a parent. Signal-safe. */
bool mt_session_is_ours(void);

/* A clock, in the units of mt_clock_now, that runs only while collection is on. Signal-safe. */
uint64_t mt_session_collected_units(void);

/* Sets `collecting`, and starts or stops that clock. */
void mt_session_switch(bool collecting);

#endif
