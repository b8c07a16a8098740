/* Recorded memory accesses, as a source hands them to the modules. */
#ifndef MT_RUNTIME_SESSION_ACCESSES_H
#define MT_RUNTIME_SESSION_ACCESSES_H

#include "model/entry.h"
#include "runtime/session/loadmap.h"

struct mt_accesses {
    const mt_entry *entries; /* consecutive accesses of the application, in order */
    size_t count;
    const struct mt_site *sites; /* by mt_entry_site; valid during the call only */
    uint64_t position;           /* accesses of this window that came before; 0 opens a window */
    uint64_t instant; /* the window's start on the schedule that all threads and ranks share */
    uint32_t context; /* the regions that were open */
};

#endif
