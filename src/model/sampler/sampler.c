#include "model/sampler/sampler.h"

#include "model/tuning.h"

#include <math.h>
#include <string.h>

/* The next few numbers are guards, which act only when something unusual happens. */

/* Counting stops when it has cost this much, as it may where there is much new code to translate.
 */
static const double DEAREST_COUNT_NS = 1000000;
/* It also stops after this many MPI calls, each of which costs a trip out of the copy and back. */
enum { MOST_PAUSES = 12 };
/* Recording stops if the shortest window takes this long, which is twice the time of accesses that
 * all wait for memory in turn. The thread has then entered code that makes next to no accesses. */
static const double LONGEST_START_NS = 2e6;
/* A handler takes a few microseconds. If it took longer than this, the thread lost its CPU. */
static const double LONGEST_HANDLING_NS = 200000;
/* What recording adds to an access is its time less the time at the counted rate. The rate may have
 * changed since, so the result is kept between half a cycle and a cache miss for the buffer. */
static const double LEAST_ADDED_NS = 0.15, MOST_ADDED_NS = 3;

/* Counting code runs from other addresses, with cold branch predictors. Beyond its detours it is
 * taken to be this much slower, which is the error in counts that docs/user/accuracy.md shows. */
static const double COUNTING_SLOWDOWN = 0.1;
/* A trap costs this share of a tick: it has the same interrupt and signal, but sets no timer. */
static const double TRAP_COST = 0.6;
/* Recent means are taken over about this many windows. */
static const double MEMORY_WINDOWS = 32;
/* Hardware samples are watched at most once in so many ticks, about as often as windows ask to. */
enum { TICKS_BETWEEN_OFFERS = 4 };
/* Up to this tier, a window's fixed costs are a good part of its whole cost. */
enum { LONGEST_SHORT_TIER = 1 };

static uint64_t cpu_ns(const struct mt_sampler *sampler)
{
    return sampler->machine.cpu_ns(sampler->machine.self);
}

static struct mt_tracing_totals totals(const struct mt_sampler *sampler)
{
    return sampler->machine.totals(sampler->machine.self);
}

static void weigh_code(const struct mt_sampler *sampler, double weight, double ns)
{
    const struct mt_open_window *current = &sampler->state.current;
    if (sampler->machine.weigh_code)
        sampler->machine.weigh_code(sampler->machine.self, current->recording, weight, ns,
                                    current->group);
}

static void spend(struct mt_sampler_state *state, double ns)
{
    mt_budget_spend(&state->budget, ns);
    state->added_ns += ns;
}

static void update_mean(double *mean, double value)
{
    *mean = *mean > 0 ? *mean + (value - *mean) / MEMORY_WINDOWS : value;
}

bool mt_sampler_open(struct mt_sampler *sampler)
{
    sampler->random = sampler->options.seed;
    sampler->watches.machine = &sampler->machine;
    if (!mt_evidence_open(&sampler->evidence, sampler->options.most_origins))
        return false;
    mt_sampler_reset(sampler);
    return true;
}

void mt_sampler_reset(struct mt_sampler *sampler)
{
    mt_watches_reset(&sampler->watches);
    mt_evidence_clear(&sampler->evidence);
    memset(&sampler->state, 0, sizeof sampler->state);
    sampler->state.budget = mt_budget_start(sampler->options.overhead);
}

/* With a fixed period: the tier of the window that the latest tick gets, or -1 for none. */
static int tier_by_period(struct mt_sampler *sampler)
{
    struct mt_sampler_state *state = &sampler->state;
    state->budget = mt_budget_fixed();
    bool due = !(state->clock.rate > 0) || state->clock.now.accesses - state->last_window_end >=
                                               (double)sampler->options.period;
    if (sampler->options.period_ns > 0)
        due = !state->windows || (double)(state->tick_cpu_ns - state->current.began_cpu_ns) >=
                                     sampler->options.period_ns;
    return due ? (int)mt_tier_of(state->windows + 1, 1) : -1;
}

