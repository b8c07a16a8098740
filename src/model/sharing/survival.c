#include "model/sharing/survival.h"

#include "model/kaplan_meier.h"

/* Beyond this, a few samples would decide the whole tail. */
static const double LARGEST_FACTOR = 32;

unsigned mt_survival_bin(uint64_t value)
{
    unsigned length = mt_bit_length(value);
    unsigned step = length > 2 ? value >> (length - 3) & 3 : 0;
    return MT_MIN(length * MT_SURVIVAL_STEPS + step, MT_SURVIVAL_BINS - 1U);
}

/* A sample that is given up in a bin is not at risk there. */
void mt_survival_solve(const struct mt_survival *samples, struct mt_survival_estimate *estimate)
{
    double at_risk[MT_SURVIVAL_BINS], reaching[MT_SURVIVAL_BINS + 1], total = 0;
    for (unsigned bin = MT_SURVIVAL_BINS; bin--;) {
        at_risk[bin] = total + samples->ended[bin];
        total = at_risk[bin] + samples->given_up[bin];
    }
    mt_kaplan_meier(MT_SURVIVAL_BINS, at_risk, samples->ended, reaching);
    *estimate = (struct mt_survival_estimate){0};
    for (unsigned bin = 0; bin < MT_SURVIVAL_BINS && total * reaching[bin] > 0; bin++) {
        if (total * reaching[bin] > LARGEST_FACTOR * at_risk[bin]) {
            estimate->reach = bin;
            estimate->rest = total * reaching[bin];
            return;
        }
        estimate->factors[bin] = total * reaching[bin] / at_risk[bin];
    }
}
