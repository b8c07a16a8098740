/* This is the shrinkage estimate of James and Stein, towards a running mean. */
#include "model/estimate/smooth.h"

#include "model/tuning.h"

#include <math.h>

/* The far bins from `first` to `last` of one variant, as shares of their sum. */
struct shape {
    double sum;
    double shares[MT_REUSE_BINS], smooth[MT_REUSE_BINS];
};

/* In each round, neighbours even out a third of the difference between them. */
static void diffuse(double *shares, size_t first, size_t last)
{
    for (int round = 0; round < (int)mt_tuning.smoothing_rounds; round++) {
        double flow = 0;
        for (size_t bin = first; bin <= last; bin++) {
            double onward = bin < last ? (shares[bin] - shares[bin + 1]) / 3 : 0;
            shares[bin] += flow - onward;
            flow = onward;
        }
    }
}

static void find_shape(struct shape *shape, mt_variants *bins, size_t variant, size_t first,
                       size_t last)
{
    shape->sum = 0;
    for (size_t bin = first; bin <= last; bin++)
        shape->sum += bins[bin][variant];
    for (size_t bin = first; bin <= last; bin++)
        shape->smooth[bin] = shape->shares[bin] =
            shape->sum > 0 ? bins[bin][variant] / shape->sum : 0;
    diffuse(shape->smooth, first, last);
}

void mt_smooth_far_bins(mt_variants bins[MT_REUSE_BINS])
{
    size_t first = MT_FAR_BIN, last = MT_REUSE_BINS - 1;
    while (first < last && !(bins[first][0] > 0))
        first++;
    while (first < last && !(bins[last][0] > 0))
        last--;
    /* The longest distance is often a true peak, that of all the program's data. It has a neighbour
     * on one side only, so smoothing it would shorten the distances on average. */
    last -= first < last;
    struct shape shapes[MT_VARIANTS];
    double roughness = 0, noise = 0;
    for (size_t variant = 0; variant < MT_VARIANTS; variant++) {
        struct shape *shape = &shapes[variant];
        find_shape(shape, bins, variant, first, last);
        for (size_t bin = first; bin <= last && shape->sum > 0; bin++) {
            double own = shapes[0].shares[bin] - shapes[0].smooth[bin];
            roughness += variant ? 0 : own * own;
            noise += (shape->shares[bin] - shapes[0].shares[bin]) *
                     (shape->shares[bin] - shape->smooth[bin] - own);
        }
    }
    noise *= (MT_REPLICATES - 1.0) / MT_REPLICATES;
    double pull = roughness > 0 ? MT_MIN(MT_MAX(noise, 0) / roughness, 1) : 0;
    /* The variants move by more and by less in turn, which adds the square of the move to the
     * jackknife's variance. So an interval still covers what the histogram was before. */
    for (size_t variant = 0; variant < MT_VARIANTS; variant++) {
        double doubt = variant ? (variant % 2 ? 1 : -1) / sqrt(MT_REPLICATES - 1) : 0;
        for (size_t bin = first; bin <= last; bin++)
            bins[bin][variant] += pull * (1 + doubt) * shapes[variant].sum *
                                  (shapes[0].smooth[bin] - shapes[0].shares[bin]);
    }
}
