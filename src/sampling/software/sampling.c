/* A sampled window. It first counts, to learn how many accesses the tick's time stands for. It then
 * records, for the shortest length and as much more as its tier allows, and ends by offering a line
 * to the watchpoints. */
#include "sampling/software/sampler.h"

#include "base/clock.h"
#include "runtime/session/session.h"

#include <math.h>

static const double DEAREST_COUNT_NS = 1000000;   /* if there is much new code to translate */
static const double LONGEST_HANDLING_NS = 200000; /* any more was a wait for the CPU */
static const double GLANCE_COST = 0.15; /* in ticks: it needs a signal, but no interrupt */
/* Bounds on what recording adds to an access, for when the rate changes within a window. */
static const double LEAST_ADDED_NS = 0.15, MOST_ADDED_NS = 3;
/* Tracing a loop that waits for memory adds next to nothing, but the window must still end. */
static const double WALL_SHARE = 0.02;
/* With MEMTRACE_PERIOD there is no budget; windows are as long as the default one makes them. */
static const double USUAL_INCOME_NS = 120000;
enum { MOST_PAUSES = 12, FIRST_LISTED_TIER = 2, GLANCE_PRIORITY = 2 /* as a tier */ };

static double ns_of(const struct mt_sampling *sampling, uint64_t units)
{
    return (double)units * sampling->ns_per_unit;
}

static bool is_budgeted(void)
{
    return mt_settings.period < 0;
}

void mt_sampling_reset(struct mt_sampler *sampler)
{
    mt_watches_close(&sampler->watches);
    sampler->watches.timeline.count = sampler->watches.armed = sampler->watches.traps = 0;
    mt_evidence_clear(&sampler->evidence);
    sampler->budget = mt_budget_start(mt_settings.overhead);
    sampler->glances = (struct mt_glances){0};
    sampler->clock = (struct mt_access_clock){.outside = 1};
}

void mt_sampling_spend(struct mt_sampler *sampler, double ns)
{
    mt_budget_spend(&sampler->budget, ns);
    sampler->counts.added_ns += ns;
}

static void start_phase(struct mt_sampler *sampler)
{
    struct mt_sampling *sampling = &sampler->sampling;
    sampling->first = sampling->latest = *mt_tracer_meter(sampler->tracer);
    sampling->phase_began = mt_clock_now();
}

static double glance_chance(const struct mt_sampler *sampler, uintptr_t pc)
{
    return mt_budget_grants(&sampler->budget, GLANCE_PRIORITY)
               ? mt_glance_chance(&sampler->glances, pc)
               : 0;
}

static void begin_window(struct mt_sampler *sampler, const struct mt_tick *tick, unsigned tier,
                         uint64_t cpu_ns)
{
    struct mt_sampler_counts *counts = &sampler->counts;
    sampler->sampling = (struct mt_sampling){
        .tier = tier,
        .rate = mt_rate_start(tier > 0),
        .glance = tick->glance,
        .thinning = mt_glance_thinning(&sampler->glances, glance_chance(sampler, tick->pc)),
        .rate_before = sampler->clock.rate,
        .native_ns = tick->glance ? (double)sampler->tick.period_ns *
                                        mt_glances_ticks_per_window(&sampler->glances)
                                  : sampler->clock.unweighted_ns,
        .cpu_ns = cpu_ns,
        .ns_per_unit = 1e9 * mt_clock_seconds_per_unit()};
    if (!tick->glance)
        sampler->clock.unweighted_ns = 0;
    if (tier >= FIRST_LISTED_TIER)
        counts->starts[counts->start_count++ % MT_WINDOW_STARTS] =
            mt_clock_ns() - mt_session.identity.epoch_ns;
    start_phase(sampler);
    mt_sampler_begin(sampler, sampler->tick.instant);
}

/* The tier of the window that this tick gets, or -1. */
static int choose_tier(struct mt_sampler *sampler)
{
    const struct mt_access_clock *clock = &sampler->clock;
    if (is_budgeted()) {
        unsigned tier = mt_tier_of(sampler->tick.instant);
        bool granted = mt_budget_grants(&sampler->budget, tier);
        sampler->counts.unpaid += !granted;
        sampler->glances.unpaid += !granted;
        return granted ? (int)tier : -1;
    }
    sampler->budget = (struct mt_budget){.stride = 1, .income = USUAL_INCOME_NS};
    bool due =
        !(clock->rate > 0) || clock->accesses - clock->at_last_window >= (double)mt_settings.period;
    return due ? (int)mt_tier_of(sampler->counts.windows + 1) : -1;
}

