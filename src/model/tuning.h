/* The numbers that steer the sampler and the estimator, and that no derivation fixes. They are kept
 * in one table so that tests/replay can vary each and measure what it is worth. The library never
 * changes them. */
#ifndef MT_MODEL_TUNING_H
#define MT_MODEL_TUNING_H

struct mt_tuning {
#define TUNE(name, value) double name;
#include "model/tuning.def"
#undef TUNE
};

extern struct mt_tuning mt_tuning;

#endif
