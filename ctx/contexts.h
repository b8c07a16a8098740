/* mpitrace_Context_start and _stop. Contexts are numbered from 1, in mt_mpi_key's `label`. They do
 * not nest: a start leaves the thread's present context, and any stop returns to none. */
#ifndef MT_CTX_CONTEXTS_H
#define MT_CTX_CONTEXTS_H

#include "base/compiler.h"

struct mt_ctx_label {
    const char *name;
    uint64_t starts;
    uint64_t units; /* with collection on, during which some thread was in it */
};

/* Both are signal-safe. */
uint32_t mt_label_count(void);
struct mt_ctx_label mt_label(uint32_t number);

#endif
