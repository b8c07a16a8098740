#include "simulation.h"

#include "base/random.h"
#include "model/estimate/estimate.h"
#include "sampling/timer/schedule.h"

#include <errno.h>
#include <stdlib.h>

/* What things take, in nanoseconds: about what they do on the benchmark machine, a virtual one on
 * which ticks are dear. */
static const double TICK_NS = 55000, HANDLER_NS = 40000, TRAP_NS = 30000, ARMING_NS = 15000;
static const double STRETCH_NS = 2000; /* out of the copy of the code and back in */
static const double COLD_NS = 6000;    /* lost in a window's first stretch to cold caches */
/* For each access that is recorded; that is followed, in a shortest window or later; and that goes
 * through the real caches. */
static const double RECORD_NS = 1, NEAR_NS = 40, FOLLOW_NS = 12, SIMULATE_NS = 15;
/* The machine's speed, a stretch's time and a signal's delay vary by up to these shares. */
static const double SPEED_NOISE = 0.1, STRETCH_NOISE = 0.1, SIGNAL_NOISE = 0.5;
/* Counting code is slower than the original by up to this share, which differs from loop to loop.
 */
static const double COUNTING_BIAS = 0.12;
enum { PERIOD_NS = 10000000, STRIDE = 2, BATCH = 1024 };

static double noisy(struct simulation *self, double value, double share)
{
    return value * (1 + share * (2 * mt_random_unit(&self->random) - 1));
}

static void spend_own(struct simulation *self, double ns)
{
    self->now_ns += ns;
    self->totals.own_ns += ns;
}

static uint64_t cpu_ns(void *self)
{
    return (uint64_t)((struct simulation *)self)->now_ns;
}

static struct mt_tracing_totals totals(void *argument)
{
    struct simulation *self = argument;
    self->totals.wall_ns = self->now_ns;
    return self->totals;
}

static double detour_ns(__attribute__((unused)) void *self)
{
    return 0.1;
}

static int arm(void *argument, unsigned watchpoint, uint64_t address)
{
    struct simulation *self = argument;
    spend_own(self, ARMING_NS);
    if (self->options.refusals) {
        self->options.refusals--;
        return ENOSPC;
    }
    self->traps_at[watchpoint] = trace_next_use(self->trace, address, self->position);
    return 0;
}

static bool disarm(void *argument, unsigned watchpoint)
{
    struct simulation *self = argument;
    bool hit = self->traps_at[watchpoint] < self->position;
    spend_own(self, ARMING_NS);
    self->traps_at[watchpoint] = UINT64_MAX;
    return hit;
}

/* The schedule slows down with a lower budget, as the real timer's does. */
static struct mt_schedule schedule_of(const struct simulation *self)
{
    return (struct mt_schedule){self->options.seed,
                                (uint64_t)(PERIOD_NS * MT_MAX(3 / self->options.overhead, 0.1))};
}

static double next_tick_ns(const struct simulation *self)
{
    struct mt_schedule schedule = schedule_of(self);
    return (double)mt_schedule_time(&schedule, self->instant);
}

static uint64_t place_at(const struct trace *trace, uint64_t position)
{
    return trace->sites[mt_entry_site(trace->entries[position % trace->length])].place;
}

/* Returns whether the sampler opens a window. */
static bool deliver_tick(struct simulation *self)
{
    struct mt_schedule schedule = schedule_of(self);
    struct mt_sampler_tick tick = {.instant = self->instant,
                                   .stride = STRIDE,
                                   .cpu_ns = self->now_ns - self->last_tick_ns,
                                   .period_ns = STRIDE * (double)schedule.period_ns,
                                   .cost_ns = TICK_NS,
                                   .handling_ns = HANDLER_NS,
                                   .place = place_at(self->trace, self->position),
                                   .in_mpi = self->mpi_left_ns > 0};
    self->last_tick_ns = self->now_ns;
    self->instant = MT_ROUND_UP(
        mt_schedule_next(&schedule, (uint64_t)self->now_ns + schedule.period_ns / 4), STRIDE);
    self->slowness = noisy(self, 1, SPEED_NOISE);
    self->now_ns += noisy(self, TICK_NS / 2, SIGNAL_NOISE) + HANDLER_NS;
    bool opens = mt_sampler_tick(&self->sampler, &tick);
    self->now_ns += TICK_NS / 2;
    return opens;
}

static void deliver_traps(struct simulation *self)
{
    const struct trace *trace = self->trace;
    for (unsigned watchpoint = 0; watchpoint < MT_MOST_WATCHES; watchpoint++) {
        uint64_t at = self->traps_at[watchpoint];
        if (at >= self->position)
            continue;
        self->now_ns += noisy(self, TRAP_NS * 0.8, SIGNAL_NOISE);
        mt_sampler_trap(&self->sampler, watchpoint, place_at(trace, at));
        self->now_ns += TRAP_NS * 0.2;
    }
}

/* Runs up to `most` accesses, but not past a trap or the round's end. Returns their native time. */
static double run_accesses(struct simulation *self, uint64_t most)
{
    const struct trace *trace = self->trace;
    uint64_t from = self->position, end = from + MT_MIN(most, trace->length - from % trace->length);
    for (unsigned watchpoint = 0; watchpoint < MT_MOST_WATCHES; watchpoint++)
        end = self->traps_at[watchpoint] < end ? self->traps_at[watchpoint] + 1 : end;
    double ns = self->slowness * (trace_time_at(trace, end) - trace_time_at(trace, from));
    self->position = end;
    self->now_ns += ns;
    self->native_ns += ns;
    if (end % trace->length == 0)
        self->mpi_left_ns = noisy(self, trace->mpi_ns, SIGNAL_NOISE);
    return ns;
}

