/* What passes between the tracer and its client, which decides when windows run and takes their
 * accesses. A window is made of stretches: each is one stay in the code cache, between two visits
 * to the tracer's C code. */
#ifndef MT_ARCH_X86_64_TRACER_CLIENT_H
#define MT_ARCH_X86_64_TRACER_CLIENT_H

#include "arch/x86_64/tracer/transport.h"

enum mt_trace_mode {
    MT_TRACE_COUNT,   /* count accesses, at nearly native speed */
    MT_TRACE_RECORD,  /* store the address of each access in a buffer */
    MT_TRACE_PTWRITE, /* send each address through the transport */
    MT_TRACE_MODES
};

enum mt_trace_ending {
    MT_TRACE_ASKED,        /* the client wanted no more */
    MT_TRACE_FOREIGN_CODE, /* generated, writable, or otherwise not fit to copy */
    MT_TRACE_UNSAFE,       /* an instruction or a system call that must run in its place */
    MT_TRACE_BLOCKED,      /* the thread blocked our signal */
    MT_TRACE_ESCAPED,      /* a signal handler did not return in time */
    MT_TRACE_LOST,         /* the transport lost accesses, or memory ran out */
    MT_TRACE_ENDINGS
};

/* Totals since the tracer was opened. Times are in the clock units of mt_clock_now. */
struct mt_trace_meter {
    uint64_t counted; /* accesses in MT_TRACE_COUNT */
    /* The work that counting code did beyond the application's own, as in passing from one fragment
     * to the next. The unit is about the time of one addition. */
    uint64_t detours;
    uint64_t running; /* time in translated code, without its system calls */
    uint64_t own;     /* time in the tracer and its client */
    uint64_t pauses;  /* how often mt_thread_enter paused a window */
    uint64_t signals; /* how many stopped translated code; their delivery is part of `running` */
};

/* What the next stretch should do. */
struct mt_trace_order {
    enum mt_trace_mode mode;
    /* The quota: the stretch ends after about this many accesses, or sooner. A loop that makes no
     * access ends it every 65,536 trips. A quota of 0 ends the window. */
    uint64_t accesses;
};

struct mt_trace_client {
    /* Returns whether more are wanted. Site numbers keep their meaning while `edition` does. */
    bool (*recorded)(void *self, const mt_entry *entries, size_t count, const struct mt_site *sites,
                     unsigned edition);
    /* Called before each stretch in the cache, when all earlier accesses have been given. */
    struct mt_trace_order (*next)(void *self);
    void (*ended)(void *self, enum mt_trace_ending why);
    void *self;
    const struct mt_transport *transport; /* for MT_TRACE_PTWRITE */
};

#endif
