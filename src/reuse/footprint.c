#include "reuse/footprint.h"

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

double mt_watch_distance(const struct mt_watch *watch, const struct mt_survival *survivals,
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
