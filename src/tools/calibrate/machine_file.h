/* A machine's ceilings as a JSON file (docs/user/loops.md). */
#ifndef MT_TOOLS_CALIBRATE_MACHINE_FILE_H
#define MT_TOOLS_CALIBRATE_MACHINE_FILE_H

#include "tools/calibrate/machine.h"

/* The file's text. Free the result. */
char *mt_machine_text(const struct mt_machine *machine);

/* Returns NULL, or what is wrong with the file, as the end of a sentence that the caller frees. */
char *mt_machine_read(struct mt_machine *machine, const char *path);

#endif