static double handling_ns(const struct mt_tick *tick)
{
    return MT_MIN(1e9 * mt_clock_seconds_per_unit() * (double)(mt_clock_now() - tick->began),
                  LONGEST_HANDLING_NS);
}

void mt_sampling_tick(struct mt_sampler *sampler, const struct mt_tick *tick)
{
    sampler->tick = *tick;
    /* Time in MPI earns nothing: what a rank saved while it waited, it would spend while others do.
     */
    if (!sampler->thread->depth)
        mt_budget_earn(&sampler->budget, tick);
    sampler->glances.ticks++;
    double handling = handling_ns(tick);
    uint64_t cpu_ns = sampler->tick_cpu_ns = mt_thread_cpu_ns();
    if (!mt_tracer_active(sampler->tracer)) {
        mt_access_clock_advance(sampler, cpu_ns);
        int tier = sampler->thread->depth ? -1 : choose_tier(sampler);
        if (tier >= 0)
            begin_window(sampler, tick, (unsigned)tier, cpu_ns);
    } else if (!sampler->sampling.recording) {
        sampler->sampling.overdue = true;
    }
    mt_sampling_spend(sampler, handling);
}

void mt_sampling_glance(struct mt_sampler *sampler, const struct mt_tick *glance)
{
    bool free = !sampler->thread->depth && !mt_tracer_active(sampler->tracer);
    if (free && mt_random_unit(&sampler->random) < glance_chance(sampler, glance->pc)) {
        uint64_t cpu_ns = mt_thread_cpu_ns();
        sampler->clock.accesses = mt_access_clock_read(sampler, cpu_ns);
        begin_window(sampler, glance, 0, cpu_ns);
    }
    mt_glances_add(&sampler->glances, free ? glance->pc : 0);
    double cost = handling_ns(glance) + GLANCE_COST * (double)glance->cost_ns;
    sampler->counts.added_ns += cost;
    if (!sampler->thread->depth)
        mt_budget_spend(&sampler->budget, cost);
}

/* What this phase has added to the thread's time. */
static double phase_cost(const struct mt_sampler *sampler)
{
    const struct mt_sampling *sampling = &sampler->sampling;
    const struct mt_trace_meter *meter = mt_tracer_meter(sampler->tracer);
    double own = ns_of(sampling, mt_tracer_own(sampler->tracer) - sampling->first.own);
    double running = ns_of(sampling, meter->running - sampling->first.running);
    if (!sampling->recording) /* counting code is taken to be a tenth slower even without detours */
        return own + MT_MIN(running,
                            running / 10 + sampler->detour_ns *
                                               (double)(meter->detours - sampling->first.detours));
    double accesses = (double)sampler->position;
    double slower = sampler->clock.rate > 0 ? running - accesses / sampler->clock.rate : 0;
    return own + MT_MIN(MT_MAX(slower, LEAST_ADDED_NS * accesses), MOST_ADDED_NS * accesses);
}

/* Adds the last stretch to the rate, and returns for how many accesses to go on counting. */
static uint64_t count_on(struct mt_sampler *sampler)
{
    struct mt_sampling *sampling = &sampler->sampling;
    const struct mt_trace_meter *meter = mt_tracer_meter(sampler->tracer),
                                *before = &sampling->latest;
    double ns = ns_of(sampling, meter->running - before->running);
    double detours = sampler->detour_ns * (double)(meter->detours - before->detours);
    bool disturbed = meter->signals != before->signals && ns < 4 * (double)sampler->tick.cost_ns;
    if (!disturbed)
        mt_rate_add(&sampling->rate, (double)(meter->counted - before->counted),
                    MT_MAX(ns - detours, ns / 2));
    sampling->latest = *meter;
    if (meter->pauses - sampling->first.pauses > MOST_PAUSES || sampling->overdue ||
        phase_cost(sampler) > DEAREST_COUNT_NS + sampler->budget.income)
        return 0;
    return mt_rate_next(&sampling->rate, mt_random_unit(&sampler->random));
}

static bool start_recording(struct mt_sampler *sampler)
{
    struct mt_sampling *sampling = &sampler->sampling;
    struct mt_access_clock *clock = &sampler->clock;
    double counted = (double)(mt_tracer_meter(sampler->tracer)->counted - sampling->first.counted);
    clock->rate = mt_rate_mean(&sampling->rate);
    clock->accesses += counted;
    sampling->counting_cost = phase_cost(sampler);
    sampler->detour_ns = mt_detour_ns(sampler->detour_ns, sampling->ns_per_unit);
    sampling->recording = true;
    sampling->mode = mt_sampler_start_recording(sampler);
    start_phase(sampler);
    sampling->first.own = mt_tracer_own(sampler->tracer);
    uint64_t seed = mt_random(&sampler->random);
    double native = mt_rate_latest(&sampling->rate) * sampling->native_ns;
    bool begun = mt_window_begin(&sampler->window, &sampler->evidence, counted + native,
                                 sampler->counts.by_tier[sampling->tier]++ + sampling->tier, seed);
    sampler->window.near_accesses -= (1 - sampling->thinning) * native;
    return begun;
}

