#include "tools/diff/noise.h"

#include <math.h>

/* Counts of ticks are nearly Poisson. One more stands for a function that had none by chance. */
double mt_sampled_time_error(const struct mt_summary *run, double per_rank_s)
{
    const struct mt_cost *total = &run->view->total;
    double tick_s =
        total->cpu_s / (double)MT_MAX(total->samples, 1) / (double)MT_MAX(run->ranks.count, 1);
    return sqrt(tick_s * (per_rank_s + tick_s));
}

double mt_time_noise(double threshold, double seconds, double run_s, double error_s)
{
    return hypot(fmax(threshold * seconds, MT_LEAST_CHANGE * run_s), MT_NOISE_ERRORS * error_s);
}
