/* Where a report gets its ceilings: from a file that the user names, from the user's cache folder,
 * which holds one file for each model of CPU, or from a calibration on the spot. */
#ifndef MT_TOOLS_CALIBRATE_STORE_H
#define MT_TOOLS_CALIBRATE_STORE_H

#include "tools/calibrate/machine.h"

/* Makes mt_machine_for take this file, as --machine does. `path` must stay valid. */
void mt_machine_choose_file(const char *path);

/* The ceilings of the CPU that the job ran on. False if there are none. It exits if the chosen file
 * is damaged or is of another CPU. It calibrates if the job counted operations on this model of CPU
 * and the cache folder has nothing good for it. */
bool mt_machine_for(const struct mt_profile *profile, struct mt_machine *machine);

/* The model of CPU that most of the job's threads ran on; NULL if it was not recorded. */
const struct mt_processor_row *mt_job_processor(const struct mt_profile *profile);

/* Saves the ceilings in the cache folder, and returns the file's path, which the caller frees. A
 * calibration on a busy machine does not replace one on a quiet machine. NULL, after a remark, if
 * nothing was saved. */
char *mt_machine_keep(const struct mt_machine *machine);

#endif
