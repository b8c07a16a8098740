/* Runs one thread's own code from a cache, for a window, counting or recording its accesses. The
 * application cannot tell: its stack holds native addresses, and every signal sees a native
 * context. Whatever cannot be followed safely ends the window. Call these on the traced thread,
 * with signals blocked; they are signal-safe, and the client is called in the same way. */
#ifndef MT_ARCH_X86_64_TRACER_TRACER_H
#define MT_ARCH_X86_64_TRACER_TRACER_H

#include "runtime/session/accesses.h"
#include "sampling/source.h"

#include <ucontext.h>

enum mt_trace_mode {
    MT_TRACE_COUNT, /* at nearly native speed */
    MT_TRACE_RECORD,
    MT_TRACE_PTWRITE, /* record, through the transport */
    MT_TRACE_MODES
};

enum mt_trace_ending {
    MT_TRACE_ASKED,
    MT_TRACE_FOREIGN_CODE, /* generated, writable, or otherwise not fit to copy */
    MT_TRACE_UNSAFE,       /* an instruction or a system call that must run in its place */
    MT_TRACE_BLOCKED,      /* the thread blocked our signal */
    MT_TRACE_ESCAPED,      /* a signal handler did not return in time */
    MT_TRACE_LOST,         /* the transport lost accesses, or memory ran out */
    MT_TRACE_ENDINGS
};

/* Totals since the tracer was opened. Times are in mt_clock_now. */
struct mt_trace_meter {
    uint64_t counted; /* accesses in MT_TRACE_COUNT */
    uint64_t
        detours; /* what counting added to the code that ran, in about the time of an addition */
    uint64_t running; /* in translated code, but not in system calls */
    uint64_t own;     /* in the tracer and its client */
    uint64_t pauses;  /* by mt_thread_enter */
    uint64_t signals; /* that stopped translated code; their delivery is part of `running` */
};

struct mt_trace_order {
    enum mt_trace_mode mode;
    uint64_t accesses; /* about how many to run for at most; 0 ends the window */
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

struct mt_tracer;

/* Returns 0 or an errno value: ENOTSUP if this thread can never be traced. */
int mt_tracer_open(struct mt_tracer **tracer, struct mt_thread *thread,
                   const struct mt_trace_client *client, uint32_t code_size);

/* Opens a window, which starts at mt_tracer_release or, inside mt_thread_enter, on leaving. */
void mt_tracer_begin(struct mt_tracer *tracer);
/* Ends the window, if there is one. The thread must not be in the cache. */
void mt_tracer_end(struct mt_tracer *tracer);
bool mt_tracer_active(const struct mt_tracer *tracer);

/* Before any signal is handled, this makes its context native; and after, that resumes the window.
 */
void mt_tracer_capture(struct mt_tracer *tracer, ucontext_t *context);
void mt_tracer_release(struct mt_tracer *tracer, ucontext_t *context);

const struct mt_trace_meter *mt_tracer_meter(const struct mt_tracer *tracer);

/* The meter's `own`, and while the client is being called, the time of this call too. */
uint64_t mt_tracer_own(const struct mt_tracer *tracer);

/* From any thread, after mt_loadmap_generation has changed. */
void mt_tracer_code_changed(struct mt_tracer *tracer);

#endif
