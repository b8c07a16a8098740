/* The locality of every access that is given, with nothing estimated. Its memory grows with the
 * lines touched, by about 40 bytes each. Signal-safe; any thread may ask for the sink. */
#ifndef MT_MODEL_EXACT_EXACT_H
#define MT_MODEL_EXACT_EXACT_H

#include "model/cache/exact_tlb.h"
#include "model/cache/set_caches.h"
#include "model/exact/near.h"

struct mt_exact {
    struct mt_geometry geometry;
    struct mt_set_caches caches;
    struct mt_exact_tlb tlb;
    struct mt_origins origins;
    struct mt_stack stack;
    struct mt_exact_store *store;
    enum mt_cpu cpu; /* whose version of the loops runs; it may be lowered after mt_exact_open */
    struct mt_table pairs;
    uint64_t position, next_vote;
    uint64_t dropped; /* accesses to new lines, when memory had run out */
};

/* In a zeroed struct, first set origins.find_object and the geometry. False without memory. */
bool mt_exact_open(struct mt_exact *exact);
void mt_exact_clear(struct mt_exact *exact);
void mt_exact_free(struct mt_exact *exact);

/* At the end: notes the use that was made of the cache lines that have left a 32 KiB cache. */
void mt_exact_end_stays(struct mt_exact *exact);

/* The same, and every line counts as new from now on. */
void mt_exact_forget_lines(struct mt_exact *exact);

/* After mt_origins_set_scene. */
void mt_exact_feed(struct mt_exact *exact, const mt_entry *entries, size_t count);

void mt_exact_report(const struct mt_exact *exact, const struct mt_locality_sink *sink);

#endif
