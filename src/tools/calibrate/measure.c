#include "tools/calibrate/measure.h"

#include "base/pages.h"
#include "profile/cpu_caches.h"
#include "tools/calibrate/trial.h"
#include "tools/cli/progress.h"

#include <math.h>
#include <time.h>

/* How long each trial runs on one core. */
static const double KERNEL_S = 0.004, MEMORY_S = 0.04;
/* Other work can slow a core, or keep its data out of a shared cache, for the whole of a trial. In
 * a virtual machine that cannot be seen. So one core's rates are measured in several rounds, and
 * the best counts. */
enum { ROUNDS = 4 };
/* Data that is this many times larger than the last cache comes from the main memory. */
enum { PAST_THE_CACHES = 8, LEAST_MEMORY_BYTES = 128 << 20, PAGE_BYTES = 4096 };
/* Twice as many pages as the largest TLB so far holds. */
enum { MANY_PAGES = 8192 };

struct survey {
    struct mt_machine *machine;
    struct mt_cache_row caches[MT_MOST_CACHES];
    size_t cache_count;
    cpu_set_t cpus;
    char *data;
    size_t steps_done, steps;
};

static void step_done(struct survey *survey)
{
    mt_progress("Measuring this machine", ++survey->steps_done, survey->steps);
}

static double kernel_rate(enum mt_kernel kernel, unsigned bits)
{
    return mt_best_rate((struct mt_trial){MT_TRIAL_KERNEL, kernel, .bits = bits}, KERNEL_S);
}

/* A working set that the level holds with ease, and that is far too large for the one before. */
static size_t bytes_for(const struct survey *survey, size_t level)
{
    const struct mt_cache_row *caches = survey->caches;
    uint64_t past = level ? PAST_THE_CACHES * caches[level - 1].bytes : UINT64_MAX;
    uint64_t bytes = level && level == survey->cache_count
                         ? MT_MAX(past, (uint64_t)LEAST_MEMORY_BYTES)
                         : MT_MIN(past, caches[level].bytes / 2);
    return MT_ROUND_UP(bytes, MT_SWEEP_UNIT);
}

/* The same for each thread, when every CPU has one. */
static size_t bytes_for_each(const struct survey *survey, size_t level)
{
    const struct mt_cache_row *cache = &survey->caches[MT_MIN(level, survey->cache_count - 1)];
    uint64_t sharers = MT_MAX(MT_MIN(cache->cpus, (uint64_t)CPU_COUNT(&survey->cpus)), 1U);
    uint64_t bytes = level == survey->cache_count
                         ? bytes_for(survey, level) / sharers
                         : MT_MIN(bytes_for(survey, level), cache->bytes / 2 / sharers);
    return MT_ROUND_UP(MT_MAX(bytes, 1U), MT_SWEEP_UNIT);
}

static void keep_highest(double *best, double rate)
{
    *best = fmax(*best, rate);
}

static void keep_shortest(double *best_s, double seconds)
{
    *best_s = *best_s > 0 ? fmin(*best_s, seconds) : seconds;
}

static void measure_width(struct survey *survey, unsigned width)
{
    unsigned bits = 64U << width;
    struct mt_trial sweep = {MT_TRIAL_READ, .bits = bits, .data = survey->data,
                             .bytes = bytes_for(survey, 0)};
    struct mt_arithmetic_rates *rates = &survey->machine->widths[width];
    if (survey->machine->processor.has_fma)
        keep_highest(&rates->fused, kernel_rate(MT_KERNEL_FUSED, bits));
    keep_highest(&rates->plain, kernel_rate(MT_KERNEL_PLAIN, bits));
    keep_highest(&rates->divisions, kernel_rate(MT_KERNEL_DIVIDE, bits));
    keep_highest(&rates->loads, mt_best_rate(sweep, KERNEL_S) / (8 << width));
    sweep.kind = MT_TRIAL_UPDATE;
    keep_highest(&rates->stores, mt_best_rate(sweep, KERNEL_S) / 2 / (8 << width));
}