static void open_window(struct mt_sampler *sampler, unsigned tier, struct mt_code_piece *piece,
                        double unpaid_ns)
{
    struct mt_sampler_state *state = &sampler->state;
    struct mt_tracing_totals now = totals(sampler);
    /* Each tier is dealt out in turn over the jackknife's groups, from a different one. */
    unsigned group = (unsigned)((state->windows_by_tier[tier]++ + tier) % MT_REPLICATES);
    state->current = (struct mt_open_window){.open = true,
                                             .tier = tier,
                                             .group = group,
                                             .piece = piece,
                                             .rate = mt_rate_start(tier > LONGEST_SHORT_TIER),
                                             .first = now,
                                             .latest = now,
                                             .began_cpu_ns = state->tick_cpu_ns,
                                             .native_ns = piece->unweighted_ns + unpaid_ns};
    piece->unweighted_ns = 0;
    state->unpaid_ns -= unpaid_ns;
}

/* With a budget: the same, or -1 if a window would add too little. Only a tick that may have a
 * window earns, so what a sparser schedule saves is not spent on longer windows. */
static int tier_by_schedule(struct mt_sampler *sampler, bool needed)
{
    struct mt_sampler_state *state = &sampler->state;
    unsigned sparseness = mt_coverage_sparseness(&state->coverage);
    uint64_t instant = state->tick.instant;
    bool scheduled = instant / state->tick.stride % sparseness == 0;
    if (!scheduled && !needed)
        return -1;
    mt_budget_earn(&state->budget, &state->tick);
    unsigned tier = scheduled ? mt_tier_of(instant / sparseness, state->tick.stride) : 0;
    /* In code that is well known, a short window is of use only for starting a watch. */
    bool useful = needed || tier > 0 || mt_watches_have_room(&sampler->watches);
    if (!useful)
        mt_budget_observe(&state->budget, 0);
    return useful ? (int)tier : -1;
}

/* A dear window is followed by many ticks without one. Their time is shared among the next few
 * windows, since a single one with all of it would outweigh dozens of others. */
static double unpaid_part(const struct mt_sampler_state *state)
{
    double usual_ns = state->coverage.sampled_ns / (double)(state->windows + 1);
    return MT_MIN(state->unpaid_ns, mt_tuning.heaviest_window * usual_ns);
}

/* Returns whether a window opens. */
static bool tick_outside_mpi(struct mt_sampler *sampler)
{
    struct mt_sampler_state *state = &sampler->state;
    const struct mt_sampler_tick *tick = &state->tick;
    struct mt_code_piece *piece = mt_coverage_piece(&state->coverage, tick->place, tick->context);
    bool fixed = sampler->options.period > 0;
    state->coverage.sampled_ns += tick->cpu_ns;
    if (state->current.open) {
        if (!fixed)
            mt_budget_earn(&state->budget, tick);
        return false;
    }
    float native_ns = (float)MT_MAX(tick->cpu_ns - state->windowed_ns, 0);
    piece->sampled_ns += native_ns;
    piece->unweighted_ns += native_ns;
    bool needed = fixed || mt_piece_needs_window(piece);
    int tier = fixed ? tier_by_period(sampler) : tier_by_schedule(sampler, needed);
    if (tier >= 0 && (fixed || mt_budget_grants(&state->budget, (unsigned)tier, needed))) {
        open_window(sampler, (unsigned)tier, piece, needed ? unpaid_part(state) : 0);
        return true;
    }
    state->unpaid += tier >= 0;
    /* A piece that is not well known may never get a window, so this tick's time goes to the next
     * window in any such piece. */
    if (needed) {
        piece->unweighted_ns -= native_ns;
        state->unpaid_ns += native_ns;
    }
    state->clock.rate = piece->rate > 0 ? piece->rate : state->clock.rate;
    return false;
}

bool mt_sampler_tick(struct mt_sampler *sampler, const struct mt_sampler_tick *tick)
{
    struct mt_sampler_state *state = &sampler->state;
    bool in_window = state->current.open;
    double handling_ns = MT_MIN(tick->handling_ns, LONGEST_HANDLING_NS);
    state->tick = *tick;
    /* A tick in seldom-run code takes longer to handle, since its call path is new. If that counted
     * against its own window, such code would get less than its share of the windows. */
    state->tick.handling_ns = state->usual_handling_ns;
    state->usual_handling_ns += (handling_ns - state->usual_handling_ns) / MEMORY_WINDOWS;
    state->tick_cpu_ns = cpu_ns(sampler);
    if (in_window) {
        state->current.overdue |= !state->current.recording;
    } else {
        mt_access_clock_advance(&state->clock, tick, state->tick_cpu_ns);
        mt_watches_age(&sampler->watches, state->clock.now.accesses);
    }
    /* Time in MPI earns nothing. A rank would spend what it had saved while waiting at a moment
     * when the other ranks wait for it. */
    bool opens = !tick->in_mpi && tick_outside_mpi(sampler);
    if (!in_window)
        state->windowed_ns = 0;
    /* The handling is no part of a window's cost. Outside MPI, earning has paid for it; inside, the
     * thread was mostly waiting anyway. */
    state->added_ns += handling_ns;
    state->added_before += handling_ns;
    return opens;
}

