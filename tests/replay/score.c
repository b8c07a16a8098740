#include "score.h"

#include <math.h>

const char *const measure_names[MEASURES] = {"all", "far",  "sites",    "misses",  "L1",
                                             "TLB", "held", "accesses", "overhead"};

static double bin_of(const struct mt_locality *locality, size_t bin)
{
    return bin < MT_REUSE_BINS ? locality->reuse[bin] : locality->beyond;
}

static double sum_from(const struct mt_locality *locality, size_t first_bin)
{
    double sum = 1e-300;
    for (size_t bin = first_bin; bin <= MT_REUSE_BINS; bin++)
        sum += bin_of(locality, bin);
    return sum;
}

/* Half the distance between two histograms, each divided by its `whole`. */
static double apart(const struct mt_locality *left, double left_whole,
                    const struct mt_locality *right, double right_whole, size_t first_bin)
{
    double sum = 0;
    for (size_t bin = first_bin; bin <= MT_REUSE_BINS; bin++)
        sum += fabs(bin_of(left, bin) / left_whole - bin_of(right, bin) / right_whole);
    return sum / 2;
}

double likeness(const struct mt_locality *left, const struct mt_locality *right, size_t first_bin)
{
    return 1 - apart(left, sum_from(left, first_bin), right, sum_from(right, first_bin), first_bin);
}

static bool is_close(double value, double truth, double margin)
{
    return fabs(value - truth) <= fmax(truth / 5, margin);
}

static void score_miss_ratios(const struct mt_locality *estimate, const struct mt_locality *exact,
                              double *measures)
{
    enum { SIZES = 5 }; /* 32 KiB to 8 MiB */
    measures[MEASURE_L1] = is_close(estimate->real.misses[0] / estimate->accesses,
                                    exact->real.misses[0] / exact->accesses, 0.001);
    measures[MEASURE_TLB] =
        is_close(mt_locality_tlb_miss_ratio(estimate), mt_locality_tlb_miss_ratio(exact), 0.0001);
    for (int size = 0; size < SIZES; size++) {
        double bytes = ldexp(32768, 2 * size), truth = mt_locality_miss_ratio(exact, bytes).value;
        struct mt_estimate ratio = mt_locality_miss_ratio(estimate, bytes);
        measures[MEASURE_MISSES] += is_close(ratio.value, truth, 0.001) ? 1.0 / SIZES : 0;
        measures[MEASURE_HELD] +=
            ratio.low - 1e-9 <= truth && truth <= ratio.high + 1e-9 ? 1.0 / SIZES : 0;
    }
}

static void score_replay(const struct trace *trace, struct simulation_options options,
                         double *measures)
{
    static struct answer estimate;
    const struct answer *exact = &trace->exact;
    struct simulation *run = simulate(trace, options);
    simulation_estimate(run, &estimate);
    measures[MEASURE_ALL] = likeness(&estimate.all, &exact->all, 0);
    measures[MEASURE_FAR] = likeness(&estimate.all, &exact->all, MT_FAR_BIN);
    measures[MEASURE_SITES] = 1;
    for (size_t site = 0; site < TRACE_SITES; site++)
        measures[MEASURE_SITES] -=
            apart(&estimate.by_site[site], sum_from(&estimate.all, MT_FAR_BIN),
                  &exact->by_site[site], sum_from(&exact->all, MT_FAR_BIN), MT_FAR_BIN);
    score_miss_ratios(&estimate.all, &exact->all, measures);
    measures[MEASURE_ACCESSES] = estimate.all.accesses / (double)(run->position - run->start);
    measures[MEASURE_OVERHEAD] = 100 * (run->now_ns / run->native_ns - 1);
    simulation_free(run);
}

struct score score_replays(const struct trace *trace, struct simulation_options options,
                           unsigned runs)
{
    struct score score = {0};
    for (unsigned run = 0; run < runs; run++, options.seed++) {
        double measures[MEASURES] = {0};
        score_replay(trace, options, measures);
        for (size_t i = 0; i < MEASURES; i++) {
            score.mean[i] += measures[i] / runs;
            score.variance[i] += measures[i] * measures[i] / runs;
        }
    }
    for (size_t i = 0; i < MEASURES; i++)
        score.variance[i] =
            fmax(score.variance[i] - score.mean[i] * score.mean[i], 0) / fmax(runs - 1.0, 1);
    return score;
}