static void measure_core(struct survey *survey)
{
    struct mt_machine *machine = survey->machine;
    for (unsigned width = 0; width <= mt_width_of(machine->processor.vector_bits); width++)
        measure_width(survey, width);
    keep_highest(&machine->instructions_per_s, kernel_rate(MT_KERNEL_ISSUE, 64));
    keep_shortest(&machine->cycle_s, 1 / kernel_rate(MT_KERNEL_INTEGER_CHAIN, 64));
    keep_shortest(&machine->add_s, 1 / kernel_rate(MT_KERNEL_ADD_CHAIN, 64));
    keep_shortest(&machine->multiply_s, 1 / kernel_rate(MT_KERNEL_MULTIPLY_CHAIN, 64));
    keep_shortest(&machine->divide_s, 1 / kernel_rate(MT_KERNEL_DIVIDE_CHAIN, 64));
    step_done(survey);
}

/* Links `count` places, `step` bytes apart, into one cycle in an order that no prefetcher follows,
 * and times a load that waits for the one before. A linear congruential generator with these
 * constants visits every number below a power of two (Hull and Dobell, 1962). */
static double chase_s(char *data, uint64_t count, size_t step, bool warm, double seconds)
{
    uint64_t mask = (UINT64_C(1) << mt_bit_length(count - 1)) - 1;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t next = i;
        do
            next = (next * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407)) & mask;
        while (next >= count);
        *(char **)(data + i * step) = data + next * step;
    }
    mt_chase((void **)data, warm ? count : 0);
    return 1 / mt_best_rate((struct mt_trial){MT_TRIAL_CHASE, .data = data}, seconds);
}

static void measure_level(struct survey *survey, size_t index)
{
    struct mt_memory_level *level = &survey->machine->levels[index];
    bool is_cache = index < survey->cache_count;
    double seconds = is_cache ? MEMORY_S / ROUNDS : MEMORY_S;
    struct mt_trial trial = {MT_TRIAL_READ, .bits = survey->machine->processor.vector_bits,
                             .data = survey->data, .bytes = bytes_for(survey, index)};
    level->bytes = level->usable_bytes = is_cache ? (double)survey->caches[index].bytes : 0;
    /* A chase comes back to each line so slowly that other users of a shared cache would push a
     * larger set out of it. */
    size_t chased =
        index && is_cache ? MT_MIN(trial.bytes, 3 * survey->caches[index - 1].bytes) : trial.bytes;
    keep_shortest(&level->latency_s,
                  chase_s(trial.data, chased / MT_LINE_BYTES, MT_LINE_BYTES, is_cache, seconds));
    /* A whole sweep first, so that no slice finds what an earlier trial left in the caches. */
    mt_sweep(trial.data, trial.bytes, false, trial.bits, 1);
    keep_highest(&level->one_core.read, mt_best_rate(trial, seconds));
    trial.kind = MT_TRIAL_PICK;
    keep_shortest(&level->random_s, 1 / mt_best_rate(trial, seconds));
    mt_sweep(trial.data, trial.bytes, true, trial.bits, 1);
    trial.kind = MT_TRIAL_UPDATE;
    keep_highest(&level->one_core.update, mt_best_rate(trial, seconds));
}

/* Halves the last cache's size until a sweep is nearer to that cache's speed than to the memory's.
 */
static void measure_usable_bytes(struct survey *survey)
{
    size_t last = survey->cache_count - 1;
    struct mt_memory_level *cache = &survey->machine->levels[last];
    double halfway = 2 / (1 / cache->one_core.read + 1 / cache[1].one_core.read);
    for (; cache->usable_bytes / 2 >= (double)bytes_for(survey, last); cache->usable_bytes /= 2) {
        /* A set of a cache's very size never quite fits, so three quarters of it are tried. */
        size_t bytes = MT_ROUND_UP((size_t)(0.75 * cache->usable_bytes), MT_SWEEP_UNIT);
        struct mt_trial trial = {MT_TRIAL_READ, .bits = survey->machine->processor.vector_bits,
                                 .data = survey->data, .bytes = bytes};
        if (mt_best_rate(trial, MEMORY_S) >= halfway)
            break;
    }
    step_done(survey);
}