/* What the window's present phase has added to the thread's time so far. */
static double phase_cost(const struct mt_sampler_state *state, const struct mt_tracing_totals *now)
{
    const struct mt_open_window *current = &state->current;
    double own = now->own_ns - current->first.own_ns;
    double running = now->running_ns - current->first.running_ns;
    if (!current->recording) {
        double detours = state->detour_ns * (double)(now->detours - current->first.detours);
        return own + MT_MIN(running, COUNTING_SLOWDOWN * running + detours);
    }
    double accesses = (double)current->recorded;
    double slower = state->clock.rate > 0 ? running - accesses / state->clock.rate : 0;
    return own + MT_MIN(MT_MAX(slower, LEAST_ADDED_NS * accesses), MOST_ADDED_NS * accesses);
}

/* Adds the last stretch to the rate, and returns for how many accesses to go on counting. */
static uint64_t count_on(struct mt_sampler *sampler, const struct mt_tracing_totals *now)
{
    struct mt_sampler_state *state = &sampler->state;
    struct mt_open_window *current = &state->current;
    double ns = now->running_ns - current->latest.running_ns;
    double detours = state->detour_ns * (double)(now->detours - current->latest.detours);
    /* A stretch is left out if the delivery of a signal may be a quarter of its time or more. */
    bool disturbed = now->signals != current->latest.signals && ns < 4 * state->tick.cost_ns;
    /* Detours overlap with the application's own work, so at most half of the time is theirs. */
    if (!disturbed)
        mt_rate_add(&current->rate, (double)(now->counted - current->latest.counted),
                    MT_MAX(ns - detours, ns / 2));
    current->latest = *now;
    if (now->pauses - current->first.pauses > MOST_PAUSES || current->overdue ||
        phase_cost(state, now) > DEAREST_COUNT_NS + state->budget.income)
        return 0;
    return mt_rate_next(&current->rate, mt_random_unit(&sampler->random));
}

/* Ends the counting phase, and returns the accesses that it counted. */
static double finish_counting(struct mt_sampler *sampler, const struct mt_tracing_totals *now)
{
    struct mt_sampler_state *state = &sampler->state;
    struct mt_open_window *current = &state->current;
    double counted = (double)(now->counted - current->first.counted);
    double running = now->running_ns - current->first.running_ns;
    double detours = state->detour_ns * (double)(now->detours - current->first.detours);
    if (running > 0)
        weigh_code(sampler, 1 + current->native_ns / MT_MAX(running - detours, running / 2), 0);
    mt_access_clock_add(&state->clock, counted);
    current->counting_ns = MT_MAX(running - detours, running / 2);
    current->counting_cost = phase_cost(state, now);
    current->recording = true;
    current->first = *now;
    return counted;
}

/* Whether the window's start goes through the real caches and the TLB. That doubles the cost of a
 * short window, and they measure only ratios. So after the first few windows, only one short window
 * in three has them. Three keeps in step with no group. */
static bool simulates(const struct mt_sampler_state *state)
{
    enum { FIRST_WINDOWS = 8, EVERY = 3 };
    unsigned tier = state->current.tier;
    return tier > LONGEST_SHORT_TIER || state->windows < FIRST_WINDOWS ||
           state->windows_by_tier[tier] % EVERY == 0;
}

