/* A line on standard error that shows long work going on. Short work shows nothing. */
#ifndef MT_SYMBOLS_PROGRESS_H
#define MT_SYMBOLS_PROGRESS_H

#include "base/compiler.h"

struct mt_progress {
    bool enabled, shown;
    uint64_t done, due_ns;
};

/* Stays silent unless `wanted`, and standard error is a terminal. */
void mt_progress_start(struct mt_progress *progress, bool wanted);
void mt_progress_step(struct mt_progress *progress);
/* Erases the line. */
void mt_progress_clear(struct mt_progress *progress);

#endif
