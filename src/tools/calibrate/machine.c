#include "tools/calibrate/machine.h"

#include <math.h>

/* Round figures for the servers of 2017 to 2023, from Skylake to Zen 4, in cycles at 3 GHz. */
struct mt_machine mt_machine_assumed(const struct mt_caches *caches, unsigned vector_bits)
{
    static const double HZ = 3e9;
    static const struct {
        double latency, random, bytes_per_cycle;
    } typical[] = {{4, 1, 64}, {14, 3, 32}, {50, 8, 12}, {120, 16, 8}, {300, 30, 5}};
    struct mt_machine machine = {.processor = {.vector_bits = vector_bits, .has_fma = true},
                                 .cpus = 1,
                                 .assumed = true,
                                 .cycle_s = 1 / HZ,
                                 .instructions_per_s = 4 * HZ,
                                 .add_s = 4 / HZ,
                                 .multiply_s = 4 / HZ,
                                 .divide_s = 14 / HZ,
                                 .tlb_miss_s = 30 / HZ,
                                 .level_count = caches->count + 1};
    for (unsigned width = 0; width <= mt_width_of(vector_bits); width++)
        machine.widths[width] =
            (struct mt_arithmetic_rates){2 * HZ, 2 * HZ, HZ / MT_MAX(4, 2 << width), 2 * HZ, HZ};
    machine.all_cores_flops = mt_machine_flops(&machine, mt_width_of(vector_bits));
    for (size_t i = 0; i < machine.level_count; i++) {
        size_t kind = i < caches->count ? i : MT_LENGTH(typical) - 1;
        double bytes = i < caches->count ? (double)caches->levels[i].bytes : 0;
        double read = typical[kind].bytes_per_cycle * HZ;
        machine.levels[i] = (struct mt_memory_level){bytes,
                                                     bytes,
                                                     typical[kind].latency / HZ,
                                                     typical[kind].random / HZ,
                                                     {read, 1.5 * read},
                                                     {read, 1.5 * read}};
    }
    return machine;
}

double mt_machine_flops(const struct mt_machine *machine, unsigned width)
{
    const struct mt_arithmetic_rates *rates = &machine->widths[width];
    return fmax(2 * rates->fused, rates->plain) * (1 << width);
}

/* A job with more busy CPUs than were calibrated is taken to get as much for each as they did. */
static double each_gets(double one_core, double all_cores, double cpus, double busy_cpus)
{
    return fmin(one_core, all_cores / fmax(fmin(busy_cpus, cpus), 1));
}

struct mt_bandwidth mt_machine_bandwidth(const struct mt_machine *machine, size_t level,
                                         double busy_cpus)
{
    const struct mt_memory_level *at = &machine->levels[level];
    return (struct mt_bandwidth){
        each_gets(at->one_core.read, at->all_cores.read, machine->cpus, busy_cpus),
        each_gets(at->one_core.update, at->all_cores.update, machine->cpus, busy_cpus)};
}

double mt_machine_core_share(const struct mt_machine *machine, double busy_cpus)
{
    double one_core = mt_machine_flops(machine, mt_width_of(machine->processor.vector_bits));
    return each_gets(one_core, machine->all_cores_flops, machine->cpus, busy_cpus) / one_core;
}

const char *mt_machine_level_name(const struct mt_machine *machine, size_t level)
{
    static const char *const names[MT_MOST_CACHES] = {"L1", "L2", "L3", "L4"};
    return level + 1 < machine->level_count ? names[level] : "memory";
}
