#include "reuse/footprint.h"

/* For how many watches on the same object those on all others count. */
static const double OTHER_OBJECTS = 2;
static const double SAME_TIME = 1.6, OUTLYING = 3; /* ratios */

/* Samples err both ways, and a tight bound on one side would lower their mean. */
static const double OBJECT_SLACK = 2;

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

/* The stretch cannot hold more lines of an object than it has. That matters where a window met a
 * short phase, such as clearing an array, which is taken to have lasted until the next window. */
static double distance_of(const struct mt_cells *cells, const struct mt_watch *watch,
                          const struct mt_survival *survivals, size_t cell_count)
{
    const struct mt_cell *met[MT_WATCH_SAMPLES];
    double added[MT_WATCH_SAMPLES], distance = watch->depth;
    for (size_t i = 0; watch->sampled > 0 && i < MT_WATCH_SAMPLES; i++) {
        struct mt_watch_sample sample = watch->samples[i];
        size_t number = sample.cell < cell_count ? sample.cell : 0;
        met[i] = mt_cell_at(cells, number);
        double room = OBJECT_SLACK * (double)met[i]->object_bytes / MT_LINE_BYTES;
        for (size_t earlier = 0; earlier < i; earlier++)
            room -= met[earlier]->object == met[i]->object ? added[earlier] : 0;
        added[i] = watch->sampled / MT_WATCH_SAMPLES *
                   chance_of_new(&sample, &survivals[number], mt_time_octave(watch->time));
        if (met[i]->object && met[i]->object_bytes)
            added[i] = MT_MAX(MT_MIN(added[i], room), 0);
        distance += added[i];
    }
    return distance;
}

/* The watches whose time is about that of one. `densities` are distance over time, or 0. */
struct peers {
    const struct mt_evidence *evidence;
    const float *densities;
    size_t count;
    const struct mt_watch *watch;
};

/* The mean of their densities, each brought within the bounds. */
static double mean_density(const struct peers *peers, double least, double most)
{
    const struct mt_cells *cells = &peers->evidence->cells;
    double sums[2] = {0}, counts[2] = {0}, time = peers->watch->time;
    for (size_t i = 0; i < peers->count; i++) {
        const struct mt_watch *other = &peers->evidence->watches[i];
        if (!(peers->densities[i] > 0) || other->time > SAME_TIME * time ||
            time > SAME_TIME * other->time)
            continue;
        bool same =
            mt_cell_at(cells, other->cell)->object == mt_cell_at(cells, peers->watch->cell)->object;
        sums[same] += MT_MAX(MT_MIN(peers->densities[i], most), least);
        counts[same]++;
    }
    double share = counts[0] > OTHER_OBJECTS ? OTHER_OBJECTS / counts[0] : 1;
    return (sums[1] + share * sums[0]) / MT_MAX(counts[1] + share * counts[0], 1);
}

/* One watch has few samples, and those may be of a short phase that is taken for a long one. Its
 * peers mostly have the same distance, so this is their mean, with outliers brought in. */
static double typical_density(const struct peers *peers, double own)
{
    enum { MOST_STEPS = 12 };
    /* Within narrow bounds the mean lies towards the median, so this walks there. */
    double middle = own;
    for (int step = 0; step < MOST_STEPS; step++) {
        double pull = mean_density(peers, middle / 1.01, middle * 1.01) / middle;
        if (pull > 0.997 && pull < 1.003)
            break;
        middle *= pull > 1 ? 1.6 : 1 / 1.6;
    }
    return mean_density(peers, middle / OUTLYING, middle * OUTLYING);
}

void mt_watches_bin(const struct mt_evidence *evidence, const struct mt_survival *survivals,
                    size_t cell_count, float *scratch, uint8_t *bins)
{
    size_t count = evidence->watch_count;
    for (size_t i = 0; i < count; i++) {
        const struct mt_watch *watch = &evidence->watches[i];
        bool timed = watch->reused && mt_time_octave(watch->time) >= watch->first_octave;
        scratch[i] =
            timed ? (float)((1 + distance_of(&evidence->cells, watch, survivals, cell_count)) /
                            watch->time)
                  : 0;
    }
    for (size_t i = 0; i < count; i++) {
        const struct mt_watch *watch = &evidence->watches[i];
        if (!(scratch[i] > 0))
            continue;
        double distance =
            watch->time *
            typical_density(&(struct peers){evidence, scratch, count, watch}, scratch[i]);
        bins[i] =
            (uint8_t)MT_MIN(mt_bit_length((uint64_t)MT_MIN(distance, 0x1p40)), MT_REUSE_BINS - 1U);
    }
}