/* False if there is nothing to record, or no memory for it. */
static bool start_recording(struct mt_sampler *sampler, const struct mt_tracing_totals *now)
{
    struct mt_sampler_state *state = &sampler->state;
    struct mt_open_window *current = &state->current;
    double counted = finish_counting(sampler, now);
    state->clock.rate = mt_rate_mean(&current->rate);
    current->piece->rate = (float)state->clock.rate;
    update_mean(&state->detour_ns, sampler->machine.detour_ns(sampler->machine.self));
    double native = mt_rate_latest(&current->rate) * current->native_ns;
    current->idle = !(mt_rate_latest(&current->rate) > 0) && current->rate.part == MT_RATE_PARTS;
    return !current->idle &&
           mt_window_begin(&sampler->window, &sampler->evidence, counted + native, simulates(state),
                           current->group, mt_random(&sampler->random));
}

/* Whether the window may go on recording. */
static bool has_allowance(struct mt_sampler *sampler)
{
    struct mt_sampler_state *state = &sampler->state;
    struct mt_open_window *current = &state->current;
    struct mt_tracing_totals now = totals(sampler);
    if (current->recorded < MT_SHORTEST_WINDOW)
        return now.running_ns - current->first.running_ns < LONGEST_START_NS;
    double cost = phase_cost(state, &now);
    if (!(current->shortest_cost > 0))
        current->shortest_cost = cost;
    if (current->recorded >= MT_LONGEST_WINDOW)
        return false;
    /* Tracing a loop that waits for memory adds next to nothing, but its window must still end. */
    double spent = MT_MAX(cost - current->shortest_cost,
                          mt_tuning.wall_share * (now.wall_ns - current->first.wall_ns));
    double allowance = mt_budget_allowance(&state->budget, current->tier);
    sampler->window.simulates &= spent < mt_tuning.simulated_share * allowance;
    return spent < allowance;
}

struct mt_stretch_order mt_sampler_next(struct mt_sampler *sampler)
{
    struct mt_open_window *current = &sampler->state.current;
    if (!current->recording) {
        struct mt_tracing_totals now = totals(sampler);
        uint64_t accesses = count_on(sampler, &now);
        if (accesses || !start_recording(sampler, &now))
            return (struct mt_stretch_order){false, accesses};
    }
    if (!has_allowance(sampler))
        return (struct mt_stretch_order){0};
    /* Growing by half at a time, a window overruns its allowance by a third at most. */
    return (struct mt_stretch_order){true, current->recorded < MT_SHORTEST_WINDOW
                                               ? MT_SHORTEST_WINDOW - current->recorded
                                               : current->recorded / 2};
}

/* The start of the recording stands for all of the window's accesses. The rest stands for itself.
 */
static void weigh_recorded_code(struct mt_sampler *sampler)
{
    struct mt_open_window *current = &sampler->state.current;
    double others = sampler->window.accesses - MT_SHORTEST_WINDOW;
    weigh_code(sampler, current->code_weighed ? 1 : 1 + others / (double)current->recorded,
               current->code_weighed ? 0 : current->native_ns + current->counting_ns);
    current->code_weighed = true;
}

bool mt_sampler_record(struct mt_sampler *sampler, const mt_entry *entries, size_t count)
{
    struct mt_open_window *current = &sampler->state.current;
    mt_window_feed(&sampler->window, entries, count);
    current->recorded += count;
    if (!current->code_weighed && current->recorded >= MT_SHORTEST_WINDOW)
        weigh_recorded_code(sampler);
    return has_allowance(sampler);
}

static void offer_watch(struct mt_sampler *sampler, const struct mt_candidate *candidate,
                        struct mt_access_time now)
{
    const struct mt_access_clock *clock = &sampler->state.clock;
    struct mt_watch_timing timing = {now, clock->rate, now.accesses / (double)clock->ticks};
    mt_watches_offer(&sampler->watches, &sampler->evidence, candidate, &timing,
                     mt_random(&sampler->random));
}

/* A window gets watches by how much it has left unresolved, compared with the recent windows. The
 * number grows only as a root of that, so that slow phases still get some, and each watch's weight
 * makes up for the difference. A longer window gets more, since what it leaves has the longest
 * reuse times, which only a watch can measure. */
static void offer_watches(struct mt_sampler *sampler)
{
    struct mt_sampler_state *state = &sampler->state;
    double unresolved = mt_candidates_weight(&sampler->window);
    if (!(unresolved > 0))
        return;
    double need = pow(unresolved, mt_tuning.watch_exponent);
    state->usual_need +=
        (need - state->usual_need) / MT_MIN((double)state->windows, MEMORY_WINDOWS);
    double share = need / state->usual_need;
    double wanted = MT_MIN(mt_tuning.watches_per_window * (1 + state->current.tier) * share,
                           MT_MOST_WATCHES - 1);
    for (int left = (int)(wanted + mt_random_unit(&sampler->random)); left > 0; left--) {
        struct mt_candidate candidate =
            mt_candidate_draw(&sampler->window, unresolved / share, mt_random(&sampler->random));
        offer_watch(sampler, &candidate, state->clock.now);
    }
}

