/* Measures the machine that this process runs on. */
#ifndef MT_TOOLS_CALIBRATE_MEASURE_H
#define MT_TOOLS_CALIBRATE_MEASURE_H

#include "tools/calibrate/machine.h"

/* Takes a few seconds and shows its progress. It uses every CPU that the process may run on, and
 * memory of eight times their last-level caches. Returns NULL, or why it could not measure. */
const char *mt_machine_measure(struct mt_machine *machine);

#endif
