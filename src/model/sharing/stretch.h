/* A short run of one thread's accesses, summed by cache line. Pure. */
#ifndef MT_MODEL_SHARING_STRETCH_H
#define MT_MODEL_SHARING_STRETCH_H

#include "model/entry.h"
#include "profile/locality.h"

/* A stretch is complete with this many accesses, or this many lines. */
enum { MT_STRETCH_ACCESSES = 16384, MT_STRETCH_LINES = 4096 };

/* All that a stretch did to one line. */
struct mt_visit {
    uintptr_t address;           /* of the first access */
    uint64_t place, store_place; /* of the first access, and of the last store */
    uint64_t touched, written;   /* a bit for each byte */
    uint16_t accesses, stores;
    uint16_t first, last; /* positions in the stretch */
};

/* A zeroed struct is an empty stretch. */
struct mt_stretch {
    size_t accesses, count;
    struct mt_visit visits[MT_STRETCH_LINES];
    uint16_t slots[2 * MT_STRETCH_LINES]; /* open addressing: index + 1 */
};

/* Takes entries until the stretch is complete, and returns how many. An access that crosses into
 * the next line counts only for its first. */
size_t mt_stretch_add(struct mt_stretch *stretch, const mt_entry *entries, size_t count,
                      const struct mt_site *sites);
void mt_stretch_clear(struct mt_stretch *stretch);

static inline bool mt_stretch_complete(const struct mt_stretch *stretch)
{
    return stretch->accesses == MT_STRETCH_ACCESSES || stretch->count == MT_STRETCH_LINES;
}

static inline bool mt_same_line(uint64_t a, uint64_t b)
{
    return mt_entry_address(a ^ b) < MT_LINE_BYTES;
}

#endif
