/* The share of elapsed time that a remedy should save, and the interval that it should lie in. */
#ifndef MT_TOOLS_FINDINGS_GAIN_H
#define MT_TOOLS_FINDINGS_GAIN_H

#include "output/text/figures.h"

#include <jansson.h>

/* All zero if the gain cannot be predicted. */
struct mt_gain {
    double value, low, high;
};

/* The gain of two remedies that save different seconds of the run. */
struct mt_gain mt_gain_sum(struct mt_gain a, struct mt_gain b);

/* "30% (22 to 36%)", or "unknown". */
struct mt_figure mt_gain_figure(struct mt_gain gain);

/* An object of the three members, or null. */
json_t *mt_json_gain(struct mt_gain gain);

#endif
