#include "reuse/footprint.h"

#include <math.h>

/* For how many watches on the same object those on all others count. */
static const double OTHER_OBJECTS = 2;

/* The mean chance, over a sample's stretch, that its access has a still longer reuse time. */
static double chance_of_new(const struct mt_watch_sample *sample, const struct mt_survival *cell,
                            unsigned own_octave)
{
    unsigned known = MT_MIN(sample->octave, MT_OCTAVES - 1);
    double base = cell->after[known], from = sample->from,
           to = MT_MAX(sample->to, from * 1.001 + 1);
    if (!(base > 0))
        return 0;
    double sum = base * MT_MAX(0, MT_MIN(to, (double)(UINT64_C(1) << known)) - from);
    for (unsigned octave = known + 1; octave < MT_OCTAVES; octave++) {
        double low = (double)(UINT64_C(1) << octave) / 2;
        double start = MT_MAX(from, low), end = MT_MIN(to, 2 * low);
        /* Times spread evenly over an octave, except the watch's own: in a loop over an array, the
         * other lines come back just when this one does, and not before. */
        double fallen = octave < own_octave ? (start + end) / 2 / low - 1 : 0;
        if (start < end)
            sum += (end - start) *
                   (cell->after[octave - 1] * (1 - fallen) + cell->after[octave] * fallen);
    }
    return sum / base / (to - from);
}

static double distance_of(const struct mt_watch *watch, const struct mt_survival *survivals,
                         size_t cell_count)
{
    double chances = 0;
    for (size_t i = 0; watch->sampled > 0 && i < MT_WATCH_SAMPLES; i++) {
        struct mt_watch_sample sample = watch->samples[i];
        if (sample.cell < cell_count)
            chances += chance_of_new(&sample, &survivals[sample.cell], mt_time_octave(watch->time));
    }
    return watch->depth + watch->sampled * chances / MT_WATCH_SAMPLES;
}

/* One watch has few samples, but those with about the same time mostly have the same distance. This
 * is the mean of their `densities`, which are the logarithms of distance over time. */
static double smooth_density(const struct mt_evidence *evidence, const float *densities,
                             size_t count, const struct mt_watch *watch)
{
    uint16_t object = mt_cell_at(&evidence->cells, watch->cell)->object;
    double sums[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct mt_watch *other = &evidence->watches[i];
        if (isnan(densities[i]) || other->time > 1.6 * watch->time || watch->time > 1.6 * other->time)
            continue;
        bool same = mt_cell_at(&evidence->cells, other->cell)->object == object;
        sums[same] += densities[i];
        counts[same]++;
    }
    double share = counts[0] > OTHER_OBJECTS ? OTHER_OBJECTS / counts[0] : 1;
    return (sums[1] + share * sums[0]) / MT_MAX(counts[1] + share * counts[0], 1);
}

void mt_watches_bin(const struct mt_evidence *evidence, const struct mt_survival *survivals,
                    size_t cell_count, float *scratch, uint8_t *bins)
{
    size_t count = evidence->watch_count;
    for (size_t i = 0; i < count; i++) {
        const struct mt_watch *watch = &evidence->watches[i];
        bool timed = watch->reused && mt_time_octave(watch->time) >= watch->first_octave;
        scratch[i] = timed ? (float)log2((1 + distance_of(watch, survivals, cell_count)) / watch->time) : NAN;
    }
    for (size_t i = 0; i < count; i++) {
        const struct mt_watch *watch = &evidence->watches[i];
        if (isnan(scratch[i]))
            continue;
        double distance = log2(MT_MAX(watch->time, 1)) + smooth_density(evidence, scratch, count, watch);
        bins[i] = (uint8_t)MT_MIN(MT_MAX(distance + 1, 0), MT_REUSE_BINS - 1);
    }
}
