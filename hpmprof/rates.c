#include "hpmprof/rates.h"

#include <string.h>

static const struct rate {
    const char *label;
    enum mt_quantity above, below; /* without `below`, it is per second */
    double scale;
    unsigned cache_level; /* of a miss ratio */
} rates[] = {
    {"instructions per cycle", MT_INSTRUCTIONS, MT_CYCLES, 1, 0},
    {"GHz while on a CPU", MT_CYCLES, MT_CPU_TIME, 1, 0},
    {"% of branches mispredicted", MT_BRANCH_MISSES, MT_BRANCHES, 100, 0},
    {"% of L1 accesses miss", MT_L1_MISSES, MT_L1_ACCESSES, 100, 1},
    {"% of L2 accesses miss", MT_L2_MISSES, MT_L2_ACCESSES, 100, 2},
    {"% of L3 accesses miss", MT_L3_MISSES, MT_L3_ACCESSES, 100, 3},
    {"TLB misses per 1000 instructions", MT_TLB_MISSES, MT_INSTRUCTIONS, 1000, 0},
    {"% of cycles stalled in the front end", MT_FRONT_STALLS, MT_CYCLES, 100, 0},
    {"% of cycles stalled in the back end", MT_BACK_STALLS, MT_CYCLES, 100, 0},
    {"double-precision GFlop/s per rank", MT_DOUBLE_OPERATIONS, 0, 1e-9, 0},
    {"single-precision GFlop/s per rank", MT_SINGLE_OPERATIONS, 0, 1e-9, 0},
    {"GFlop/s per rank", MT_FLOAT_OPERATIONS, 0, 1e-9, 0},
    {"GB/s read per node, over the channels above", MT_LINES_READ, 0, 1e-9 * MT_LINE_BYTES, 0},
    {"GB/s written per node, over the channels above", MT_LINES_WRITTEN, 0, 1e-9 * MT_LINE_BYTES,
     0},
    {"busy threads per rank", MT_CPU_TIME, 0, 1e-9, 0},
};

void mt_counts_add(struct mt_counts *counts, const char *event, double value, double seconds)
{
    enum mt_quantity quantity = mt_catalogue_find(event)->quantity;
    /* Channels add up; two names for one quantity do not. */
    if (!counts->of[quantity].event || quantity == MT_LINES_READ || quantity == MT_LINES_WRITTEN)
        counts->of[quantity].value += value;
    if (!counts->of[quantity].event) {
        counts->of[quantity].event = event;
        counts->of[quantity].seconds = seconds;
    }
}

static void print_measured(FILE *out, const struct rate *rate, const struct mt_counts *counts)
{
    double below = rate->below ? counts->of[rate->below].value : counts->of[rate->above].seconds;
    if (!counts->of[rate->above].event || !(below > 0))
        return;
    fprintf(out, "%14.4f %s", rate->scale * counts->of[rate->above].value / below, rate->label);
    if (rate->below)
        fprintf(out, " (%s / %s)", counts->of[rate->above].event, counts->of[rate->below].event);
    fputc('\n', out);
}

static void sum_locality(struct mt_locality *sum, const struct mt_profile *profile, mt_text region)
{
    const char *name = mt_profile_string(profile, region);
    bool whole = strcmp(name, MT_WHOLE_REGION) == 0 || strcmp(name, MT_CONTROLLED_REGION) == 0 ||
                 strcmp(name, MT_WINDOW_REGION) == 0;
    MT_EACH_ROW(row, profile, memory)
        if (whole || MT_PROFILE_FIND(profile, context, .context = row->context, .region = region))
            mt_locality_add(sum, &row->locality);
}

static struct mt_estimate predicted(const struct mt_profile *profile,
                                    const struct mt_locality *locality, unsigned level)
{
    if (level == 0)
        return (struct mt_estimate){1, 1, 1, false};
    const struct mt_cache_row *cache = MT_PROFILE_FIND(profile, cache, .level = level);
    return cache ? mt_locality_miss_ratio(locality, (double)cache->bytes)
                 : (struct mt_estimate){.too_short = true};
}

/* A counter sees only the accesses that the level before it missed. */
static void print_predicted(FILE *out, const struct rate *rate, const struct mt_profile *profile,
                            const struct mt_locality *locality)
{
    struct mt_estimate misses = predicted(profile, locality, rate->cache_level);
    struct mt_estimate arrivals = predicted(profile, locality, rate->cache_level - 1);
    if (misses.too_short || arrivals.too_short || !(arrivals.low > 0))
        return;
    fprintf(out, "%14.4f %s, as predicted from reuse distances (%.2f to %.2f)\n",
            100 * misses.value / arrivals.value, rate->label, 100 * misses.low / arrivals.high,
            100 * MT_MIN(misses.high / arrivals.low, 1.0));
}

bool mt_print_rates(FILE *out, const struct mt_counts *counts, const struct mt_profile *profile,
                    mt_text region)
{
    struct mt_locality locality = {0};
    long start = ftell(out);
    sum_locality(&locality, profile, region);
    for (const struct rate *rate = rates; rate < rates + MT_LENGTH(rates); rate++) {
        print_measured(out, rate, counts);
        if (rate->cache_level)
            print_predicted(out, rate, profile, &locality);
    }
    return ftell(out) != start;
}
