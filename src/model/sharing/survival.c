#include "model/sharing/survival.h"

/* Beyond this, a few samples would decide the whole tail. */
static const double LARGEST_FACTOR = 32;

unsigned mt_survival_bin(uint64_t value)
{
    unsigned length = mt_bit_length(value);
    unsigned step = length > 2 ? value >> (length - 3) & 3 : 0;
    return MT_MIN(length * MT_SURVIVAL_STEPS + step, MT_SURVIVAL_BINS - 1U);
}

/* Each sample that is given up hands its weight to those that are still followed. */
void mt_survival_solve(const struct mt_survival *samples, struct mt_survival_estimate *estimate)
{
    double followed[MT_SURVIVAL_BINS + 1] = {0}, factor = 1;
    for (unsigned bin = MT_SURVIVAL_BINS; bin--;)
        followed[bin] = followed[bin + 1] + samples->ended[bin] + samples->given_up[bin];
    *estimate = (struct mt_survival_estimate){0};
    for (unsigned bin = 0; bin < MT_SURVIVAL_BINS && followed[bin] > 0; bin++) {
        double heirs = followed[bin + 1] + samples->ended[bin];
        if (factor * followed[bin] > LARGEST_FACTOR * heirs) {
            estimate->reach = bin;
            estimate->rest = factor * followed[bin];
            return;
        }
        factor *= followed[bin] / heirs;
        estimate->factors[bin] = factor;
    }
}
