#include "tools/loops/demand.h"

#include "tools/cli/cli.h"

#include <math.h>
#include <stdlib.h>

/* How many instructions a CPU looks ahead for work that does not depend on what it waits for. Its
 * reorder buffer holds 224 on Skylake, 256 on Zen 3, 320 on Zen 4 and 512 on Golden Cove. */
static const double LOOK_AHEAD = 256;
/* Prefetchers follow a stride only within a page of 4 KiB, and need several steps to learn it. */
enum { LONGEST_FOLLOWED_STRIDE = 2048 };
/* For code that cannot be read: typical programs make an access in every third instruction. */
static const double INSTRUCTIONS_PER_ACCESS = 3;
/* A loop that is further than this from every ceiling is held up by something else. */
static const double LEAST_CEILING_SHARE = 0.25;
/* A loop that ran this much faster than its predicted misses allow did not have those misses. */
static const double MOST_CEILING_SHARE = 2;
/* With fewer ticks, a loop's time is uncertain by more than its own size. */
enum { FEWEST_SAMPLES = 4 };

void mt_predict_accesses(const struct mt_loop_summary *loops, struct mt_loop *loop)
{
    for (size_t i = 0; i < loop->accesses.count; i++) {
        struct mt_loop_access *access = &loop->accesses.items[i];
        for (size_t level = 0; level + 1 < loops->machine.level_count; level++)
            access->misses[level] =
                access->scale * mt_locality_misses(access->memory, loops->capacities[level]);
        int64_t stride = access->place->stride;
        access->irregular = mt_locality_pattern(access->memory) == MT_PATTERN_INDIRECT ||
                            stride >= LONGEST_FOLLOWED_STRIDE || stride <= -LONGEST_FOLLOWED_STRIDE;
    }
}

static double most_passes(const struct mt_loop *loop)
{
    double most = 0;
    for (size_t i = 0; i < loop->steps.count; i++)
        most = fmax(most, loop->steps.items[i].passes);
    return most;
}

static double instructions_of(const struct mt_loop *loop)
{
    double instructions = 0;
    for (size_t i = 0; i < loop->steps.count; i++)
        instructions += loop->steps.items[i].passes;
    for (size_t i = 0; i < loop->accesses.count; i++)
        if (!loop->accesses.items[i].step)
            instructions += INSTRUCTIONS_PER_ACCESS * loop->accesses.items[i].memory->accesses;
    return instructions;
}

/* How many trips one trip of the vectorised loop would do. */
static double trips_per_vector(const struct mt_loop *loop, unsigned vector_bits)
{
    return vector_bits && loop->vector_bits ? (double)vector_bits / loop->vector_bits : 1;
}

static const struct mt_arithmetic_rates *rates_at(const struct mt_machine *machine, double bits)
{
    return &machine->widths[mt_width_of((unsigned)fmin(bits, machine->processor.vector_bits))];
}

/* Every x86-64 CPU with fused multiply-add has as many units that add as units that multiply or
 * fuse. On some they are the same units, and then `plain` is no higher than `fused`. */
static void add_core(struct mt_demand *demand, const struct mt_machine *machine,
                     const struct mt_loop *loop, double widening)
{
    double add_s = 0, multiply_s = 0, load_s = 0, store_s = 0, branches = 0;
    for (const struct mt_loop_step *step = loop->steps.items;
         step < loop->steps.items + loop->steps.count; step++) {
        const struct mt_work *work = &step->code->work;
        const struct mt_arithmetic_rates *rates = rates_at(machine, work->bits * widening);
        double passes = step->passes / widening, of_a_kind = fmax(rates->fused, rates->plain / 2);
        if (work->kind == MT_WORK_DIVIDE || work->kind == MT_WORK_INTEGER_DIVIDE)
            demand->divider_s += passes / rates->divisions;
        else if (work->flops)
            demand->arithmetic_s += passes / fmax(rates->fused, rates->plain);
        add_s += work->kind == MT_WORK_ADD ? passes / of_a_kind : 0;
        multiply_s +=
            work->kind == MT_WORK_MULTIPLY || work->kind == MT_WORK_FUSED ? passes / of_a_kind : 0;
        if (work->loads)
            load_s += passes * work->loads /
                      rates_at(machine, 8.0 * work->loaded / work->loads * widening)->loads;
        if (work->stores)
            store_s += passes * work->stores /
                       rates_at(machine, 8.0 * work->stored / work->stores * widening)->stores;
        demand->traffic[0] += step->passes * (work->loaded + work->stored);
        /* The CPU joins a branch to the comparison before it. */
        branches += step->code->transfer == MT_BRANCH ? step->passes : 0;
    }
    demand->arithmetic_s = fmax(demand->arithmetic_s, fmax(add_s, multiply_s));
    demand->transfer_s[0] = fmax(load_s, store_s);
    /* A trip ends in a taken branch, of which a CPU does about one in a cycle. */
    demand->issue_s = fmax((instructions_of(loop) - branches) / machine->instructions_per_s,
                           most_passes(loop) * machine->cycle_s) /
                      widening;
}