/* The same number of cache lines, first on a page each and then packed together. */
static bool measure_tlb(struct survey *survey)
{
    enum { STEP = PAGE_BYTES + MT_LINE_BYTES, BYTES = MANY_PAGES * STEP };
    char *pages = mt_trial_memory(BYTES, false);
    if (!pages)
        return false;
    double spread = 0, packed = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        keep_shortest(&spread, chase_s(pages, MANY_PAGES, STEP, true, MEMORY_S / ROUNDS));
        keep_shortest(&packed,
                      chase_s(survey->data, MANY_PAGES, MT_LINE_BYTES, true, MEMORY_S / ROUNDS));
    }
    survey->machine->tlb_miss_s = fmax(spread - packed, survey->machine->cycle_s);
    mt_pages_put(pages, BYTES);
    step_done(survey);
    return true;
}

static bool measure_all_cores(struct survey *survey)
{
    struct mt_machine *machine = survey->machine;
    unsigned bits = machine->processor.vector_bits;
    bool fused = machine->processor.has_fma;
    struct mt_trial trial = {MT_TRIAL_KERNEL, fused ? MT_KERNEL_FUSED : MT_KERNEL_PLAIN,
                             .bits = bits};
    machine->all_cores_flops =
        mt_joint_rate(trial, &survey->cpus, &machine->busy) * (fused ? 2 : 1) * bits / 64;
    bool whole = machine->all_cores_flops > 0;
    for (size_t i = 0; whole && i < machine->level_count; i++) {
        struct mt_bandwidth *all = &machine->levels[i].all_cores;
        trial = (struct mt_trial){MT_TRIAL_READ, .bits = bits, .bytes = bytes_for_each(survey, i)};
        all->read = mt_joint_rate(trial, &survey->cpus, &machine->busy);
        trial.kind = MT_TRIAL_UPDATE;
        all->update = mt_joint_rate(trial, &survey->cpus, &machine->busy);
        whole = all->read > 0 && all->update > 0;
        step_done(survey);
    }
    return whole;
}

/* Threads that took turns with other work say nothing of what they would get together. */
static void assume_no_contention(struct mt_machine *machine)
{
    machine->all_cores_flops =
        machine->cpus * mt_machine_flops(machine, mt_width_of(machine->processor.vector_bits));
    for (struct mt_memory_level *level = machine->levels;
         level < machine->levels + machine->level_count; level++)
        level->all_cores = (struct mt_bandwidth){machine->cpus * level->one_core.read,
                                                 machine->cpus * level->one_core.update};
}

static bool measure_one_core(struct survey *survey)
{
    size_t bytes = bytes_for(survey, survey->cache_count);
    if (!(survey->data = mt_trial_memory(bytes, true)))
        return false;
    for (size_t round = 0; round < ROUNDS; round++) {
        measure_core(survey);
        for (size_t level = 0; level <= survey->cache_count; level++)
            measure_level(survey, level);
        step_done(survey);
    }
    measure_usable_bytes(survey);
    bool measured = measure_tlb(survey);
    mt_pages_put(survey->data, bytes);
    return measured;
}

const char *mt_machine_measure(struct mt_machine *machine)
{
    *machine =
        (struct mt_machine){.processor = mt_processor_here(), .measured = (double)time(NULL)};
    if (!*machine->processor.name)
        return "only x86-64 machines can be calibrated";
    struct survey survey = {.machine = machine};
    int cpu = sched_getcpu();
    if (cpu < 0 || sched_getaffinity(0, sizeof survey.cpus, &survey.cpus) != 0)
        return "the kernel does not say which CPUs this process may use, or has over 1,024";
    survey.cache_count = mt_read_cpu_caches((uint64_t)cpu, survey.caches, MT_MOST_CACHES);
    if (!survey.cache_count)
        return "the kernel does not describe this machine's caches in /sys";
    machine->cpus = CPU_COUNT(&survey.cpus);
    machine->level_count = survey.cache_count + 1;
    survey.steps = 2 * (size_t)ROUNDS + 2 + machine->level_count;

    /* A thread that moved would leave its caches behind. */
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
    bool measured = measure_one_core(&survey);
    sched_setaffinity(0, sizeof survey.cpus, &survey.cpus);
    measured = measured && measure_all_cores(&survey);
    mt_progress_end();
    if (machine->busy)
        assume_no_contention(machine);
    return measured ? NULL : "there is not enough memory, or no thread can be started";
}
