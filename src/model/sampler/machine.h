/* Everything that the sampler learns from the machine, or asks of it. In a job the machine is the
 * kernel and the tracer (src/sampling/software). In tests/replay it is a simulation that plays back
 * a full trace. Given the same answers and the same seed, the sampler does exactly the same. */
#ifndef MT_MODEL_SAMPLER_MACHINE_H
#define MT_MODEL_SAMPLER_MACHINE_H

#include "base/compiler.h"

/* The debug registers of an x86 thread. */
enum { MT_MOST_WATCHES = 4 };

/* The timer has interrupted the thread. Times are in nanoseconds. */
struct mt_sampler_tick {
    uint64_t instant;   /* of the schedule that all ranks share */
    unsigned stride;    /* instants from one tick to the next */
    double cpu_ns;      /* the thread's time that this tick stands for */
    double period_ns;   /* the mean of that */
    double cost_ns;     /* what the kernel's part of a tick costs */
    double handling_ns; /* what our own handler has spent on this one so far */
    uint64_t place;     /* of the instruction that it interrupted */
    uint32_t context;   /* of the regions that are open */
    bool in_mpi;        /* or in memtrace: the thread's accesses do not count just now */
};

/* Running totals of the tracer. Only differences within one window have a meaning. */
struct mt_tracing_totals {
    double wall_ns;
    double running_ns; /* in the copy of the application's code */
    double own_ns;     /* in the tracer and the sampler */
    uint64_t counted;  /* accesses that counting code has counted */
    uint64_t detours;  /* simple instructions that counting code has added to the application's */
    uint64_t pauses;   /* calls into MPI, which interrupt a window */
    uint64_t signals;  /* that interrupted the copy; their delivery is part of running_ns */
};

/* Each function is given `self`, and must be signal-safe. */
struct mt_sampler_machine {
    void *self;
    uint64_t (*cpu_ns)(void *self); /* the thread's CPU clock */
    struct mt_tracing_totals (*totals)(void *self);
    double (*detour_ns)(void *self); /* what one detour takes just now */

    unsigned watchpoints; /* how many the sampler may use, MT_MOST_WATCHES at most */
    /* Makes a watchpoint trap at the next access to the 8-byte word around `address`. Returns 0 or
     * an errno value. */
    int (*arm)(void *self, unsigned watchpoint, uint64_t address);
    /* Returns whether the watchpoint has been hit since it was armed. */
    bool (*disarm)(void *self, unsigned watchpoint);

    /* Says that each instruction which the window has run since the last call, in counting or else
     * in recording code, stands for `weight` executions in the whole run. `ns` is the
     * time that they stand for together, at a recording's first call, and otherwise 0. May be NULL.
     */
    void (*weigh_code)(void *self, bool recording, double weight, double ns, unsigned group);
};

#endif
