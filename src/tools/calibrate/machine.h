/* What one model of CPU, and its memory, can do at best: the ceilings that loops are held against.
 * Unless a name says otherwise, a figure is for one core while the others are idle. */
#ifndef MT_TOOLS_CALIBRATE_MACHINE_H
#define MT_TOOLS_CALIBRATE_MACHINE_H

#include "arch/x86_64/tracer/processor.h"
#include "model/cache/caches.h"

/* Scalar, and vectors of 128, 256 and 512 bits. Width i has 64 << i bits. */
enum { MT_WIDTHS = 4 };

static inline unsigned mt_width_of(unsigned bits)
{
    return MT_MIN(mt_bit_length(MT_MAX(bits, 64U) / 128), MT_WIDTHS - 1U);
}

/* Instructions a second, on doubles. All are 0 for a width that the CPU lacks. */
struct mt_arithmetic_rates {
    double fused; /* multiply-adds; 0 if the CPU has none */
    double plain; /* additions and multiplications in equal numbers */
    double divisions;
    double loads, stores; /* that hit the first cache */
};

/* Bytes a second. Updating loads every byte and stores it back, and both directions count. */
struct mt_bandwidth {
    double read, update;
};

/* A cache, or the main memory. */
struct mt_memory_level {
    double bytes; /* as the kernel gives it; 0 for the main memory */
    /* The largest working set that it was seen to hold. In a virtual machine, the last cache may be
     * shared with tenants that the kernel does not know of. */
    double usable_bytes;
    double latency_s; /* of a load from here that the next one must wait for */
    double random_s;  /* for each of many independent loads from random lines here */
    struct mt_bandwidth one_core, all_cores;
};

struct mt_machine {
    struct mt_processor processor;
    double cpus;     /* that "all cores" stands for */
    double measured; /* Unix time */
    bool assumed;    /* nothing was measured: these are the figures of a typical server */
    bool busy;       /* other work ran during the calibration, so ceilings may be too low */

    double cycle_s, instructions_per_s;
    double add_s, multiply_s, divide_s; /* latencies */
    struct mt_arithmetic_rates widths[MT_WIDTHS];
    double all_cores_flops; /* a second, at the widest width */
    double tlb_miss_s;      /* what a load waits longer if its 4 KiB page is in no TLB */

    size_t level_count; /* the caches from the first on, and last the main memory */
    struct mt_memory_level levels[MT_MOST_CACHES + 1];
};

/* Stands in where there is no calibration. It is good for rough gains, but not for ceilings. */
struct mt_machine mt_machine_assumed(const struct mt_caches *caches, unsigned vector_bits);

/* Floating-point operations on doubles that one core does in a second at that width. */
double mt_machine_flops(const struct mt_machine *machine, unsigned width);

/* What each core gets of a level while `busy_cpus` of the machine's use it. */
struct mt_bandwidth mt_machine_bandwidth(const struct mt_machine *machine, size_t level,
                                         double busy_cpus);

/* The share of its arithmetic that a core keeps while `busy_cpus` compute. It is below 1 where
 * clocks then fall, or where two CPUs are threads of one core. */
double mt_machine_core_share(const struct mt_machine *machine, double busy_cpus);

/* "L1", "L2" and so on, or "memory". */
const char *mt_machine_level_name(const struct mt_machine *machine, size_t level);

#endif