/* What a loop does to one object. */
struct object_use {
    const struct mt_entry *object;
    double misses[MT_MOST_CACHES], stored_lines;
};

static double stored_lines(const struct mt_loop_access *access)
{
    double size = access->step ? access->step->code->work.stored : sizeof(double);
    /* The instructions of an unrolled loop each have a long stride, but share their lines. */
    double share = access->irregular ? 1 : fmin(size / MT_LINE_BYTES, 1);
    return fmax(access->scale * access->memory->stores * share,
                access->memory->stores > 0 ? access->misses[0] : 0);
}

/* A line that the loop fetched and stored to is written back later, to where it came from. */
static void add_traffic(struct mt_demand *demand, const struct mt_loop_summary *loops,
                        const struct mt_loop_access *accesses, size_t count)
{
    struct object_use *uses = mt_allocate(count, sizeof *uses);
    size_t use_count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct mt_loop_access *access = &accesses[i];
        struct object_use *use = uses;
        while (use < uses + use_count && use->object != access->object)
            use++;
        use_count += use == uses + use_count;
        use->object = access->object;
        use->stored_lines += stored_lines(access);
        for (size_t cache = 0; cache < MT_MOST_CACHES; cache++)
            use->misses[cache] += access->misses[cache];
    }
    for (size_t level = 1; level < loops->machine.level_count; level++) {
        double fetched = 0, written = 0;
        for (const struct object_use *use = uses; use < uses + use_count; use++) {
            fetched += MT_LINE_BYTES * use->misses[level - 1];
            written += MT_LINE_BYTES * use->misses[level - 1] *
                       fmin(use->stored_lines / fmax(use->misses[0], 1), 1);
        }
        struct mt_bandwidth each = mt_machine_bandwidth(&loops->machine, level, loops->busy_cpus);
        demand->traffic[level] = fetched + written;
        demand->transfer_s[level] =
            fmax(fetched / each.read, (fetched + written) / fmax(each.update, each.read));
    }
    free(uses);
}

static double served_at(const struct mt_machine *machine, const struct mt_loop_access *access,
                        size_t level)
{
    double reaching = level ? access->misses[level - 1] : access->scale * access->memory->accesses;
    return fmax(reaching - (level + 1 < machine->level_count ? access->misses[level] : 0), 0);
}

/* Independent misses overlap, as far as the CPU can look ahead and its memory system keep up. It
 * can always look past a hit in the second cache. */
static void add_latency(struct mt_demand *demand, const struct mt_machine *machine,
                        const struct mt_loop *loop, const struct mt_loop_access *accesses)
{
    double instructions = fmax(instructions_of(loop), 1), most_wait = 0;
    for (size_t level = 0; level < machine->level_count; level++) {
        const struct mt_memory_level *at = &machine->levels[level];
        double served = 0;
        for (size_t i = 0; i < loop->accesses.count; i++)
            served += accesses[i].irregular ? served_at(machine, &accesses[i], level) : 0;
        double overlap = fmax(LOOK_AHEAD * served / instructions, 1);
        if (level >= MT_MIN(2U, machine->level_count - 1))
            demand->latency_s += served * fmax(at->random_s, at->latency_s / overlap);
        if (served * at->latency_s > most_wait) {
            most_wait = served * at->latency_s;
            demand->latency_level = level;
        }
    }
}

struct mt_path_instruction *mt_usual_path(const struct mt_loop *loop, size_t *count)
{
    struct mt_path_instruction *path = mt_allocate(loop->steps.count, sizeof *path);
    for (size_t i = 0; i < loop->accesses.count; i++)
        if (loop->accesses.items[i].step)
            path[loop->accesses.items[i].step - loop->steps.items].stride =
                loop->accesses.items[i].place->stride;
    double trips = most_passes(loop);
    *count = 0;
    for (size_t i = 0; i < loop->steps.count; i++)
        if (loop->steps.items[i].passes >= trips / 2)
            path[(*count)++] =
                (struct mt_path_instruction){loop->steps.items[i].code, .stride = path[i].stride};
    return path;
}

static double result_s(const struct mt_machine *machine, const struct mt_work *work)
{
    enum { INTEGER_MULTIPLY_CYCLES = 3 }; /* on every x86-64 CPU since 2008 */
    switch (work->kind) {
    case MT_WORK_COPY:
    case MT_WORK_CLEAR:
        return 0;
    case MT_WORK_INTEGER_MULTIPLY:
        return INTEGER_MULTIPLY_CYCLES * machine->cycle_s;
    case MT_WORK_CONVERT:
    case MT_WORK_ADD:
        return machine->add_s;
    case MT_WORK_MULTIPLY:
    case MT_WORK_FUSED:
        return machine->multiply_s;
    case MT_WORK_INTEGER_DIVIDE:
    case MT_WORK_DIVIDE:
        return machine->divide_s;
    default:
        return machine->cycle_s;
    }
}