/* Hands what the window could not resolve on to the timeline and the watchpoints. */
static void finish_recording(struct mt_sampler *sampler)
{
    const struct mt_sampler_state *state = &sampler->state;
    struct mt_unresolved unresolved = mt_window_end(&sampler->window);
    if (unresolved.octave)
        mt_timeline_add(&sampler->watches.timeline,
                        state->clock.now.accesses - (double)state->current.recorded,
                        state->clock.now.accesses, &unresolved);
    sampler->evidence.run.accesses += state->clock.rate * state->current.native_ns;
    sampler->evidence.run.ns += state->current.native_ns;
    offer_watches(sampler);
}

bool mt_sampler_end(struct mt_sampler *sampler, bool wanted)
{
    struct mt_sampler_state *state = &sampler->state;
    struct mt_open_window *current = &state->current;
    struct mt_tracing_totals now = totals(sampler);
    if (!current->recording)
        finish_counting(sampler, &now);
    if (current->recorded)
        weigh_recorded_code(sampler);
    bool whole = current->recorded >= MT_SHORTEST_WINDOW;
    double recording_cost = phase_cost(state, &now);
    state->windows += current->recorded > 0;
    mt_access_clock_add(&state->clock, (double)current->recorded);
    state->last_window_end = state->clock.now.accesses;
    if (whole && wanted)
        finish_recording(sampler);
    state->clock.cpu_ns = cpu_ns(sampler);
    state->windowed_ns = wanted ? (double)(state->clock.cpu_ns - state->tick_cpu_ns) : 0;
    double added = current->counting_cost + recording_cost + totals(sampler).wall_ns - now.wall_ns;
    /* Those are wall times. Whatever part of them the thread was off its CPU was not our doing. */
    spend(state, MT_MIN(added, (double)(state->clock.cpu_ns - current->began_cpu_ns)));
    double lengthening = current->tier ? recording_cost - current->shortest_cost : 0;
    if (whole)
        mt_budget_observe(&state->budget, state->added_ns - state->added_before - lengthening);
    state->added_before = state->added_ns;
    current->open = false;
    return whole || current->idle;
}

static struct mt_access_time read_clock(const struct mt_sampler *sampler, uint64_t now_cpu_ns)
{
    const struct mt_sampler_state *state = &sampler->state;
    const struct mt_open_window *current = &state->current;
    if (!current->open)
        return mt_access_clock_read(&state->clock, &state->tick, now_cpu_ns);
    return mt_access_clock_after(&state->clock,
                                 (double)(current->recording
                                              ? current->recorded
                                              : totals(sampler).counted - current->first.counted));
}

void mt_sampler_trap(struct mt_sampler *sampler, unsigned watchpoint, uint64_t place)
{
    struct mt_sampler_state *state = &sampler->state;
    uint64_t began = cpu_ns(sampler);
    mt_watches_hit(&sampler->watches, watchpoint, read_clock(sampler, began), place);
    spend(state, (double)(cpu_ns(sampler) - began) + TRAP_COST * state->tick.cost_ns);
}

void mt_sampler_offer(struct mt_sampler *sampler, uint64_t place, uint32_t object, uint64_t address)
{
    struct mt_sampler_state *state = &sampler->state;
    if (!state->clock.ticks || state->clock.ticks < state->next_offer)
        return;
    state->next_offer = state->clock.ticks + TICKS_BETWEEN_OFFERS;
    /* It stands for a tick's accesses, as a window's watch does. */
    struct mt_candidate candidate = {
        .address = address,
        .origin = mt_origins_get(&sampler->evidence.origins, place, object, false),
        .group = (unsigned)(mt_random(&sampler->random) % MT_REPLICATES),
        .weight = state->clock.rate * state->tick.period_ns,
        .parts = 1};
    offer_watch(sampler, &candidate, read_clock(sampler, cpu_ns(sampler)));
}
