/* Named regions (HPM_Start and HPM_Stop). Regions and contexts are numbered within the process; a
 * context is a set of regions that are open together, and context 0 is the empty set. */
#ifndef MT_RUNTIME_SESSION_REGIONS_H
#define MT_RUNTIME_SESSION_REGIONS_H

#include "runtime/session/session.h"

enum { MT_MOST_REGIONS = 4096, MT_MOST_CONTEXTS = 16384, MT_LONGEST_NAME = 255 };

/* Signal-safe, like all of these. The name has no white space at its ends. */
const char *mt_region_name(uint32_t region);
uint32_t mt_region_count(void);

/* The regions that the thread is in: its own or, if it has opened none, the main thread's. */
static inline uint32_t mt_thread_context(const struct mt_thread *thread)
{
    return thread->context || !mt_session.main_thread ? thread->context
                                                      : mt_session.main_thread->context;
}

/* A context other than 0 is its last region and the context before that was opened. */
uint32_t mt_context_region(uint32_t context);
uint32_t mt_context_parent(uint32_t context);

/* The text that stands for `context` in `profile`, whose context table gains its members. */
mt_text mt_context_export(struct mt_profile *profile, uint32_t context);

#endif