/* Stays in MPI until the call returns or the next tick is due. */
static void wait_in_mpi(struct simulation *self)
{
    double ns = MT_MIN(self->mpi_left_ns, MT_MAX(next_tick_ns(self) - self->now_ns, 1));
    self->mpi_left_ns -= ns;
    self->now_ns += ns;
    self->native_ns += ns;
}

static void count(struct simulation *self, uint64_t accesses, double cold_ns)
{
    const struct trace *trace = self->trace;
    uint64_t from = self->position, loop = mt_entry_site(trace->entries[from % trace->length]) / 10;
    uint64_t loop_seed = mt_hash(loop + trace->length);
    double ns = run_accesses(self, accesses);
    double taken =
        noisy(self, ns, STRETCH_NOISE) * (1 + COUNTING_BIAS * mt_random_unit(&loop_seed)) + cold_ns;
    self->now_ns += taken - ns;
    self->totals.running_ns += taken;
    self->totals.counted += self->position - from;
}

/* Returns whether the sampler wants more. */
static bool record(struct simulation *self, uint64_t accesses)
{
    const struct trace *trace = self->trace;
    const struct mt_window *window = &self->sampler.window;
    uint64_t from = self->position;
    double ns = run_accesses(self, MT_MIN(accesses, (uint64_t)BATCH));
    size_t count = self->position - from;
    double each_ns =
        window->position < MT_SHORTEST_WINDOW
            ? NEAR_NS
            : RECORD_NS + FOLLOW_NS / (double)(UINT64_C(1) << MT_MAX(window->sample.shift, 1U));
    /* The shortest window is as long as in a real run, so its cost is not scaled. */
    double scale = window->position < MT_SHORTEST_WINDOW ? 1 : trace->scale;
    if (window->position >= MT_SHORTEST_WINDOW && window->sample.shift < 4)
        scale = MT_MAX(scale / (1 << (4 - window->sample.shift)),
                       1); /* nor is that of the full stages */
    self->totals.running_ns += ns;
    spend_own(self, scale * each_ns * (double)count);
    if (window->simulates)
        spend_own(self, SIMULATE_NS * (double)count);
    return mt_sampler_record(&self->sampler, trace->entries + from % trace->length, count);
}

static void run_window(struct simulation *self)
{
    for (double cold_ns = noisy(self, COLD_NS, SIGNAL_NOISE);; cold_ns = 0) {
        spend_own(self, STRETCH_NS);
        struct mt_stretch_order order = mt_sampler_next(&self->sampler);
        if (!order.accesses || (order.record && !record(self, order.accesses)))
            break;
        if (!order.record)
            count(self, order.accesses, cold_ns);
        deliver_traps(self);
        self->totals.pauses += self->mpi_left_ns > 0;
        do {
            if (self->now_ns >= next_tick_ns(self))
                deliver_tick(self);
            wait_in_mpi(self);
        } while (self->mpi_left_ns > 0);
    }
    deliver_traps(self);
    mt_sampler_end(&self->sampler, true);
}

static void run_to_next_tick(struct simulation *self)
{
    const struct trace *trace = self->trace;
    for (double left; (left = next_tick_ns(self) - self->now_ns) > 0; deliver_traps(self)) {
        uint64_t end =
            trace_position_at(trace, trace_time_at(trace, self->position) + left / self->slowness);
        if (self->mpi_left_ns > 0)
            wait_in_mpi(self);
        else
            run_accesses(self, 1 + end - MT_MIN(self->position, end));
    }
}

struct simulation *simulate(const struct trace *trace, struct simulation_options options)
{
    enum { MOST_ORIGINS = 16384 }; /* as for a rank's first thread */
    struct simulation *self = calloc(1, sizeof *self);
    if (!self)
        abort();
    self->trace = trace;
    self->options = options;
    self->random = mt_hash(options.seed);
    self->slowness = 1;
    self->instant = STRIDE;
    self->start = self->position = mt_random(&self->random) % trace->length;
    for (unsigned watchpoint = 0; watchpoint < MT_MOST_WATCHES; watchpoint++)
        self->traps_at[watchpoint] = UINT64_MAX;
    self->sampler.machine = (struct mt_sampler_machine){
        self, cpu_ns, totals, detour_ns, options.watchpoints, arm, disarm, NULL};
    self->sampler.options = (struct mt_sampler_options){.overhead = options.overhead,
                                                        .period = -1,
                                                        .most_origins = MOST_ORIGINS,
                                                        .seed = mt_random(&self->random)};
    self->sampler.evidence.geometry = trace_geometry;
    if (!mt_sampler_open(&self->sampler))
        abort();
    trace_connect(trace, &self->sampler.evidence.origins);
    while (self->now_ns < 1e9 * options.seconds) {
        run_to_next_tick(self);
        if (deliver_tick(self))
            run_window(self);
    }
    return self;
}

void simulation_estimate(const struct simulation *simulation, struct answer *answer)
{
    struct mt_locality_sink sink = answer_sink(answer);
    *answer = (struct answer){0};
    if (!mt_estimate_report(&simulation->sampler.evidence, &sink))
        abort();
}

void simulation_free(struct simulation *simulation)
{
    mt_evidence_free(&simulation->sampler.evidence);
    mt_set_caches_free(&simulation->sampler.window.caches);
    free(simulation);
}