static double mean_load_s(const struct mt_machine *machine, const struct mt_loop *loop,
                          const struct mt_loop_access *accesses, const struct mt_instruction *code)
{
    double seconds = 0, loads = 0;
    for (const struct mt_loop_access *at = accesses; at < accesses + loop->accesses.count; at++) {
        if (!at->step || at->step->code != code)
            continue;
        loads += at->scale * at->memory->accesses;
        for (size_t level = 0; level < machine->level_count; level++)
            seconds += served_at(machine, at, level) *
                       machine->levels[at->irregular ? level : 0].latency_s;
    }
    return loads > 0 ? seconds / loads : machine->levels[0].latency_s;
}

/* Times the chain from trip to trip twice: with only the loads of variables taking time, and with
 * all. If the others make most of it, the loop is waiting for memory and not for arithmetic. */
static void add_chains(struct mt_demand *demand, const struct mt_machine *machine,
                       const struct mt_loop *loop, const struct mt_loop_access *accesses,
                       double widening)
{
    /* The CPU overlaps the end of a short loop with the next run of that loop. */
    double trips = most_passes(loop) / widening /
                   fmax(LOOK_AHEAD * loop->entries / fmax(instructions_of(loop), 1), 1);
    size_t count;
    struct mt_path_instruction *path = mt_usual_path(loop, &count);
    for (struct mt_path_instruction *at = path; at < path + count; at++) {
        at->work_s = result_s(machine, &at->code->work);
        bool variable = at->code->access.pattern == MT_PATTERN_CONSTANT;
        at->load_s = variable ? machine->levels[0].latency_s : 0;
    }
    demand->chain_s = trips * mt_carried_chain_s(path, count);
    for (struct mt_path_instruction *at = path; at < path + count; at++)
        if (at->code->access.load)
            at->load_s = mean_load_s(machine, loop, accesses, at->code);
    double with_loads = trips * mt_carried_chain_s(path, count);
    if (with_loads > 2 * demand->chain_s)
        demand->latency_s = fmax(demand->latency_s, with_loads);
    else
        demand->chain_s = with_loads;
    free(path);
}

struct mt_demand mt_loop_demand(const struct mt_loop_summary *loops, const struct mt_loop *loop,
                                const struct mt_loop_access *accesses, unsigned vector_bits)
{
    const struct mt_machine *machine = &loops->machine;
    double widening = trips_per_vector(loop, vector_bits);
    struct mt_demand demand = {0};
    add_core(&demand, machine, loop, widening);
    double share = mt_machine_core_share(machine, loops->busy_cpus);
    demand.arithmetic_s /= share;
    demand.divider_s /= share;
    demand.issue_s /= share;
    demand.transfer_s[0] /= share;
    add_traffic(&demand, loops, accesses, loop->accesses.count);
    add_latency(&demand, machine, loop, accesses);
    if (loop->innermost)
        add_chains(&demand, machine, loop, accesses, widening);
    return demand;
}

double mt_demand_core_s(const struct mt_demand *demand)
{
    return fmax(fmax(fmax(demand->arithmetic_s, demand->divider_s), demand->transfer_s[0]),
                fmax(demand->issue_s, demand->chain_s));
}

double mt_demand_memory_s(const struct mt_demand *demand)
{
    double most = demand->latency_s;
    for (size_t level = 1; level < MT_MOST_LEVELS; level++)
        most = fmax(most, demand->transfer_s[level]);
    return most;
}

double mt_demand_s(const struct mt_demand *demand)
{
    return hypot(mt_demand_core_s(demand), mt_demand_memory_s(demand));
}

static void consider(struct mt_loop *loop, enum mt_bound bound, const char *limit, double seconds)
{
    double share = seconds / loop->seconds;
    if (share > loop->ceiling_share && (share < MOST_CEILING_SHARE || bound == MT_BOUND_COMPUTE)) {
        loop->bound = bound;
        loop->limit = limit;
        loop->ceiling_share = share;
    }
}

void mt_judge_loop(const struct mt_loop_summary *loops, struct mt_loop *loop)
{
    const struct mt_machine *machine = &loops->machine;
    const struct mt_demand *demand = &loop->demand;
    loop->ceiling_share = LEAST_CEILING_SHARE;
    if (!machine->assumed && !loops->exact && loop->counted && !loop->few_windows &&
        loop->samples >= FEWEST_SAMPLES) {
        consider(loop, MT_BOUND_COMPUTE, "arithmetic", demand->arithmetic_s);
        consider(loop, MT_BOUND_COMPUTE, "division", demand->divider_s);
        consider(loop, MT_BOUND_COMPUTE, "instructions", demand->issue_s);
        consider(loop, MT_BOUND_COMPUTE, "dependence", demand->chain_s);
        for (size_t level = 0; level < machine->level_count; level++)
            consider(loop, MT_BOUND_BANDWIDTH, mt_machine_level_name(machine, level),
                     demand->transfer_s[level]);
        consider(loop, MT_BOUND_LATENCY, mt_machine_level_name(machine, demand->latency_level),
                 demand->latency_s);
    }
    loop->ceiling_share = loop->bound == MT_BOUND_UNKNOWN ? NAN : fmin(loop->ceiling_share, 1);
}
