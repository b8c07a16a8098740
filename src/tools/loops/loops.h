/* The job's loops: what each executed, how long it took, and what limits it (docs/user/loops.md).
 * Times and counts are totals over all ranks and threads. */
#ifndef MT_TOOLS_LOOPS_LOOPS_H
#define MT_TOOLS_LOOPS_LOOPS_H

#include "arch/x86_64/inst/instruction.h"
#include "tools/calibrate/machine.h"
#include "tools/summary/list.h"
#include "tools/view/spot.h"

enum { MT_MOST_LEVELS = MT_MOST_CACHES + 1 };

/* An instruction, and how often it ran. */
struct mt_loop_step {
    const struct mt_instruction *code;
    double passes;
};

/* One row of the memory table: what one instruction did to one object. */
struct mt_loop_access {
    const struct mt_place *place;
    const struct mt_entry *object; /* or NULL */
    const struct mt_locality *memory;
    double scale; /* by which the counts of `memory` are multiplied here; see steady.h */
    const struct mt_loop_step *step; /* NULL if the code is not known */
    double misses[MT_MOST_CACHES];   /* of each of the machine's caches */
    bool irregular;                  /* the CPU cannot foresee its addresses, so a miss stalls */
};

/* The least time that each part of the machine needs for a loop's work, in seconds. */
struct mt_demand {
    double arithmetic_s, divider_s;
    double issue_s; /* to start all of its instructions */
    double chain_s; /* for arithmetic that needs the previous trip's result */
    /* To move its data between each level and the one before it, or the registers. */
    double transfer_s[MT_MOST_LEVELS];
    double traffic[MT_MOST_LEVELS]; /* those bytes, in both directions */
    double latency_s;               /* to wait for irregular loads */
    size_t latency_level;           /* where most of that wait is for */
};

enum mt_bound { MT_BOUND_UNKNOWN, MT_BOUND_COMPUTE, MT_BOUND_BANDWIDTH, MT_BOUND_LATENCY };

/* A loop, without the loops inside it and the functions that it calls. The code of a function that
 * lies in no loop is one of these too, so that every instruction belongs to exactly one. */
struct mt_loop {
    bool is_loop, innermost;
    const struct mt_loop *parent; /* the loop around it in the same function, or NULL */
    mt_text module;
    uint64_t offset;      /* of the instruction at which a trip starts */
    const char *function; /* that holds it after inlining */
    struct mt_spot spot;  /* its first line */
    uint64_t last_line;
    enum mt_owner owner;
    size_t index; /* in the summary's `all` */

    /* In the exact mode, which distorts time, `seconds` is what its demand suggests. */
    double seconds, nest_seconds; /* the latter with its inner loops */
    uint64_t samples;
    double caused_wait_s, caused_idle_s; /* that other ranks and threads lost while it ran */

    /* If not `counted`, the tracer never counted it, and these are unknown. */
    bool counted;
    bool few_windows;  /* saw it, so its counts are a hint at most */
    double time_error; /* if its counts rest on its ticks, their standard error as a share; or 0 */
    struct mt_estimate trips, flops, bytes;
    double flops_by_precision[MT_PRECISIONS], loaded_bytes, instructions;
    double entries;       /* how often it was started; it may be too high, and 0 if none was seen */
    unsigned vector_bits; /* at which it does most of its flops; 32 or 64 if scalar, 0 if none */

    MT_LIST(struct mt_loop_step) steps; /* each after those that lead to it */
    MT_LIST(struct mt_loop_access) accesses;
    MT_LIST(const struct mt_loop *) followers; /* loops that can be the next to run after it */
    size_t exit_count, latch_count; /* branches that leave it, and that start another trip */

    struct mt_demand demand;
    enum mt_bound bound;
    const char *limit;    /* "memory", "L2", "arithmetic" and so on; NULL if the bound is unknown */
    double ceiling_share; /* that limit's time as a share of `seconds`; NAN if unknown */
};

/* mt_summary's `loops` is never NULL. */
struct mt_loop_summary {
    struct mt_machine machine; /* `assumed` if there is no calibration */
    const char *caveat;        /* a sentence on missing or doubtful ceilings, or NULL */
    double busy_cpus;          /* on each host, on average */
    /* The bytes of each cache that one thread has, beside the job's others. */
    double capacities[MT_MOST_CACHES];
    bool exact;
    double own_share; /* of the CPU time, that is the application's and not memtrace's */
    double seconds;   /* of all code, which shares are shares of */
    struct mt_estimate flops, instructions; /* outside MPI and OpenMP's runtime; NAN if unknown */

    MT_LIST(struct mt_loop *) all;    /* the most time first */
    MT_LIST(struct mt_loop *) listed; /* those that are loops, and are worth a row */
    struct mt_table by_instruction;
    MT_LIST(struct mt_nest) nests; /* the code that `steps` point into */
};

/* The loop of an instruction that has samples or accesses; NULL for MPI's and OpenMP's own code. */
struct mt_loop *mt_loop_at(const struct mt_loop_summary *loops, const struct mt_place *place);
void mt_loop_claim(struct mt_loop_summary *loops, const struct mt_place *place,
                   struct mt_loop *loop);

/* The outermost loop around it in its function, which may be itself. */
const struct mt_loop *mt_loop_root(const struct mt_loop *loop);

double mt_loop_time_share(const struct mt_loop_summary *loops, double seconds);

/* "bandwidth", "latency" or "compute"; NULL if it is unknown. */
const char *mt_bound_name(enum mt_bound bound);

#endif