/* Whether the window may go on recording. */
static bool has_allowance(struct mt_sampler *sampler)
{
    struct mt_sampling *sampling = &sampler->sampling;
    if (sampler->position < MT_SHORTEST_WINDOW)
        return true;
    double cost = phase_cost(sampler);
    if (!(sampling->shortest_cost > 0))
        sampling->shortest_cost = cost;
    double spent = MT_MAX(cost - sampling->shortest_cost,
                          WALL_SHARE * ns_of(sampling, mt_clock_now() - sampling->phase_began));
    sampler->window.rarity = mt_budget_rarity(&sampler->budget, spent);
    return spent < mt_budget_allowance(&sampler->budget, sampling->tier);
}

struct mt_trace_order mt_sampling_next(struct mt_sampler *sampler)
{
    struct mt_sampling *sampling = &sampler->sampling;
    uint64_t counting = sampling->recording ? 0 : count_on(sampler);
    if (counting)
        return (struct mt_trace_order){MT_TRACE_COUNT, counting};
    if ((!sampling->recording && !start_recording(sampler)) || !has_allowance(sampler))
        return (struct mt_trace_order){0};
    uint64_t position = sampler->position;
    return (struct mt_trace_order){sampling->mode, position < MT_SHORTEST_WINDOW
                                                       ? MT_SHORTEST_WINDOW - position
                                                       : position / 2};
}

bool mt_sampling_recorded(struct mt_sampler *sampler, const mt_entry *entries, size_t count)
{
    mt_window_feed(&sampler->window, entries, count);
    return has_allowance(sampler);
}

/* A window that leaves more unresolved than most gets more watches, by the square root, so that
 * slow phases still get some. */
static void offer_watches(struct mt_sampler *sampler)
{
    double unresolved = mt_window_unresolved(&sampler->window), *usual = &sampler->usual_unresolved;
    if (!(unresolved > 0))
        return;
    double root = sqrt(unresolved);
    *usual += (root - *usual) / (double)MT_MIN(sampler->counts.windows, 64U);
    double wanted =
        MT_MIN(mt_budget_watches(&sampler->budget, sampler->sampling.tier) * root / *usual,
               MT_MOST_WATCHES - 1);
    for (int left = (int)(wanted + mt_random_unit(&sampler->random)); left > 0; left--) {
        struct mt_candidate candidate =
            mt_window_candidate(&sampler->window, unresolved * *usual / root);
        mt_sampler_offer_watch(sampler, &candidate);
    }
}

static void pass_on_lines(struct mt_sampler *sampler)
{
    struct mt_unresolved cold = mt_window_end(&sampler->window);
    if (cold.octave && !sampler->sampling.glance)
        mt_timeline_add(&sampler->watches.timeline,
                        sampler->clock.accesses - (double)sampler->position,
                        sampler->clock.accesses, &cold);
    offer_watches(sampler);
}

bool mt_sampling_ended(struct mt_sampler *sampler)
{
    struct mt_sampling *sampling = &sampler->sampling;
    struct mt_access_clock *clock = &sampler->clock;
    bool whole = sampling->recording && sampler->position >= MT_SHORTEST_WINDOW;
    double added = sampling->counting_cost + phase_cost(sampler);
    uint64_t ending = mt_clock_now();
    clock->at_last_window = clock->accesses += (double)sampler->position;
    if (whole && mt_sampler_wanted(sampler))
        pass_on_lines(sampler);
    clock->cpu_ns = mt_thread_cpu_ns();
    if (sampling->glance)
        clock->rate = sampling->rate_before;
    else
        clock->windowed_ns =
            mt_sampler_wanted(sampler) ? (double)(clock->cpu_ns - sampler->tick_cpu_ns) : 0;
    added += ns_of(sampling, mt_clock_now() - ending);
    /* Time during which the thread was off its CPU was not added by us. */
    mt_sampling_spend(sampler, MT_MIN(added, (double)(clock->cpu_ns - sampling->cpu_ns)));
    if (sampling->glance)
        return whole;
    if (whole)
        mt_budget_observe(&sampler->budget,
                          sampler->counts.added_ns - sampler->counts.added_before -
                              (sampling->tier ? phase_cost(sampler) - sampling->shortest_cost : 0));
    sampler->counts.added_before = sampler->counts.added_ns;
    return whole;
}
