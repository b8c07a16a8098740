/* A simulated machine that plays a trace back to the real sampler. It stands in for the timer, the
 * tracer, the watchpoints and the clocks, and all of its noise comes from one seed. */
#ifndef MT_TESTS_REPLAY_SIMULATION_H
#define MT_TESTS_REPLAY_SIMULATION_H

#include "model/sampler/sampler.h"
#include "trace.h"

struct simulation_options {
    uint64_t seed;
    double seconds;
    double overhead;      /* as MEMTRACE_OVERHEAD */
    unsigned watchpoints; /* that the sampler may use */
    unsigned refusals;    /* how many of the first attempts to arm one fail */
};

#define USUAL_OPTIONS(seed_)                                                                       \
    (struct simulation_options)                                                                    \
    {                                                                                              \
        .seed = (seed_), .seconds = 4, .overhead = 3, .watchpoints = MT_MOST_WATCHES               \
    }

struct simulation {
    const struct trace *trace;
    struct simulation_options options;
    struct mt_sampler sampler;
    uint64_t random;

    double now_ns;
    double native_ns;   /* how much of that the program would have taken without sampling */
    double mpi_left_ns; /* of the MPI call that the program is in */
    double slowness;    /* of the machine just now; it changes at each tick */
    uint64_t start, position;
    uint64_t instant; /* of the next tick */
    double last_tick_ns;
    struct mt_tracing_totals totals;
    uint64_t traps_at[MT_MOST_WATCHES]; /* the position of each one's next hit, or UINT64_MAX */
};

/* Runs the program for that many seconds under the sampler. Free the result with simulation_free.
 */
struct simulation *simulate(const struct trace *trace, struct simulation_options options);
void simulation_estimate(const struct simulation *simulation, struct answer *answer);
void simulation_free(struct simulation *simulation);

#endif
