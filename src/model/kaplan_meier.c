#include "model/kaplan_meier.h"

void mt_kaplan_meier(size_t bins, const double *at_risk, const double *ended, double *reaching)
{
    reaching[0] = 1;
    for (size_t bin = 0; bin < bins; bin++) {
        double hazard = at_risk[bin] > 0 ? MT_MIN(ended[bin] / at_risk[bin], 1) : 0;
        reaching[bin + 1] = reaching[bin] * (1 - hazard);
    }
}
