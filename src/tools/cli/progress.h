/* A line of progress on standard error, shown only on a terminal and only when the work is long. */
#ifndef MT_TOOLS_CLI_PROGRESS_H
#define MT_TOOLS_CLI_PROGRESS_H

#include "base/compiler.h"

/* Says that `done` of `total` steps of `task` are done. Cheap enough to call at every step. */
void mt_progress(const char *task, size_t done, size_t total);

/* Erases the line. */
void mt_progress_end(void);

#endif
