/* Which regions a thread was in lately, for samples that are read some time after they were taken.
 * One thread writes, and any may read. Pure. */
#ifndef MT_SAMPLING_HARDWARE_HISTORY_H
#define MT_SAMPLING_HARDWARE_HISTORY_H

#include "base/compiler.h"

enum { MT_HISTORY_LENGTH = 2048 };

/* A zeroed struct is an empty history. */
struct mt_history {
    _Atomic uint64_t count;
    struct mt_history_entry {
        uint64_t until_ns;
        uint32_t context;
    } entries[MT_HISTORY_LENGTH];
};

/* The thread was in `context` up to now. */
void mt_history_add(struct mt_history *history, uint64_t now_ns, uint32_t context);

/* Replaces *context, the present one, by that at `time_ns`. False if that has been forgotten. */
bool mt_history_find(const struct mt_history *history, uint64_t time_ns, uint32_t *context);

#endif
